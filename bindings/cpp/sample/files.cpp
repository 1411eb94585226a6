#include "files.hpp"

#include <filesystem>
#include <fstream>
#include <sstream>
#include <utility>

std::optional<std::string> read_file(const std::string &path) {
  std::error_code error;
  std::ifstream file(path, std::ios::binary);
  if (!file || std::filesystem::is_directory(path, error)) return std::nullopt;
  std::ostringstream bytes;
  bytes << file.rdbuf();
  return bytes.str();
}

bool write_file(const std::string &path, std::string_view bytes) {
  const std::string draft = path + ".new";
  std::ofstream file(draft, std::ios::binary);
  file << bytes;
  file.close();
  std::error_code error;
  if (file) std::filesystem::rename(draft, path, error);
  return file && !error;
}

std::optional<std::string> FileWatch::look() {
  const std::string before = std::exchange(seen_, read_file(path_).value_or(""));
  if (seen_.empty() || seen_ != before || seen_ == taken_) return std::nullopt;
  return taken_ = seen_;
}
