#version 450

layout(set = 0, binding = 0) uniform Dot {
  vec4 color;
  vec2 corner;
};

// A triangle that covers the centre of one pixel.
void main() {
  vec2 pixel = corner + 1.25 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
  gl_Position = vec4(pixel / vec2(200, -125) + vec2(-1, 1), 0, 1);
}
