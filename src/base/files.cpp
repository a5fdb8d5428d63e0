#include "base/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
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

std::string path_of(int descriptor) { return fmt::format("/proc/self/fd/{}", descriptor); }

/// Negative if there cannot be one. Half of the process's descriptors are left for other uses.
int open_unnamed(const std::string& folder) {
  const int descriptor = open((folder + ".").c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  if (descriptor < 0) return descriptor;
  if (descriptor < sysconf(_SC_OPEN_MAX) / 2 && access(path_of(descriptor).c_str(), W_OK) == 0) return descriptor;
  close(descriptor);
  return -1;
}

Result<> fill(const std::string& staged, std::string_view bytes, const std::string& path) {
  std::FILE* file = std::fopen(staged.c_str(), "wb");
  if (!file) return cannot_write(path);
  const bool written = bytes.empty() || std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  if (std::fclose(file) != 0 || !written) return cannot_write(path);
  return {};
}

}  // namespace

StagedFiles::~StagedFiles() {
  for (const File& file : files_) file.unnamed >= 0 ? close(file.unnamed) : std::remove(file.hidden.c_str());
}

Result<std::string> StagedFiles::reserve(const std::string& path) {
  static std::atomic<unsigned> counter = 0;
  if (access((path + "/").c_str(), F_OK) == 0) return cannot_write(path, EISDIR);
  LIMN_LET(const std::string target, behind_links(path));
  // Renaming over a device or a pipe would take it away.
  if (std::error_code missing; std::filesystem::is_other(target, missing)) return cannot_write(path, ENOTSUP);
  const std::string folder = target.substr(0, target.rfind('/') + 1);
  const File& file = files_.emplace_back(
      File{target, fmt::format("{}.limn-{}-{}.part", folder, getpid(), counter++), open_unnamed(folder)});
  if (file.unnamed >= 0) return path_of(file.unnamed);
  return fill(file.hidden, {}, path).map([&] { return file.hidden; });
}

Result<> StagedFiles::write(const std::string& path, std::string_view bytes) {
  LIMN_LET(const std::string staged, reserve(path));
  return fill(staged, bytes, path);
}

Result<> StagedFiles::commit() {
  // A link cannot take the place of a file, so each goes by way of its hidden name.
  for (File& file : files_) {
    if (file.unnamed >= 0) {
      std::remove(file.hidden.c_str());  // A killed process may have had our id.
      if (linkat(AT_FDCWD, path_of(file.unnamed).c_str(), AT_FDCWD, file.hidden.c_str(), AT_SYMLINK_FOLLOW) != 0) {
        return cannot_write(file.path);
      }
      close(std::exchange(file.unnamed, -1));
    }
    // It takes the permissions of the file that it replaces, where the file system has any.
    if (struct stat old{}; stat(file.path.c_str(), &old) == 0) chmod(file.hidden.c_str(), old.st_mode & ACCESSPERMS);
    if (std::rename(file.hidden.c_str(), file.path.c_str()) != 0) return cannot_write(file.path);
  }
  files_.clear();
  return {};
}

}  // namespace limn
