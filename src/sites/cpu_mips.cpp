#include "sites/cpu_mips.hpp"

namespace limn::sites {
namespace {

/// The texels that one of the next level covers along an axis, and how much of it each makes up.
struct Cover {
  Cover(uint32_t at, uint32_t from, uint32_t to) : first(at * from / to), end(((at + 1) * from + to - 1) / to) {
    for (uint32_t each = first; each < end; ++each) {
      const uint32_t overlap = std::min((each + 1) * to, (at + 1) * from) - std::max(each * to, at * from);
      shares[each - first] = static_cast<float>(overlap) / static_cast<float>(from);
    }
  }
  float share(uint32_t texel) const { return shares[texel - first]; }

  uint32_t first;
  uint32_t end;
  std::array<float, 3> shares{};
};

Color average(const Cover& across, const Cover& down, const Cover& deep, FunctionRef<Color(Position)> read) {
  Color sum{};
  for (uint32_t z = deep.first; z < deep.end; ++z) {
    for (uint32_t y = down.first; y < down.end; ++y) {
      for (uint32_t x = across.first; x < across.end; ++x) {
        const Color texel = read({x, y, z});
        const float share = across.share(x) * down.share(y) * deep.share(z);
        for (size_t i = 0; i < sum.size(); ++i) sum[i] += share * texel[i];
      }
    }
  }
  return sum;
}

}  // namespace

void CpuMips::build(const engine::Shape& shape, FunctionRef<Color(Position)> first_level) {
  if (levels_ != 0) return;
  shape_ = shape;
  levels_ = shape.with_mips().mips;
  texels_.resize(levels_);
  for (uint32_t level = 1; level < levels_; ++level)
    fill(level, [&](Position at) { return level == 1 ? first_level(at) : read(level - 1, at); });
}

void CpuMips::fill(uint32_t level, FunctionRef<Color(Position)> below) {
  const engine::Shape from = shape_.level(level - 1);
  const engine::Shape to = shape_.level(level);
  texels_[level].resize(to.content_bytes());
  for (uint32_t z = 0; z < to.layers; ++z) {
    const Cover deep(z, from.layers, to.layers);
    for (uint32_t y = 0; y < to.height; ++y) {
      const Cover down(y, from.height, to.height);
      for (uint32_t x = 0; x < to.width; ++x) {
        encode_texel(to.format, average({x, from.width, to.width}, down, deep, below),
                     &texels_[level][byte_offset(to, {x, y, z})]);
      }
    }
  }
}

Color CpuMips::read(uint32_t level, Position at) const {
  if (level == 0 || level >= levels_) return {};
  const engine::Shape shape = shape_.level(level);
  return is_inside(shape, at) ? decode_texel(shape.format, &texels_[level][byte_offset(shape, at)]) : Color{};
}

}  // namespace limn::sites
