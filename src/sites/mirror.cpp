#include "sites/mirror.hpp"

#include <algorithm>

namespace limn::sites {
namespace {

/// Larger writes fill a texture, and are not followed texel by texel.
constexpr size_t most_remembered_texels = 1U << 16U;

/// Keeps the overlap of an image whose texels are each as long as `blank`.
template <class T>
void resize_image(std::vector<T>& image, rhi::Extent from, rhi::Extent to, std::span<const T> blank) {
  if (image.empty()) return;
  std::vector<T> resized(size_t{to.width} * to.height * blank.size());
  for (size_t at = 0; at < resized.size(); at += blank.size()) std::ranges::copy(blank, &resized[at]);
  for (size_t y = 0; y < std::min(from.height, to.height); ++y) {
    std::copy_n(&image[y * from.width * blank.size()], std::min(from.width, to.width) * blank.size(),
                &resized[y * to.width * blank.size()]);
  }
  image = std::move(resized);
}

}  // namespace

Mirror::Mirror(const engine::Shape& shape, const Color& blank, engine::SharedBytes source)
    : shape_(engine::texture_shape({shape.width, shape.height * shape.layers}, shape.format)),
      blank_(blank),
      source_(std::move(source)) {
  if (!source_) staged_.base = committed_.base = {blank, now_, shape_.size()};
}

Color Mirror::quantized(const Color& color) const {
  Texel texel;
  encode_texel(shape_.format, color, texel.data());
  return decode_texel(shape_.format, texel.data());
}

Color Mirror::read(uint32_t x, uint32_t y) const {
  const size_t texel = size_t{y} * shape_.width + x;
  const std::optional<Fill>& fill = staged_.cleared ? staged_.cleared : staged_.base;
  if (fill && (stamps_.empty() || stamps_[texel] < fill->time)) {
    return quantized(x < fill->size.width && y < fill->size.height ? fill->color : blank_);
  }
  return decode_texel(shape_.format, &(pixels_.empty() ? *source_ : pixels_)[texel * texel_bytes()]);
}

void Mirror::copy_to(std::span<std::byte> texels) const {
  if (!staged_.cleared && !staged_.base) {
    std::copy_n((pixels_.empty() ? *source_ : pixels_).data(), texels.size(), texels.data());
    return;
  }
  for (uint32_t y = 0; y < shape_.height; ++y) {
    for (uint32_t x = 0; x < shape_.width; ++x)
      encode_texel(shape_.format, read(x, y), &texels[(size_t{y} * shape_.width + x) * texel_bytes()]);
  }
}

void Mirror::write(uint32_t x, uint32_t y, const Color& color) {
  if (stamps_.empty()) {
    stamps_.resize(size_t{shape_.width} * shape_.height);
    if (pixels_.empty()) pixels_ = source_ ? *source_ : std::vector<std::byte>(shape_.content_bytes());
  }
  const uint32_t texel = y * shape_.width + x;
  std::byte* bytes = &pixels_[texel * texel_bytes()];
  if (stamps_[texel] != now_) {
    Entry& entry = journal_.emplace_back(Entry{texel, std::exchange(stamps_[texel], now_)});
    std::copy_n(bytes, texel_bytes(), entry.bytes.data());
  }
  encode_texel(shape_.format, color, bytes);
}

void Mirror::clear(const Color& color) {
  staged_.cleared = {color, ++now_, shape_.size()};
  taken_ = journal_.size();
}

void Mirror::note_draw() {
  if (staged_.cleared && !has_snapshot_) staged_.base = staged_.cleared;
  staged_.cleared.reset();
  staged_.drawn = now_;
  for (size_t i = journal_.size(); !taken_over_.empty() && i-- > 0;) {
    const Entry& entry = journal_[i];
    if (taken_over_[entry.texel]) std::copy_n(entry.bytes.data(), texel_bytes(), &pixels_[entry.texel * texel_bytes()]);
  }
}

void Mirror::remember_writes() {
  if (order_.size() > most_remembered_texels) return;
  for (const uint32_t texel : order_)
    std::copy_n(&pixels_[texel * texel_bytes()], texel_bytes(), sent_.emplace_back(Sent{texel, now_}).bytes.data());
}

void Mirror::learn(Time time, std::span<const std::byte> snapshot) {
  const auto later = std::ranges::lower_bound(sent_, time, {}, &Sent::time);
  if (later != sent_.begin()) taken_over_.resize(stamps_.size());
  for (const Sent& sent : std::span(sent_.begin(), later)) {
    taken_over_[sent.texel] = !std::ranges::equal(snapshot.subspan(sent.texel * texel_bytes(), texel_bytes()),
                                                  std::span(sent.bytes).first(texel_bytes()));
  }
  sent_.erase(sent_.begin(), later);
}

std::span<const graph::Patch> Mirror::take_writes(Arena& arena) {
  order_.clear();
  for (; taken_ < journal_.size(); ++taken_) order_.push_back(journal_[taken_].texel);
  if (!std::ranges::is_sorted(order_)) std::ranges::sort(order_);
  remember_writes();
  ++now_;

  const auto starts_run = [&](size_t i) {
    return i == 0 || order_[i] != order_[i - 1] + 1 || order_[i] % shape_.width == 0;
  };
  size_t runs = 0;
  for (size_t i = 0; i < order_.size(); ++i) runs += starts_run(i);
  const std::span<graph::Patch> patches = arena.make_array<graph::Patch>(runs);
  auto* next = static_cast<std::byte*>(arena.allocate(order_.size() * texel_bytes(), 1));

  size_t count = 0;
  for (size_t start = 0, end = 0; start < order_.size(); start = end) {
    for (++end; end < order_.size() && !starts_run(end);) ++end;
    const rhi::Rect row{order_[start] % shape_.width, order_[start] / shape_.width, static_cast<uint32_t>(end - start),
                        1};
    const std::span<const std::byte> pixels(next, row.width * texel_bytes());
    next = std::copy_n(&pixels_[order_[start] * texel_bytes()], pixels.size(), next);

    graph::Patch* above = count == 0 ? nullptr : &patches[count - 1];
    if (above && above->rect.x == row.x && above->rect.width == row.width &&
        above->rect.y + above->rect.height == row.y) {
      ++above->rect.height;
      above->pixels = {above->pixels.data(), above->pixels.size() + pixels.size()};
    } else {
      patches[count++] = {row, pixels};
    }
  }
  return patches.first(count);
}

void Mirror::receive(Time time, std::vector<std::byte>& pixels) {
  if (time <= known_) return;
  learn(time, pixels);
  const size_t bytes = texel_bytes();
  for (size_t texel = 0; texel < stamps_.size(); ++texel) {
    if (stamps_[texel] < time || (stamps_[texel] < staged_.drawn && is_taken_over(texel))) continue;
    std::copy_n(&pixels_[texel * bytes], bytes, &pixels[texel * bytes]);
  }
  pixels_.swap(pixels);
  staged_.base = committed_.base = std::nullopt;
  known_ = time;
  has_snapshot_ = true;
}

void Mirror::resize(rhi::Extent size) {
  Texel blank;
  encode_texel(shape_.format, blank_, blank.data());
  resize_image<std::byte>(pixels_, shape_.size(), size, std::span(blank).first(texel_bytes()));
  resize_image<Time>(stamps_, shape_.size(), size, std::array<Time, 1>{});
  shape_ = engine::texture_shape(size, shape_.format);
  sent_.clear();
  taken_over_.clear();
  if (staged_.base) {
    rhi::Extent& filled = staged_.base->size;
    filled = {std::min(filled.width, size.width), std::min(filled.height, size.height)};
  }
  committed_ = staged_;
}

void Mirror::commit() {
  opened_ = ++now_;
  if (staged_.cleared) {  // Nothing was drawn since, so the CPU knows it all.
    staged_.base = std::exchange(staged_.cleared, std::nullopt);
    known_ = now_;
  }
  committed_ = staged_;
  journal_.clear();
  if (staged_.requested <= known_) sent_.clear();
  taken_ = 0;
}

void Mirror::roll_back() {
  for (; !journal_.empty(); journal_.pop_back()) {
    const Entry& entry = journal_.back();
    stamps_[entry.texel] = entry.stamp;
    std::copy_n(entry.bytes.data(), texel_bytes(), &pixels_[entry.texel * texel_bytes()]);
  }
  std::erase_if(sent_, [&](const Sent& sent) { return sent.time >= opened_; });
  staged_ = committed_;
  taken_ = 0;
}

}  // namespace limn::sites
