#pragma once

#include <cctype>
#include <filesystem>
#include <string>
#include <string_view>

namespace limn {

/// In lower case, with its dot.
inline std::string extension_of(std::string_view path) {
  std::string extension = std::filesystem::path(path).extension();
  for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return extension;
}

}  // namespace limn
