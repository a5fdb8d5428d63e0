#pragma once

#include <algorithm>
#include <filesystem>
#include <map>

#include "app/process.hpp"

namespace limn::app {

inline Strings files_in(std::string_view folder, std::string_view extension) {
  Strings paths;
  for (const auto& entry : std::filesystem::directory_iterator(test::source_path(folder))) {
    if (entry.path().extension() == extension) paths.push_back(entry.path());
  }
  return paths;
}

/// Those that the command line runs.
inline Strings all_examples() {
  Strings paths;
  for (const char* extension : {".limn", ".glsl", ".fs"})
    std::ranges::move(files_in("examples", extension), std::back_inserter(paths));
  return paths;
}

/// Adds an example to a command, at a size that a software driver runs quickly.
inline Strings with_example(Strings command, const std::filesystem::path& path) {
  const std::map<std::string, std::string> settings{
      {"nbody", "count=300"}, {"particles", "count=5000"}, {"path_tracer", "paths_a_frame=1"}, {"slime", "count=5000"}};
  command.insert(command.end(), {path, "--size", "96x54"});
  if (const auto found = settings.find(path.stem()); found != settings.end()) {
    command.insert(command.end(), {"--set", found->second});
  }
  return command;
}

}  // namespace limn::app
