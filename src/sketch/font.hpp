#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

struct stbtt_fontinfo;  // NOLINT(readability-identifier-naming)

namespace limn::sketch {

/// The TrueType file that the build embedded. In a browser it is an asset, and empty while that is missing.
std::span<const unsigned char> font_file();

/// A quadratic curve that turns back in neither x nor y, as the two texels that `std/painter.limn` reads.
struct Curve {
  std::array<float, 2> start;
  std::array<float, 2> end;
  std::array<float, 2> control;
  std::array<float, 2> unused;
};

/// The embedded font's outlines and spacing. Lengths are in ems, and y goes down from the baseline.
class Font {
 public:
  struct Glyph {
    float advance = 0;
    std::array<float, 4> bounds{};  ///< The least x and y, then the greatest.
    uint32_t first_curve = 0;
    uint32_t curve_count = 0;
    bool loaded = false;
  };

  struct Layout {
    struct Placed {
      uint32_t glyph;
      uint32_t line;
      float x;
    };
    std::vector<Placed> glyphs;  ///< Those that have an outline.
    std::vector<float> line_widths;
  };

  Font();
  ~Font();

  /// Lines break at a line feed, and so as to fit in `wrap` if that is above zero. It lasts until the next call.
  const Layout& lay_out(std::string_view text, float wrap);

  size_t glyph_count() const { return glyphs_.size(); }
  /// For a glyph that a layout has placed.
  const Glyph& glyph(uint32_t index) const { return glyphs_[index]; }
  std::span<const Curve> outline(const Glyph& glyph) const { return {&curves_[glyph.first_curve], glyph.curve_count}; }
  float ascent() const { return ascent_; }
  float line_height() const { return line_height_; }

 private:
  /// A glyph, and how far the one before it draws it closer.
  struct Pair {
    uint64_t key = UINT64_MAX;
    uint32_t glyph = 0;
    float kerning = 0;
  };

  const Pair& pair(uint32_t previous_glyph, char32_t code_point);
  void load(uint32_t index);

  std::unique_ptr<stbtt_fontinfo> file_;
  float em_per_unit_;
  float ascent_;
  float line_height_;
  std::vector<Glyph> glyphs_;
  std::vector<Curve> curves_;
  std::vector<Pair> recent_pairs_;  ///< By hash, because the file's tables are slow to search.
  Layout layout_;
};

}  // namespace limn::sketch
