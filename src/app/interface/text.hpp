#pragma once

#include <fmt/core.h>
#include <imgui.h>

#include <array>
#include <string_view>

namespace limn::app {

/// A short formatted text for ImGui, which needs no allocation. What does not fit is cut off.
class Line {
 public:
  template <class... Args>
  explicit Line(fmt::format_string<const Args&...> format, const Args&... args) {
    *fmt::vformat_to_n(text_.data(), text_.size() - 1, format, fmt::make_format_args(args...)).out = '\0';
  }

  const char* c_str() const { return text_.data(); }
  void show() const { ImGui::TextUnformatted(c_str()); }

 private:
  std::array<char, 512> text_;
};

}  // namespace limn::app
