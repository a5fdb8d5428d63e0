#version 450

layout(local_size_x = 1) in;
layout(set = 0, binding = 0) buffer Counts { uint counts[]; };

void main() { counts[gl_GlobalInvocationID.x] += gl_GlobalInvocationID.x + 1; }
