#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limn/result.hpp"

namespace limn {

/// Writes files that get their names only when all are whole. Those that were not committed go away with this object.
/// Until then they have no name at all, so that even a killed process leaves nothing; where the file system or the
/// limit on open files rules that out, they have hidden ones. Every error is `cannot-write`.
class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  /// Makes an empty file, and gives a path by which this process can write it until the commit.
  Result<std::string> reserve(const std::string& path);
  Result<> write(const std::string& path, std::string_view bytes);
  /// Gives each file its name, in place of any file that had it. A symbolic link stays, and leads to the new file.
  Result<> commit();

 private:
  struct File {
    std::string path;
    std::string hidden;
    int unnamed = -1;  ///< The descriptor that keeps a file with no name.
  };

  std::vector<File> files_;
};

}  // namespace limn
