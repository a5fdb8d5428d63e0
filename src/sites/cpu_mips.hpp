#pragma once

#include <vector>

#include "base/function_ref.hpp"
#include "engine/shape.hpp"
#include "sites/texels.hpp"

namespace limn::sites {

using Position = std::array<uint32_t, 3>;

inline bool is_inside(const engine::Shape& shape, Position at) {
  return at[0] < shape.width && at[1] < shape.height && at[2] < shape.layers;
}
/// The CPU keeps a texture's layers one below the other.
inline uint32_t row_of(const engine::Shape& shape, Position at) { return at[2] * shape.height + at[1]; }
inline size_t byte_offset(const engine::Shape& shape, Position at) {
  return (size_t{row_of(shape, at)} * shape.width + at[0]) * format_info(shape.format).bytes;
}

/// The levels above a texture's first, worked out as `std/resample.limn` does on the GPU. The CPU thus has them as soon
/// as it has the first. It keeps its memory.
class CpuMips {
 public:
  /// Does nothing if it has not been told to `forget` since the last time.
  void build(const engine::Shape& shape, FunctionRef<Color(Position)> first_level);
  void forget() { levels_ = 0; }
  /// Zero if there is no such texel.
  Color read(uint32_t level, Position at) const;

 private:
  void fill(uint32_t level, FunctionRef<Color(Position)> below);

  engine::Shape shape_;
  uint32_t levels_ = 0;
  std::vector<std::vector<std::byte>> texels_;  ///< By level. The first is empty.
};

}  // namespace limn::sites
