#version 450

layout(set = 0, binding = 0) uniform Dot {
  vec4 color;
  vec2 corner;
};
layout(location = 0) out vec4 result;

void main() { result = color; }
