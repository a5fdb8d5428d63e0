#pragma once

#include <memory>
#include <optional>

#include "sites/executor.hpp"
#include "sketch/font.hpp"
#include "sketch/input.hpp"
#include "sketch/tick.hpp"

namespace limn::sites {
class Script;
}

namespace limn::sketch {

// These have the words of `Mark` and `TextStyle` in `std/paint.limn`.

struct MarkRecord {
  std::array<float, 4> place;
  std::array<float, 4> extent;
  std::array<float, 4> color;
  float kind;
  float stroke;
  std::array<float, 2> range;
};

struct TextRecord {
  enum class Align : Word { left, center, right };
  enum class Anchor : Word { top, middle, baseline, bottom };

  Point at;
  std::array<float, 4> color;
  float size;
  float wrap;
  float angle;
  Align align;
  Anchor anchor;
};

/// Gathers what a program paints, and draws it over a copy of the canvas, which becomes the executor's picture.
/// It costs nothing until there is paint.
class Painter {
 public:
  /// Of marks, and of curves, in a tick.
  static constexpr size_t most = 500'000;

  explicit Painter(sites::Executor& executor);
  ~Painter();

  Result<> add(const MarkRecord& mark);
  /// Gives its number.
  Result<uint32_t> add(const Curve& curve);
  Result<> add(std::string_view text, const TextRecord& style);
  Point measure(std::string_view text, float size, float wrap);
  void end_tick(TickEnd end);

  /// Follows the program's work in each transaction that ends a frame.
  Result<> draw();

 private:
  struct Drawing {
    std::vector<MarkRecord> marks;
    std::vector<Curve> curves;

    bool empty() const { return marks.empty(); }
    void clear() {
      marks.clear();
      curves.clear();
    }
  };

  /// Where a glyph's outline is among the curves of one tick.
  struct Outline {
    uint64_t tick = 0;
    uint32_t first_curve = 0;
  };

  const Font::Layout& lay_out(std::string_view text, float size, float wrap);
  float line_height(float size) const;
  uint32_t outline_of(uint32_t glyph);
  Result<> make_room(uint32_t rows);
  void upload(std::span<const std::byte> texels, uint32_t first_row);
  void replace(Ref& pinned, Ref texture);

  sites::Executor& executor_;
  Described<Drawing> drawing_;
  uint64_t tick_ = 1;
  std::optional<Font> font_;
  std::vector<Outline> outlines_;  ///< By glyph.
  std::unique_ptr<sites::Script> script_;
  FunctionIndex function_ = 0;
  Ref picture_ = 0;
  Ref sheet_ = 0;
};

}  // namespace limn::sketch
