#include "app/export/glyphs.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>
#include <vector>

#include "base/utf8.hpp"
#include "sketch/font.hpp"

// The file is a run of signed numbers, each in zigzag form and seven bits to a byte. `web/src/js/font.ts` reads it.
//
//   ascent, line height, count of glyphs
//   for each glyph: length of its UTF-8, those bytes as they are, advance, bounds (4), curves, kerns
//   curves and kerns each follow their count
//   a curve, in x and then in y: its start from the last end, its end from its start, twice its control from its middle
//   a kern: the glyph that follows, from the last such; how far that moves

namespace limn::app {
namespace {

constexpr float units_per_em = 8192;
/// No font has it, so it gives the glyph that stands for any which is missing.
constexpr char32_t missing = 0xFFFF;

struct Range {
  char32_t first;
  char32_t last;
};
constexpr Range ascii{0x20, 0x7E};
/// Latin, Greek, Cyrillic, punctuation and currency.
constexpr std::array<Range, 5> typed{
    {{0xA0, 0x17F}, {0x384, 0x3CE}, {0x400, 0x45F}, {0x2010, 0x2044}, {0x20A0, 0x20BF}}};

std::string encoded(char32_t code_point) {
  if (code_point < 0x80) return {static_cast<char>(code_point)};
  const unsigned tail = code_point < 0x800 ? 1 : code_point < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>(0xFF80U >> tail | code_point >> 6 * tail)};
  for (unsigned i = tail; i-- > 0;) bytes += static_cast<char>(0x80U | (code_point >> 6 * i & 0x3FU));
  return bytes;
}

/// Every character that the program's strings can hold.
std::set<std::string> repertoire(const JavaScript& program) {
  std::set<std::string> found{encoded(missing)};
  const auto add = [&](Range range) {
    for (char32_t each = range.first; each <= range.last; ++each) found.insert(encoded(each));
  };
  add(ascii);
  if (program.takes_text) std::ranges::for_each(typed, add);
  for (auto next = program.text.begin(); next != program.text.end();) {
    const auto first = std::exchange(next, std::find_if(next + 1, program.text.end(), starts_code_point));
    if (next - first > 1) found.emplace(first, next);
  }
  return found;
}

class GlyphWriter {
 public:
  explicit GlyphWriter(const std::set<std::string>& characters) {
    for (const std::string& each : characters) glyphs_.push_back({each, width(each)});
  }

  std::string write() && {
    put({units(font_.ascent()), units(font_.line_height()), std::ssize(glyphs_)});
    for (const Glyph& glyph : glyphs_) {
      put({std::ssize(glyph.text)});
      bytes_ += glyph.text;
      put({glyph.advance});
      put_outline(glyph);
      put_kerns(glyph);
    }
    return std::move(bytes_);
  }

 private:
  struct Glyph {
    std::string text;
    int64_t advance;
  };

  static int64_t units(float ems) { return std::lround(ems * units_per_em); }
  int64_t width(std::string_view text) { return units(font_.lay_out(text, 0).line_widths[0]); }

  void put(std::initializer_list<int64_t> numbers) {
    for (const int64_t number : numbers) {
      auto rest = static_cast<uint64_t>(number < 0 ? -2 * number - 1 : 2 * number);
      for (; rest >= 0x80; rest >>= 7U) bytes_ += static_cast<char>(rest | 0x80U);
      bytes_ += static_cast<char>(rest);
    }
  }

  void put_outline(const Glyph& of) {
    const auto& placed = font_.lay_out(of.text, 0).glyphs;
    if (placed.empty()) return put({0, 0, 0, 0, 0});
    const sketch::Font::Glyph& glyph = font_.glyph(placed[0].glyph);
    for (const float side : glyph.bounds) put({units(side)});
    put({glyph.curve_count});
    std::array<int64_t, 2> pen{};
    for (const sketch::Curve& curve : font_.outline(glyph)) {
      for (size_t axis = 0; axis < pen.size(); ++axis) {
        const int64_t start = units(curve.start[axis]);
        const int64_t end = units(curve.end[axis]);
        put({start - pen[axis], end - start, 2 * units(curve.control[axis]) - start - end});
        pen[axis] = end;
      }
    }
  }

  void put_kerns(const Glyph& first) {
    std::vector<std::pair<int64_t, int64_t>> kerns;
    for (const Glyph& second : glyphs_) {
      const int64_t shift = width(first.text + second.text) - first.advance - second.advance;
      if (shift != 0) kerns.emplace_back(&second - glyphs_.data(), shift);
    }
    put({std::ssize(kerns)});
    int64_t last = 0;
    for (const auto& [glyph, shift] : kerns) put({glyph - std::exchange(last, glyph), shift});
  }

  sketch::Font font_;
  std::vector<Glyph> glyphs_;
  std::string bytes_;
};

}  // namespace

std::string glyph_file(const JavaScript& program) { return GlyphWriter(repertoire(program)).write(); }

}  // namespace limn::app
