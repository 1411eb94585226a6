// Writing the save's file.
#pragma once

#include <string>
#include <string_view>

// Replaces the file only once its new content is whole.
bool write_file(const std::string &path, std::string_view bytes);
