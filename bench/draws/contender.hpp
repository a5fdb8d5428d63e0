#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "base/fail.hpp"
#include "rhi/device.hpp"

// The work: one draw for each pixel of a 400 x 250 picture, with its place and its colour as uniforms.
namespace limn::bench {

inline constexpr rhi::Extent picture_size{400, 250};
inline constexpr uint32_t draw_count = picture_size.width * picture_size.height;
inline constexpr TextureFormat picture_format = TextureFormat::rgba16float;

struct alignas(16) Dot {
  std::array<float, 4> color;
  std::array<float, 2> corner;
};

inline rhi::BindLayoutEntry dot_binding(bool inlined) {
  return {.stages = stage_bit(ShaderStage::vertex) | stage_bit(ShaderStage::fragment),
          .dynamic = true,
          .inline_bytes = static_cast<uint8_t>(inlined ? sizeof(Dot) : 0)};
}

template <class Visit>
void for_each_dot(uint32_t frame, const Visit& visit) {
  const float phase = static_cast<float>(frame % 8) / 8;
  for (int32_t y = 0; y < int32_t{picture_size.height}; ++y) {
    for (int32_t x = 0; x < int32_t{picture_size.width}; ++x) {
      const std::array corner{static_cast<float>(x), static_cast<float>(y)};
      visit(Dot{{corner[0] / 512, corner[1] / 512, phase, 1}, corner});
    }
  }
}

/// One way to draw the frames.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Records and submits. Frames count from 0, and the GPU is idle when one begins.
  virtual Result<> draw(uint32_t frame) = 0;
  virtual Result<> wait() = 0;
  /// Four values a pixel.
  virtual Result<std::vector<float>> read() = 0;
};

/// Rows of halves, `rhi::padded_row_bytes` apart.
std::vector<float> unpack_picture(const std::byte* rows);

enum class Method : uint8_t { dynamic_offsets, push_constants };

Result<std::unique_ptr<Contender>> make_raw_vulkan(Method method);
/// With `runs`, one `draw_run` takes the place of a bind and a draw for each dot.
Result<std::unique_ptr<Contender>> make_rhi(rhi::BackendKind backend, bool runs);
Result<std::unique_ptr<Contender>> make_api(rhi::BackendKind backend);
Result<std::unique_ptr<Contender>> make_sketch(rhi::BackendKind backend);

}  // namespace limn::bench
