// The model's file and the save's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

std::optional<std::string> read_file(const std::string &path);

// Replaces the file only once its new content is whole.
bool write_file(const std::string &path, std::string_view bytes);

// Notices when an editor saves a file.
class FileWatch {
public:
  FileWatch(std::string path, const std::string &text) : path_(std::move(path)), seen_(text), taken_(text) {}

  const std::string &path() const { return path_; }

  // New text is given once two looks agree on it: half a model might compile, and drop the other half's
  // state.
  std::optional<std::string> look();

private:
  std::string path_, seen_, taken_;
};
