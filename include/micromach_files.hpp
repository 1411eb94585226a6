// Reads a model with the files and tables that it uses, and notices when one of them is saved.
//
//     micromach::ModelFiles files("game/shop.mm");
//     auto world = micromach::World::start(files.compile().value()).value();
//
//     if (files.poll()) {
//       const auto program = files.compile();
//       if (program.ok()) world.reload(program.value()).value();
//     }
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef MICROMACH_FILES_HPP
#define MICROMACH_FILES_HPP

#include <fstream>
#include <functional>
#include <map>

#include "micromach.hpp"

namespace micromach {

// A file's bytes, or nothing if it cannot be read.
inline std::optional<std::string> read_file(const std::string &path) {
  std::ifstream file(path, std::ios::binary);
  std::string bytes;
  for (char part[4096]; file;) {
    file.read(part, sizeof part);
    bytes.append(part, static_cast<std::size_t>(file.gcount()));
  }
  if (!file.eof()) return std::nullopt;
  return bytes;
}

class ModelFiles {
public:
  using Reader = std::function<std::optional<std::string>(const std::string &path)>;

  // `path` has `/` between folders. A game that keeps its files in an archive passes its own `read`.
  explicit ModelFiles(std::string path, Reader read = read_file)
      : path_(std::move(path)), read_(std::move(read)) {}

  // Compiles the files as `poll` last took them, and reads those that are new. `report` is as for
  // `Program::compile`.
  Result<Program> compile(Report *report = nullptr) {
    Files known = std::exchange(files_, {});
    std::vector<Source> sources;
    if (!add(path_, known, sources)) return Error{MM_ERROR_OTHER, "cannot read " + path_};
    Report unwanted;
    Report &made = report ? *report : unwanted;
    // A used file may use others, so this can take several rounds.
    for (;;) {
      Result<Program> program = Program::compile(sources, &made);
      bool has_added = false;
      for (const std::string &name : made.missing_sources()) has_added |= add(name, known, sources);
      if (!has_added) return program;
    }
  }

  // Reads every file that the last `compile` asked for, and gives whether to compile again. Call it a few
  // times a second. A change counts once two calls in a row agree on it: half a model might compile, and
  // leave out the other half.
  bool poll() {
    bool has_changed = false;
    for (auto &[path, file] : files_) {
      const std::string before = std::exchange(file.seen, read_(path).value_or(""));
      if (file.seen.empty() || file.seen != before || file.seen == file.taken) continue;
      file.taken = file.seen;
      has_changed = true;
    }
    return has_changed;
  }

private:
  struct File {
    std::optional<std::string> taken;
    std::string seen;
  };
  using Files = std::map<std::string, File>;

  // Gives whether the file is new among the sources. One that cannot be read is still followed.
  bool add(const std::string &path, Files &known, std::vector<Source> &sources) {
    const auto [place, is_new] = files_.try_emplace(path, std::move(known[path]));
    if (!is_new) return false;
    std::optional<std::string> &bytes = place->second.taken;
    if (!bytes) bytes = read_(path);
    if (bytes) sources.push_back({place->first, *bytes});
    return bytes.has_value();
  }

  std::string path_;
  Reader read_;
  Files files_;
};

} // namespace micromach

#endif
