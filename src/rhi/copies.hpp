#pragma once

#include "rhi/adapter.hpp"

namespace limn::rhi {

/// Whether texels can be copied between two formats as they are. WebGPU lets one of the two be sRGB, but GLES copies by
/// a blit, which would convert.
inline bool can_copy(const Adapter& adapter, TextureFormat from, TextureFormat to) {
  const auto plain = [&](TextureFormat format) {
    if (adapter.backend == BackendKind::gles) return format;
    using enum TextureFormat;
    return format == rgba8unorm_srgb ? rgba8unorm : format == bgra8unorm_srgb ? bgra8unorm : format;
  };
  return plain(from) == plain(to);
}

}  // namespace limn::rhi
