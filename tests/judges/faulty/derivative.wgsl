// Only Tint objects to this.
@fragment fn main(@location(0) x: f32) -> @location(0) f32 {
  if (x > 0) { return dpdx(x); }
  return 0;
}
