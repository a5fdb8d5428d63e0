#include "sketch/font.hpp"

#include <stb_truetype.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "base/check.hpp"
#include "base/hash.hpp"
#include "base/utf8.hpp"

namespace limn::sketch {
namespace {

using Point = std::array<float, 2>;

constexpr size_t remembered_pairs = 8192;
/// Enough for a few alphabets and a page of text, so that a new digit in a steady frame allocates nothing.
constexpr size_t usual_curves = 8192;
constexpr size_t usual_glyphs = 4096;
constexpr float tab_width = 2;

/// A sequence that is cut short or is not UTF-8 gives the replacement character.
char32_t take_code_point(std::string_view& text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(lead));
  char32_t code_point = lead & (0x7FU >> length);
  size_t taken = 1;
  for (; taken < std::min(length, text.size()) && !starts_code_point(text[taken]); ++taken) {
    code_point = code_point << 6U | (static_cast<unsigned char>(text[taken]) & 0x3FU);
  }
  text.remove_prefix(taken);
  return length == 0 || (length > 1 && length <= 4 && taken == length) ? code_point : U'\uFFFD';
}

Point mix(Point a, Point b, float t) { return {std::lerp(a[0], b[0], t), std::lerp(a[1], b[1], t)}; }

/// Splits the curve where it turns back, in `axis` and those after it.
void add_monotonic(std::vector<Curve>& curves, Point start, Point control, Point end, size_t axis = 0) {
  if (axis == start.size()) {
    if (start[1] != end[1]) curves.push_back({start, end, control});  // A level one sweeps no area.
    return;
  }
  const float out = control[axis] - start[axis];
  const float back = control[axis] - end[axis];
  if (out * back <= 0) return add_monotonic(curves, start, control, end, axis + 1);
  const float t = out / (out + back);
  const Point first = mix(start, control, t);
  const Point second = mix(control, end, t);
  const Point turn = mix(first, second, t);
  add_monotonic(curves, start, first, turn, axis + 1);
  add_monotonic(curves, turn, second, end, axis + 1);
}

/// Fills a layout from left to right.
class Typesetter {
 public:
  Typesetter(Font::Layout& layout, float wrap) : layout_(layout), wrap_(wrap) {
    layout.glyphs.clear();
    layout.line_widths.clear();
  }

  void add_space(float advance) {
    if (pen_ == word_end_) fitted_ = pen_;
    word_x_ = pen_ += advance;
    word_first_ = layout_.glyphs.size();
  }

  void add_tab() { add_space((std::floor(pen_ / tab_width) + 1) * tab_width - pen_); }

  void add(uint32_t index, const Font::Glyph& glyph, float kerning) {
    const auto overflows = [&] { return wrap_ > 0 && glyph.advance > 0 && pen_ + kerning + glyph.advance > wrap_; };
    if (overflows() && fitted_ > 0) carry_word();
    if (overflows() && pen_ > 0) end_line();  // The word is longer than a line.
    if (pen_ > 0) pen_ += kerning;
    if (glyph.curve_count != 0) layout_.glyphs.push_back({index, line(), pen_});
    word_end_ = pen_ += glyph.advance;
  }

  /// Spaces at its end count only while they fit.
  void end_line() {
    layout_.line_widths.push_back(wrap_ > 0 && pen_ > wrap_ ? word_end_ : pen_);
    pen_ = fitted_ = word_end_ = 0;
  }

 private:
  uint32_t line() const { return layout_.line_widths.size(); }

  void carry_word() {
    layout_.line_widths.push_back(std::exchange(fitted_, 0));
    for (Font::Layout::Placed& placed : std::span(layout_.glyphs).subspan(word_first_)) {
      placed = {placed.glyph, line(), placed.x - word_x_};
    }
    word_end_ = pen_ -= word_x_;
  }

  Font::Layout& layout_;
  float wrap_;
  float pen_ = 0;
  float fitted_ = 0;  ///< Where this line's last whole word ends.
  float word_x_ = 0;
  float word_end_ = 0;
  size_t word_first_ = 0;
};

}  // namespace

Font::Font() : file_(std::make_unique<stbtt_fontinfo>()), recent_pairs_(remembered_pairs) {
  const bool readable = stbtt_InitFont(file_.get(), font_file().data(), 0) != 0;
  LIMN_CHECK(readable && file_->glyf != 0);
  em_per_unit_ = stbtt_ScaleForMappingEmToPixels(file_.get(), 1);
  int ascent = 0;
  int descent = 0;
  int gap = 0;
  stbtt_GetFontVMetrics(file_.get(), &ascent, &descent, &gap);
  ascent_ = ascent * em_per_unit_;
  line_height_ = (ascent - descent + gap) * em_per_unit_;
  glyphs_.resize(file_->numGlyphs);
  curves_.reserve(usual_curves);
  layout_.glyphs.reserve(usual_glyphs);
}

Font::~Font() = default;

const Font::Layout& Font::lay_out(std::string_view text, float wrap) {
  Typesetter typesetter(layout_, wrap);
  for (uint32_t previous = 0; !text.empty();) {
    const char32_t code_point = take_code_point(text);
    if (code_point < ' ') {
      if (code_point == '\n') typesetter.end_line();
      if (code_point == '\t') typesetter.add_tab();
      previous = 0;
      continue;
    }
    const Pair& next = pair(previous, code_point);
    const Glyph& glyph = glyphs_[next.glyph];
    code_point == ' ' ? typesetter.add_space(glyph.advance) : typesetter.add(next.glyph, glyph, next.kerning);
    previous = next.glyph;
  }
  typesetter.end_line();
  return layout_;
}

const Font::Pair& Font::pair(uint32_t previous_glyph, char32_t code_point) {
  const uint64_t key = uint64_t{previous_glyph} << 32U | code_point;
  Pair& known = recent_pairs_[hash_mix(0, key) % remembered_pairs];
  if (known.key == key) return known;
  const int glyph = stbtt_FindGlyphIndex(file_.get(), static_cast<int>(code_point));
  if (!glyphs_[glyph].loaded) load(glyph);
  const int kerning = stbtt_GetGlyphKernAdvance(file_.get(), static_cast<int>(previous_glyph), glyph);
  return known = {key, static_cast<uint32_t>(glyph), kerning * em_per_unit_};
}

void Font::load(uint32_t index) {
  const auto to_ems = [&](int x, int y) { return Point{x * em_per_unit_, -y * em_per_unit_}; };
  Glyph& glyph = glyphs_[index];
  int advance = 0;
  stbtt_GetGlyphHMetrics(file_.get(), static_cast<int>(index), &advance, nullptr);
  std::array<int, 4> box{};
  stbtt_GetGlyphBox(file_.get(), static_cast<int>(index), box.data(), &box[3], &box[2], &box[1]);
  glyph = {advance * em_per_unit_,
           std::bit_cast<std::array<float, 4>>(std::array{to_ems(box[0], box[1]), to_ems(box[2], box[3])}),
           static_cast<uint32_t>(curves_.size()), 0, true};

  stbtt_vertex* vertices = nullptr;
  const int count = stbtt_GetGlyphShape(file_.get(), static_cast<int>(index), &vertices);
  Point pen{};
  for (const stbtt_vertex& vertex : std::span(vertices, count)) {
    const Point end = to_ems(vertex.x, vertex.y);
    if (vertex.type == STBTT_vline) add_monotonic(curves_, pen, mix(pen, end, 0.5F), end);
    if (vertex.type == STBTT_vcurve) add_monotonic(curves_, pen, to_ems(vertex.cx, vertex.cy), end);
    pen = end;
  }
  stbtt_FreeShape(file_.get(), vertices);
  glyph.curve_count = curves_.size() - glyph.first_curve;
}

}  // namespace limn::sketch
