#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "rhi/types.hpp"

namespace limn::sketch {

/// In canvas pixels, from the top left.
using Point = std::array<float, 2>;

struct Touch {
  int32_t id;
  Point position;
};

/// What the embedder knows as a frame begins. It keeps one of these up to date, and each frame empties its `events`.
struct Input {
  double step = 1.0 / 60;       ///< Seconds since the last frame.
  rhi::Extent size{1280, 720};  ///< Of the canvas. A size with no pixels keeps the last one.
  Point pointer{};
  bool pointer_down = false;  ///< The left button, or the first finger.
  bool right_down = false;
  bool middle_down = false;
  /// Those that are held: "a", "7", "space", "enter", "escape", "left", "shift" and so on. Case does not matter.
  std::vector<std::string> keys;
  std::vector<Touch> touches;
  bool focused = true;
  bool visible = true;
  bool paused = false;  ///< No code runs and time stands still, but the picture is shown and saves are taken in.

  /// What has happened since the last frame, so that a press shorter than a frame is not missed.
  struct Events {
    bool pointer_pressed = false;
    float wheel = 0;  ///< Notches, positive away from the user.
    std::vector<std::string> keys_pressed;
    std::string text;  ///< UTF-8.

    /// Keeps the buffers.
    void clear();
  } events;

  bool pressed(std::string_view key) const;
  /// Also true of a key that has come up again since the last frame.
  bool holds(std::string_view key) const;
};

}  // namespace limn::sketch
