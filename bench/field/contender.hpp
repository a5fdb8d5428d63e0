#pragma once

#include <chrono>
#include <memory>
#include <vector>

#include "base/fail.hpp"
#include "field.hpp"
#include "limn/engine.hpp"

namespace limn::bench {

struct Setting {
  Backend backend = Backend::null;
  glm::uvec2 size{0};
  /// No anti-aliasing and no tone map. Otherwise each engine has its defaults.
  bool plain = false;
};

class Stopwatch {
 public:
  double ms() const { return std::chrono::duration<double, std::milli>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// One way to draw a field, which outlives it.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Moves what moves, records and submits. Frames count from 0, and none is left out.
  virtual Result<> draw(uint32_t frame) = 0;
  /// Until the engine's threads and the GPU are idle.
  virtual Result<> wait() = 0;
  /// Draws a frame, and gives it as rows of sRGB bytes from the top, four to a pixel.
  virtual Result<std::vector<uint8_t>> picture(uint32_t frame) = 0;

  /// The time of a frame, in a run of them that may overlap as the engine likes.
  virtual Result<double> run(uint32_t first, uint32_t count) {
    const Stopwatch watch;
    for (uint32_t frame = first; frame < first + count; ++frame) LIMN_TRY(draw(frame));
    LIMN_TRY(wait());
    return watch.ms() / count;
  }
};

/// Null if the contender cannot do this work.
using Made = Result<std::unique_ptr<Contender>>;

Made make_api(const Field& field, const Setting& setting);
/// Only for `Work::still` and `Work::moving`.
Made make_sketch(const Field& field, const Setting& setting);
/// Submits the API's Vulkan commands again, with no recording.
Made make_replay(const Field& field, const Setting& setting);
/// On its no-op backend beside our null one, and otherwise on OpenGL.
Made make_filament(const Field& field, const Setting& setting);

}  // namespace limn::bench
