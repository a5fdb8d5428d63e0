#include "base/files.hpp"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/fail.hpp"

namespace limn {

Result<> write_whole_file(const std::string& path, std::string_view bytes) {
  static std::atomic<unsigned> counter = 0;
  const std::string temporary =
      fmt::format("{}.limn-{}-{}.part", path.substr(0, path.rfind('/') + 1), getpid(), counter++);
  std::FILE* file = std::fopen(temporary.c_str(), "wb");
  const bool written = file && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
  const bool closed = file && std::fclose(file) == 0;
  if (written && closed && std::rename(temporary.c_str(), path.c_str()) == 0) return {};
  const int error = errno;
  std::remove(temporary.c_str());
  return fail_system("cannot-write", "cannot write {}: {}", path, std::strerror(error));
}

}  // namespace limn
