#include "app/input_files.hpp"

#include <filesystem>

#include "app/viewer.hpp"
#include "base/fail.hpp"

namespace limn::app {

Result<std::string> InputFiles::read(std::string_view path) {
  if (path == viewer_entry) return viewer_;
  std::error_code missing;
  std::string file = std::filesystem::canonical(display_name(path), missing);
  if (!missing) {
    const std::scoped_lock lock(mutex_);
    read_.insert(std::move(file));
  }
  return files_.read(path);
}

std::string InputFiles::display_name(std::string_view path) const {
  return path == viewer_entry ? std::string(path) : files_.display_name(path);
}

Result<> InputFiles::check_output(const std::string& path) const {
  std::error_code missing;
  const std::string file = std::filesystem::canonical(path, missing);
  const std::scoped_lock lock(mutex_);
  if (!read_.contains(file)) return {};
  return fail("bad-call", "the sketch reads '{}', which would be lost; choose another name for the output", path);
}

}  // namespace limn::app
