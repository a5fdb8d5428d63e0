// Only naga objects to this.
@group(0) @binding(0) var<uniform> packed_floats: array<f32, 4>;
