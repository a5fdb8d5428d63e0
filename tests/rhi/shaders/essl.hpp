#pragma once

#include "rhi/types.hpp"

// The shaders of this folder as the GLES backend takes them.
namespace limn::rhi::essl {

inline constexpr GlslEntry place{"main", R"(#version 300 es
layout(std140) uniform limn_block_0_0 { vec4 color; vec4 shift; };
layout(location = 0) in vec2 position;
void main() {
  gl_Position = vec4(position.x + shift.x, -(position.y + shift.y), shift.z, 1);
#ifndef LIMN_CLIP_CONTROL
  gl_Position.z = 2.0 * gl_Position.z - 1.0;
#endif
})"};

inline constexpr GlslEntry steps{"main", R"(#version 300 es
uniform uint limn_first_instance;
layout(location = 0) in vec2 position;
layout(location = 1) in uint columns;
void main() {
  gl_Position = vec4(position.x + float(columns + uint(gl_InstanceID) + limn_first_instance) / 4.0, -position.y, 0, 1);
})"};

inline constexpr GlslEntry paint{"main", R"(#version 300 es
precision highp float;
layout(std140) uniform limn_block_0_0 { vec4 color; vec4 shift; };
layout(location = 0) out vec4 result;
void main() {
#ifdef LIMN_FLAG_3
  result = color.abgr;
#else
  result = color;
#endif
})"};

inline constexpr GlslEntry sample{"main", R"(#version 300 es
precision highp float;
layout(std140) uniform limn_block_0_0 { vec4 color; vec4 shift; };
uniform highp sampler2D limn_texture_1_0_1_1;
layout(location = 0) out vec4 result;
void main() { result = texture(limn_texture_1_0_1_1, color.xy); })"};

}  // namespace limn::rhi::essl
