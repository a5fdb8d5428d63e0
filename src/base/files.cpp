#include "base/files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>

#include "base/fail.hpp"

namespace limn {
namespace {

Failure cannot_write(std::string_view path, int error = errno) {
  return fail_system("cannot-write", "cannot write '{}': {}", path, std::strerror(error));
}

/// Where a chain of symbolic links ends, be there a file or not.
Result<std::string> behind_links(const std::string& path) {
  constexpr int max_links = 40;
  std::filesystem::path end = path;
  for (int links = 0; links < max_links; ++links) {
    std::error_code not_a_link;
    const std::filesystem::path target = std::filesystem::read_symlink(end, not_a_link);
    if (not_a_link) return end.string();
    end = end.parent_path() / target;
  }
  return cannot_write(path, ELOOP);
}

}  // namespace

StagedFiles::~StagedFiles() {
  for (const File& file : files_) std::remove(file.hidden.c_str());
}

Result<> StagedFiles::write(const std::string& path, std::string_view bytes) {
  static std::atomic<unsigned> counter = 0;
  if (access((path + "/").c_str(), F_OK) == 0) return cannot_write(path, EISDIR);
  LIMN_LET(const std::string target, behind_links(path));
  // Renaming over a device or a pipe would take it away.
  if (std::error_code missing; std::filesystem::is_other(target, missing)) return cannot_write(path, ENOTSUP);
  const std::string folder = target.substr(0, target.rfind('/') + 1);
  files_.push_back({target, fmt::format("{}.limn-{}-{}.part", folder, getpid(), counter++)});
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
