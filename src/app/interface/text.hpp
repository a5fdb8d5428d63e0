#pragma once

#include <fmt/core.h>
#include <imgui.h>

#include <array>
#include <string_view>

namespace limn::app {

/// A short formatted text for ImGui, which needs no allocation. What does not fit is cut off.
class Line {
 public:
  Line() { text_[0] = '\0'; }

  template <class... Args>
  explicit Line(fmt::format_string<const Args&...> format, const Args&... args) {
    add(format, args...);
  }

  template <class... Args>
  void add(fmt::format_string<const Args&...> format, const Args&... args) {
    char* end = fmt::vformat_to_n(&text_[size_], text_.size() - 1 - size_, format, fmt::make_format_args(args...)).out;
    *end = '\0';
    size_ = end - text_.data();
  }

  const char* c_str() const { return text_.data(); }
  void show() const { ImGui::TextUnformatted(c_str()); }

  /// A click copies it. It is underlined to say so, where a tooltip would hide the values around it.
  void show_to_copy() const {
    show();
    if (ImGui::IsItemHovered()) {
      const ImVec2 end = ImGui::GetItemRectMax();
      ImGui::GetWindowDrawList()->AddLine({ImGui::GetItemRectMin().x, end.y}, end, ImGui::GetColorU32(ImGuiCol_Text));
    }
    if (ImGui::IsItemClicked()) ImGui::SetClipboardText(c_str());
  }

 private:
  std::array<char, 512> text_;
  size_t size_ = 0;
};

}  // namespace limn::app
