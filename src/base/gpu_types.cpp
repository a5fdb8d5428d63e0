#include "limn/gpu_types.hpp"

#include <array>

namespace limn {

const FormatInfo& format_info(TextureFormat format) {
  using enum SampleType;
  // clang-format off
  static constexpr std::array<FormatInfo, texture_format_count> table{{
      // name             bytes channels          srgb   blend  msaa   storage
      {"rgba16float",      8, 4, filterable,   false, true,  true,  true},
      {"rg16float",        4, 2, filterable,   false, true,  true,  false},
      {"r16float",         2, 1, filterable,   false, true,  true,  false},
      {"rgba32float",     16, 4, unfilterable, false, false, false, true},
      {"rg32float",        8, 2, unfilterable, false, false, false, true},
      {"r32float",         4, 1, unfilterable, false, false, false, true},
      {"rgba8unorm",       4, 4, filterable,   false, true,  true,  true},
      {"rgba8unorm_srgb",  4, 4, filterable,   true,  true,  true,  false},
      {"bgra8unorm",       4, 4, filterable,   false, true,  true,  false},
      {"bgra8unorm_srgb",  4, 4, filterable,   true,  true,  true,  false},
      {"rg8unorm",         2, 2, filterable,   false, true,  true,  false},
      {"r8unorm",          1, 1, filterable,   false, true,  true,  false},
      {"rgb10a2unorm",     4, 4, filterable,   false, true,  true,  false},
      {"r32uint",          4, 1, uint,         false, false, false, true},
      {"r32sint",          4, 1, sint,         false, false, false, true},
      {"rgba32uint",      16, 4, uint,         false, false, false, true},
      {"depth32float",     4, 1, depth,        false, false, true,  false},
  }};
  // clang-format on
  return table[static_cast<size_t>(format)];
}

std::string_view name_of(ShaderStage stage) {
  static constexpr std::array names{"vertex", "fragment", "compute", "tess_control", "tess_eval", "geometry"};
  return names[static_cast<size_t>(stage)];
}

std::string_view name_of(ShaderFeature feature) {
  static constexpr std::array<std::string_view, shader_feature_count> names{"compute",
                                                                            "f16",
                                                                            "f64",
                                                                            "tessellation",
                                                                            "geometry",
                                                                            "subgroups",
                                                                            "clip-distances",
                                                                            "dual-source-blending",
                                                                            "primitive-index",
                                                                            "sample-shading",
                                                                            "immediates"};
  return names[static_cast<size_t>(feature)];
}

}  // namespace limn
