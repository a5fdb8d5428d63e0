#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace limn::render {

/// A square of the atlas, in texels. Its size is a power of two, or 0 if it has no room.
struct ShadowSquare {
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t size = 0;

  bool operator==(const ShadowSquare&) const = default;
};

/// Shares a square texture out. A square stays where it is for as long as it can, so that it need not be drawn again.
class ShadowAtlas {
 public:
  static constexpr uint32_t least_size = 64;
  static constexpr uint32_t most_side = 4096;

  struct Claim {
    uint32_t size;        ///< A power of two from `least_size`.
    ShadowSquare square;  ///< What it has had, and then what it has.
  };

  /// If not all fit, the largest are halved, last first. `side_limit` is a power of two up to `most_side`.
  void arrange(std::span<Claim> claims, uint32_t side_limit);
  /// 0 while there are no claims. When it changes, so does the texture.
  uint32_t side() const { return side_; }

 private:
  bool place(std::span<Claim> claims);
  void occupy(const ShadowSquare& square);
  bool find_room(ShadowSquare& square) const;

  uint32_t side_ = 0;
  std::vector<uint64_t> taken_;  ///< A bit for each square of `least_size`, by row.
};

}  // namespace limn::render
