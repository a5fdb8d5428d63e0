#include "base/files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/fail.hpp"

namespace limn {
namespace {

Failure cannot_write(std::string_view path, int error = errno) {
  return fail_system("cannot-write", "cannot write '{}': {}", path, std::strerror(error));
}

}  // namespace

StagedFiles::~StagedFiles() {
  for (const File& file : files_) std::remove(file.hidden.c_str());
}

Result<> StagedFiles::write(const std::string& path, std::string_view bytes) {
  static std::atomic<unsigned> counter = 0;
  if (access((path + "/").c_str(), F_OK) == 0) return cannot_write(path, EISDIR);
  const std::string folder = path.substr(0, path.rfind('/') + 1);
  files_.push_back({path, fmt::format("{}.limn-{}-{}.part", folder, getpid(), counter++)});
  std::FILE* file = std::fopen(files_.back().hidden.c_str(), "wb");
  if (!file) return cannot_write(path);
  const bool written = std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !written) return cannot_write(path);
  return {};
}

Result<> StagedFiles::commit() {
  for (const File& file : files_) {
    if (std::rename(file.hidden.c_str(), file.path.c_str()) != 0) return cannot_write(file.path);
  }
  files_.clear();
  return {};
}

}  // namespace limn
