#include "app/interface/interface.hpp"

#include <imgui.h>

#include <algorithm>

#include "app/interface/widgets.hpp"
#include "base/fail.hpp"

namespace limn::app {

Interface::Interface(sketch::Sketch& sketch, sketch::Panel& panel, const EntryFile&) : sketch_(sketch), panel_(panel) {}

Result<sketch::FrameReport> Interface::frame(sketch::Input& input, const rhi::SurfaceTexture* surface, uint32_t scale) {
  widgets_hidden_ ^= input.pressed("f2");
  LIMN_TRY(lay_out(input, scale));
  pass_on(input);
  input.events.clear();
  const auto draw = [this](Ref target) { return showing_ ? overlay_->draw(target, 0) : Result<>(); };
  return sketch_.frame(passed_, surface, std::cref(draw));
}

bool Interface::has_widgets() const {
  return !widgets_hidden_ && !(panel_.variables.controls().empty() && panel_.calls.controls().empty());
}

Result<> Interface::lay_out(const sketch::Input& input, uint32_t scale) {
  // One more frame after the last thing has gone lets ImGui give up what it held.
  const bool showed = std::exchange(showing_, input.size.width != 0 && (!sketch_.errors().empty() || has_widgets()));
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
  return overlay_->end();
}

void Interface::pass_on(const sketch::Input& input) {
  passed_.step = input.step;
  passed_.size = input.size;
  passed_.focused = input.focused;
  passed_.visible = input.visible;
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
      passed_.events.keys_pressed.push_back(key);
      passed_.keys.push_back(key);
    }
  }
  std::erase_if(passed_.keys, [&](const std::string& key) { return std::ranges::count(input.keys, key) == 0; });
}

}  // namespace limn::app
