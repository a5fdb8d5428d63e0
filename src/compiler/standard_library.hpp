#pragma once

#include <span>
#include <string_view>

namespace limn {

struct StandardFile {
  std::string_view path;  ///< Relative to `std/`.
  std::string_view text;
};

/// The files of `std/`, which the build embeds.
std::span<const StandardFile> standard_files();

}  // namespace limn
