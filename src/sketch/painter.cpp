#include "sketch/painter.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "compiler/compiler.hpp"
#include "sites/recorder.hpp"
#include "sites/script.hpp"

namespace limn::sketch {
namespace {

// As in `std/paint.limn` and `std/painter.limn`.
constexpr float letter_mark = 5;
constexpr uint32_t row_texels = 2048;

constexpr size_t texel_bytes = 4 * sizeof(float);
constexpr size_t row_bytes = row_texels * texel_bytes;
/// Room for the outlines of a text whose digits change, so that a steady frame allocates nothing.
constexpr size_t usual_curves = 4096;
constexpr size_t usual_marks = 1024;
constexpr uint32_t usual_rows = 8;

uint32_t rows_for(std::span<const std::byte> texels) { return (texels.size() + row_bytes - 1) / row_bytes; }

Failure too_much(std::string_view what) {
  return fail("too-much-paint", "a frame can paint at most {} {}; for more, use `draw` with `instances:`",
              Painter::most, what);
}

}  // namespace

Painter::Painter(sites::Executor& executor) : executor_(executor) {}

Painter::~Painter() {
  executor_.set_picture(0);
  replace(picture_, 0);
  replace(sheet_, 0);
}

Result<> Painter::add(const MarkRecord& mark) {
  std::vector<MarkRecord>& marks = drawing_.next.marks;
  if (marks.size() == most) return too_much("shapes and letters");
  marks.push_back(mark);
  return succeed();
}

Result<uint32_t> Painter::add(const Curve& curve) {
  std::vector<Curve>& curves = drawing_.next.curves;
  if (curves.size() >= most) return too_much("edges of filled polygons");
  curves.push_back(curve);
  return curves.size() - 1;
}

const Font::Layout& Painter::lay_out(std::string_view text, float size, float wrap) {
  if (!font_) {
    outlines_.resize(font_.emplace().glyph_count());
    for (Drawing* drawing : {&drawing_.next, &drawing_.shown}) {
      drawing->marks.reserve(usual_marks);
      drawing->curves.reserve(usual_curves);
    }
  }
  // With a little slack, text fits in the width that it was measured to have.
  return font_->lay_out(text, wrap / size * 1.0001F);
}

/// Lines lie whole pixels apart, so that all are as crisp as the first.
float Painter::line_height(float size) const { return std::round(font_->line_height() * size); }

Point Painter::measure(std::string_view text, float size, float wrap) {
  if (!(size > 0)) return {};
  const std::vector<float>& widths = lay_out(text, size, wrap).line_widths;
  return {std::ranges::max(widths) * size, widths.size() * line_height(size)};
}

Result<> Painter::add(std::string_view text, const TextRecord& style) {
  if (!(style.size > 0)) return {};
  const Font::Layout& layout = lay_out(text, style.size, style.wrap);
  const float leading = line_height(style.size);
  const float ascent = std::round(font_->ascent() * style.size);
  const float height = layout.line_widths.size() * leading;
  const std::array<float, 4> baselines{ascent, ascent - std::round(height / 2), 0, ascent - height};
  const float baseline = baselines[static_cast<Word>(style.anchor) % baselines.size()];
  const float share_before = static_cast<float>(style.align) / 2;
  const float cos = std::cos(style.angle);
  const float sin = std::sin(style.angle);
  for (const Font::Layout::Placed& placed : layout.glyphs) {
    const Font::Glyph& glyph = font_->glyph(placed.glyph);
    const float x = (placed.x - share_before * layout.line_widths[placed.line]) * style.size;
    const float y = baseline + placed.line * leading;
    LIMN_TRY(add(MarkRecord{
        .place = {style.at[0] + x * cos - y * sin, style.at[1] + x * sin + y * cos, style.size * cos, style.size * sin},
        .extent = glyph.bounds,
        .color = style.color,
        .kind = letter_mark,
        .range = {static_cast<float>(outline_of(placed.glyph)), static_cast<float>(glyph.curve_count)}}));
  }
  return {};
}

uint32_t Painter::outline_of(uint32_t glyph) {
  Outline& outline = outlines_[glyph];
  if (std::exchange(outline.tick, tick_) == tick_) return outline.first_curve;
  std::vector<Curve>& curves = drawing_.next.curves;
  outline.first_curve = curves.size();
  const std::span<const Curve> own = font_->outline(font_->glyph(glyph));
  curves.insert(curves.end(), own.begin(), own.end());
  return outline.first_curve;
}

void Painter::end_tick(TickEnd end) {
  drawing_.end_tick(end);
  ++tick_;
}

Result<> Painter::draw() {
  const Drawing& drawing = drawing_.shown;
  executor_.set_picture(0);
  if (drawing.empty()) return {};
  const auto marks = std::as_bytes(std::span(drawing.marks));
  const auto curves = std::as_bytes(std::span(drawing.curves));
  const uint32_t first_curve_row = rows_for(marks);
  LIMN_TRY(make_room(first_curve_row + rows_for(curves)));
  upload(marks, 0);
  upload(curves, first_curve_row);
  const std::array arguments{executor_.store().canvas_ref(), picture_, sheet_, static_cast<Word>(drawing.marks.size()),
                             first_curve_row * row_texels};
  LIMN_TRY(script_->machine().call(function_, arguments));
  executor_.set_picture(picture_);
  return {};
}

Result<> Painter::make_room(uint32_t rows) {
  sites::Store& store = executor_.store();
  if (sheet_ != 0 && store.texture(sheet_)->shape.height >= rows) return {};
  executor_.recorder().forget_setups();
  if (!script_) {
    LIMN_LET(const Ref picture, store.make_scaled_texture(1, static_cast<Word>(store.canvas().shape.format)));
    replace(picture_, picture);
    script_ = std::make_unique<sites::Script>(executor_, Compiler().compile_standard("painter", executor_.targets()));
    function_ = script_->program().find_export("paint_over").value();
  }
  LIMN_LET(const Ref sheet, store.make_blank_texture(row_texels, std::bit_ceil(std::max(rows, usual_rows)),
                                                     static_cast<Word>(TextureFormat::rgba32float)));
  replace(sheet_, sheet);
  return {};
}

void Painter::upload(std::span<const std::byte> texels, uint32_t first_row) {
  if (texels.empty()) return;
  const auto whole_rows = static_cast<uint32_t>(texels.size() / row_bytes);
  const std::span<const std::byte> rest = texels.subspan(whole_rows * row_bytes);
  const std::array patches{
      graph::Patch{{0, first_row, row_texels, whole_rows}, texels.first(whole_rows * row_bytes)},
      graph::Patch{{0, first_row + whole_rows, static_cast<uint32_t>(rest.size() / texel_bytes), 1}, rest}};
  const std::span<const graph::Patch> needed(patches.begin() + (whole_rows == 0), patches.end() - rest.empty());
  graph::Graph& graph = executor_.graph();
  const graph::Texture sheet = executor_.recorder().contents(*executor_.store().texture(sheet_));
  add_upload(graph, {.name = "upload paint", .tag = graph::PassTag::overlay}, sheet, graph.arena().copy(needed));
}

void Painter::replace(Ref& pinned, Ref texture) {
  if (pinned != 0) executor_.heap().unpin(pinned);
  if (texture != 0) executor_.heap().pin(texture);
  pinned = texture;
}

}  // namespace limn::sketch
