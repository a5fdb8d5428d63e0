#pragma once

#include <string>
#include <string_view>

namespace limn::test {

/// A temporary folder that goes away with this object.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  const std::string& folder() const { return folder_; }
  std::string path(std::string_view name) const;
  /// Writes a file, making its folders, and returns its path.
  std::string write(std::string_view name, std::string_view bytes) const;

 private:
  std::string folder_;
};

/// The path of a file in the source tree.
std::string source_path(std::string_view name);

/// The path of a file under `$LIMN_CORPUS`, or an empty string if that is not set.
std::string corpus_path(std::string_view name);

}  // namespace limn::test
