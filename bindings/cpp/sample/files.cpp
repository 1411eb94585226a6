#include "files.hpp"

#include <filesystem>
#include <fstream>

bool write_file(const std::string &path, std::string_view bytes) {
  const std::string draft = path + ".new";
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code error;
  if (file) std::filesystem::rename(draft, path, error);
  return file && !error;
}
