#version 450

layout(set = 0, binding = 0) uniform Block {
  vec4 color;
  vec4 shift;
};
layout(constant_id = 3) const bool reverse = false;
layout(location = 0) out vec4 result;

void main() { result = reverse ? color.abgr : color; }
