#pragma once

#include <fmt/core.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "blueprint/source.hpp"

namespace limn::glsl {

/// Limn source that is being written for a file in another language. Each line knows where it came from.
class Text {
 public:
  /// Given to each new line.
  Origin origin;

  /// Adds one line, or several if the result holds line ends.
  template <class... Args>
  void line(fmt::format_string<const Args&...> format, const Args&... args) {
    write(format, fmt::make_format_args(args...));
  }
  void append(const Text& other);

  std::shared_ptr<const Source> finish(std::string name) &&;

 private:
  void write(fmt::string_view format, fmt::format_args args);

  std::string text_;
  std::vector<Origin> origins_;
};

}  // namespace limn::glsl
