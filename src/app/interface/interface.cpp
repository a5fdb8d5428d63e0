#include "app/interface/interface.hpp"

#include <imgui.h>

#include <algorithm>

#include "app/interface/widgets.hpp"
#include "base/fail.hpp"

namespace limn::app {
namespace {

/// These never reach the program.
bool is_shortcut(std::string_view key) {
  constexpr std::array<std::string_view, 6> shortcuts{"F1", "F2", "F5", "F6", "F7", "F12"};
  return std::ranges::count(shortcuts, key) != 0;
}

/// In the bottom left corner, so that a still picture is not taken for a hung one.
void show_pause_sign() {
  const float bottom = ImGui::GetIO().DisplaySize.y;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  list.AddRectFilled({8, bottom - 36}, {36, bottom - 8}, ImGui::GetColorU32(ImGuiCol_WindowBg), 5);
  for (const float left : {16.0F, 24.0F})
    list.AddRectFilled({left, bottom - 29}, {left + 4, bottom - 15}, IM_COL32_WHITE);
}

}  // namespace

Interface::Interface(sketch::Sketch& sketch, sketch::Panel& panel, const EntryFile& file)
    : sketch_(sketch), panel_(panel), transport_(sketch, file) {}

Result<sketch::FrameReport> Interface::frame(sketch::Input& input, const rhi::SurfaceTexture* surface, uint32_t scale) {
  read_keys(input);
  LIMN_TRY(lay_out(input, scale));
  pass_on(input);
  input.events.clear();
  if (inspector_) LIMN_TRY(inspector_->begin_frame());
  const auto overlay = [this](Ref target) { return draw(target); };
  LIMN_LET(const sketch::FrameReport report, sketch_.frame(passed_, surface, std::cref(overlay)));
  if (inspector_) LIMN_TRY(inspector_->end_frame());
  LIMN_TRY(transport_.end_frame());
  return report;
}

void Interface::read_keys(const sketch::Input& input) {
  if (input.pressed("f1")) {
    if (!inspector_) inspector_.emplace(sketch_, transport_);
    inspector_->set_open(!inspector_->is_open());
  }
  widgets_hidden_ ^= input.pressed("f2");
  transport_.read_keys(input);
}

Result<> Interface::draw(Ref surface) {
  if (!showing_) return {};
  LIMN_LET(const Ref image, inspecting() ? inspector_->draw() : 0);
  return overlay_->draw(surface, image);
}

bool Interface::has_widgets() const {
  return !widgets_hidden_ && !(panel_.variables.controls().empty() && panel_.calls.controls().empty());
}

Result<> Interface::lay_out(const sketch::Input& input, uint32_t scale) {
  // One more frame after the last thing has gone lets ImGui give up what it held.
  const bool wanted = !sketch_.errors().empty() || has_widgets() || inspecting() || transport_.paused;
  const bool showed = std::exchange(showing_, wanted && input.size.width != 0);
  taken_ = {};
  if (!showing_ && !showed) return {};
  if (showing_ && (!overlay_ || overlay_->scale() != scale)) {
    overlay_.reset();
    LIMN_LET(overlay_, Overlay::create(sketch_.executor(), scale));
  }
  overlay_->begin(input);
  taken_ = {ImGui::GetIO().WantCaptureMouse, ImGui::GetIO().WantCaptureKeyboard};
  const float top = errors_.show(sketch_.errors(), overlay_->fixed_font());
  if (has_widgets()) show_widgets(panel_, top);
  if (inspecting()) inspector_->show(top, scale);
  if (transport_.paused) show_pause_sign();
  return overlay_->end();
}

void Interface::pass_on(const sketch::Input& input) {
  passed_.step = input.step;
  passed_.size = input.size;
  passed_.focused = input.focused;
  passed_.visible = input.visible;
  passed_.paused = transport_.holds_frame();
  if (taken_.pointer) {
    passed_.pointer_down = passed_.right_down = passed_.middle_down = false;
    passed_.touches.clear();
  } else {
    passed_.pointer = input.pointer;
    passed_.pointer_down = input.pointer_down;
    passed_.right_down = input.right_down;
    passed_.middle_down = input.middle_down;
    passed_.touches = input.touches;
    passed_.events.pointer_pressed = input.events.pointer_pressed;
    passed_.events.wheel = input.events.wheel;
  }
  // A key belongs to whoever had its press, so the Enter that ends an edit never reaches the program.
  if (!taken_.keys) {
    passed_.events.text = input.events.text;
    for (const std::string& key : input.events.keys_pressed) {
      if (is_shortcut(key)) continue;
      passed_.events.keys_pressed.push_back(key);
      passed_.keys.push_back(key);
    }
  }
  std::erase_if(passed_.keys, [&](const std::string& key) { return std::ranges::count(input.keys, key) == 0; });
}

}  // namespace limn::app
