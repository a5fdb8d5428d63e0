#version 300 es
float grid[2][2];
void main() {}
