#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "assets/png_file.hpp"
#include "sketch/harness.hpp"
#include "support/allocations.hpp"

namespace limn::test {

inline constexpr Rgba white{255, 255, 255, 255};

inline Rgba rgb(uint8_t r, uint8_t g = 0, uint8_t b = 0) { return {r, g, b, 255}; }

/// Runs a file that was written for another tool, on a canvas of 8 by 4.
class ToyTest : public SketchTest {
 protected:
  using Corners = std::array<Rgba, 4>;
  /// Those of `quarters.png`, in reading order.
  static constexpr Corners upright{red, green, blue, white};
  static constexpr Corners upside_down{blue, white, red, green};

  explicit ToyTest(std::string entry) {
    options.entry = std::move(entry);
    options.offline = true;
    scratch.write("quarters.png",
                  png_file(2, {{255, 0, 0, 255, 0, 255, 0, 255}, {0, 0, 255, 255, 255, 255, 255, 255}}));
  }

  /// Runs the first frame, and gives the top left pixel.
  Rgba open(std::string_view text) {
    start(text, drawing);
    EXPECT_EQ(said(), "");
    return pixel();
  }

  Rgba next(int count = 1) {
    frames(count);
    return pixel();
  }

  Corners corners() {
    const uint32_t right = input.size.width - 1;
    const uint32_t bottom = input.size.height - 1;
    return {pixel(0, 0), pixel(right, 0), pixel(0, bottom), pixel(right, bottom)};
  }

  /// What has been reported since the last call, as lines of `id file:line: message`.
  std::string said() {
    std::string text;
    for (const Diagnostic& each : std::exchange(reported, {}))
      text += fmt::format("{} {}:{}: {}\n", each.id, each.place.file, each.place.line, each.message);
    return text;
  }

  std::string refusal(std::string_view text) {
    if (const Result<> made = try_start(text); !made) return to_string(made.error());
    frames();
    EXPECT_FALSE(sketch->running());
    return said();
  }

  void expect_no_steady_allocations(std::string_view text) {
    start(text);
    frames(120);
    ASSERT_EQ(said(), "");
    EXPECT_EQ(count_allocations([&] { frames(120); }), 0);
  }
};

}  // namespace limn::test
