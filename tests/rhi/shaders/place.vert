#version 450

layout(set = 0, binding = 0) uniform Block {
  vec4 color;
  vec4 shift;
};
layout(location = 0) in vec2 position;

void main() { gl_Position = vec4(position + shift.xy, shift.z, 1); }
