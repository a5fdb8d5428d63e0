#version 450

layout(location = 0) in vec2 position;
layout(location = 1) in uint columns;

void main() { gl_Position = vec4(position.x + float(columns + uint(gl_InstanceIndex)) / 4, position.y, 0, 1); }
