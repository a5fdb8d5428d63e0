#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "limn/result.hpp"

namespace limn {

/// Where sources and assets come from. Paths are UTF-8, parted by `/`, and relative to the entry file's folder.
/// `read` may be called from several threads at once.
class Resolver {
 public:
  virtual ~Resolver() = default;

  /// The file's bytes. A file that is not there gives the error `missing-file`.
  virtual Result<std::string> read(std::string_view path) = 0;

  /// What messages call `path`.
  virtual std::string display_name(std::string_view path) const { return std::string(path); }
};

/// Reads from a folder on disk.
class FileResolver final : public Resolver {
 public:
  explicit FileResolver(std::string folder) : folder_(std::move(folder)) {}

  Result<std::string> read(std::string_view path) override;
  /// The path on disk.
  std::string display_name(std::string_view path) const override;

 private:
  std::string folder_;
};

/// Serves files that were handed to it.
class MemoryResolver final : public Resolver {
 public:
  void set(std::string path, std::string bytes);
  void erase(const std::string& path);

  Result<std::string> read(std::string_view path) override;

 private:
  std::mutex mutex_;
  std::map<std::string, std::string, std::less<>> files_;
};

}  // namespace limn
