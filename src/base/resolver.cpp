#include "limn/resolver.hpp"

#include <cerrno>
#include <filesystem>
#include <fstream>

#include "base/fail.hpp"

namespace limn {
namespace {

Failure missing(std::string_view name) { return fail("missing-file", "there is no file '{}'", name); }

}  // namespace

std::string FileResolver::display_name(std::string_view path) const {
  return (std::filesystem::path(folder_) / path).string();
}

Result<std::string> FileResolver::read(std::string_view path) {
  const std::string name = display_name(path);
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(name, error);
  if (!error) {
    std::ifstream file(name, std::ios::binary);
    if (file) {
      std::string bytes(size, '\0');
      file.read(bytes.data(), static_cast<std::streamsize>(size));
      bytes.resize(static_cast<size_t>(file.gcount()));  // An editor may be truncating it.
      if (!file.bad()) return bytes;
    }
    error.assign(errno, std::generic_category());
  }
  if (error == std::errc::no_such_file_or_directory || error == std::errc::not_a_directory) return missing(name);
  return fail("unreadable-file", "cannot read '{}': {}", name, error.message());
}

void MemoryResolver::set(std::string path, std::string bytes) {
  const std::scoped_lock lock(mutex_);
  files_.insert_or_assign(std::move(path), std::move(bytes));
}

void MemoryResolver::erase(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  files_.erase(path);
}

Result<std::string> MemoryResolver::read(std::string_view path) {
  const std::scoped_lock lock(mutex_);
  const auto found = files_.find(path);
  if (found == files_.end()) return missing(path);
  return found->second;
}

}  // namespace limn
