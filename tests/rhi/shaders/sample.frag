#version 450

layout(set = 0, binding = 0) uniform Block {
  vec4 uv;
  vec4 shift;
};
layout(set = 1, binding = 0) uniform texture2D picture;
layout(set = 1, binding = 1) uniform sampler picker;
layout(location = 0) out vec4 result;

void main() { result = texture(sampler2D(picture, picker), uv.xy); }
