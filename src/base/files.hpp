#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "limn/result.hpp"

namespace limn {

/// Writes files under hidden names beside their own, so that none is ever seen half written. Those that were not
/// committed go away with this object. Every error is `cannot-write`.
class StagedFiles {
 public:
  StagedFiles() = default;
  StagedFiles(const StagedFiles&) = delete;
  StagedFiles& operator=(const StagedFiles&) = delete;
  ~StagedFiles();

  Result<> write(const std::string& path, std::string_view bytes);
  /// Gives each file its name, in place of any file that had it. A symbolic link stays, and leads to the new file.
  Result<> commit();

 private:
  struct File {
    std::string path;
    std::string hidden;
  };

  std::vector<File> files_;
};

}  // namespace limn
