#include "render/shadow_atlas.hpp"

#include <algorithm>
#include <tuple>

namespace limn::render {
namespace {

uint64_t area_of(uint32_t size) { return uint64_t{size} * size; }

/// Gives the area that they then take.
uint64_t shrink_to_fit(std::span<ShadowAtlas::Claim> claims, uint32_t side) {
  uint64_t area = 0;
  for (ShadowAtlas::Claim& claim : claims) {
    claim.size = std::min(claim.size, side);
    area += area_of(claim.size);
  }
  for (uint32_t size = side; area > area_of(side); size /= 2) {
    for (auto claim = claims.rbegin(); claim != claims.rend() && area > area_of(side); ++claim) {
      if (claim->size != size) continue;
      claim->size = size > ShadowAtlas::least_size ? size / 2 : 0;
      area -= area_of(size) - area_of(claim->size);
    }
  }
  return area;
}

/// The bits of a row that a square takes.
uint64_t columns_of(const ShadowSquare& square) {
  return ~uint64_t{0} >> (64 - square.size / ShadowAtlas::least_size) << square.x / ShadowAtlas::least_size;
}

}  // namespace

void ShadowAtlas::arrange(std::span<Claim> claims, uint32_t side_limit) {
  const uint64_t area = shrink_to_fit(claims, side_limit);
  uint32_t needed = area == 0 ? 0 : least_size;
  while (area_of(needed) < area) needed *= 2;
  const bool resizes = needed > side_ || 4 * needed <= side_;
  if (resizes) side_ = needed;

  for (Claim& claim : claims) {
    if (resizes || claim.square.size != claim.size) claim.square = {};
  }
  if (std::ranges::all_of(claims, [](const Claim& claim) { return claim.square.size == claim.size; })) return;
  if (place(claims)) return;
  // The gaps are too small. From the largest down, squares leave none.
  for (Claim& claim : claims) claim.square = {};
  std::ignore = place(claims);
}

bool ShadowAtlas::place(std::span<Claim> claims) {
  taken_.assign(most_side / least_size, 0);
  for (const Claim& claim : claims) occupy(claim.square);
  for (uint32_t size = side_; size >= least_size; size /= 2) {
    ShadowSquare next{0, 0, size};
    for (Claim& claim : claims) {
      if (claim.size != size || claim.square.size != 0) continue;
      if (!find_room(next)) return false;
      claim.square = next;
      occupy(next);
    }
  }
  return true;
}

void ShadowAtlas::occupy(const ShadowSquare& square) {
  for (uint32_t y = square.y; y < square.y + square.size; y += least_size) taken_[y / least_size] |= columns_of(square);
}

/// Searches on from where the square is.
bool ShadowAtlas::find_room(ShadowSquare& square) const {
  for (; square.y < side_; square.y += square.size, square.x = 0) {
    uint64_t taken = 0;
    for (uint32_t y = square.y; y < square.y + square.size; y += least_size) taken |= taken_[y / least_size];
    for (; square.x < side_; square.x += square.size) {
      if ((taken & columns_of(square)) == 0) return true;
    }
  }
  return false;
}

}  // namespace limn::render
