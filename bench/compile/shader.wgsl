// A ray marcher with soft shadows, occlusion and a microfacet surface. `shader.glsl` is the same, line for line.

struct Surface {
  distance: f32,
  material: i32,
}

fn hash(p: vec3f) -> f32 {
  var q = fract(p * 0.3183099 + vec3f(0.1, 0.2, 0.3));
  q = q * 17.0;
  return fract(q.x * q.y * q.z * (q.x + q.y + q.z));
}

fn noise(p: vec3f) -> f32 {
  let cell = floor(p);
  let f = fract(p);
  let w = f * f * (3.0 - 2.0 * f);
  let a = mix(hash(cell), hash(cell + vec3f(1.0, 0.0, 0.0)), w.x);
  let b = mix(hash(cell + vec3f(0.0, 1.0, 0.0)), hash(cell + vec3f(1.0, 1.0, 0.0)), w.x);
  let c = mix(hash(cell + vec3f(0.0, 0.0, 1.0)), hash(cell + vec3f(1.0, 0.0, 1.0)), w.x);
  let d = mix(hash(cell + vec3f(0.0, 1.0, 1.0)), hash(cell + vec3f(1.0, 1.0, 1.0)), w.x);
  return mix(mix(a, b, w.y), mix(c, d, w.y), w.z);
}

fn fbm(start: vec3f) -> f32 {
  var p = start;
  var sum = 0.0;
  var weight = 0.5;
  for (var i = 0; i < 4; i++) {
    sum += weight * noise(p);
    p = p * 2.02 + vec3f(1.7, 9.2, 3.1);
    weight *= 0.5;
  }
  return sum;
}

fn turn(angle: f32) -> mat2x2f {
  let c = cos(angle);
  let s = sin(angle);
  return mat2x2f(c, s, -s, c);
}

fn box(p: vec3f, extent: vec3f) -> f32 {
  let q = abs(p) - extent;
  return length(max(q, vec3f(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

fn ring(p: vec3f, radii: vec2f) -> f32 {
  let q = vec2f(length(p.xz) - radii.x, p.y);
  return length(q) - radii.y;
}

fn blend(a: f32, b: f32, k: f32) -> f32 {
  let h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
  return mix(b, a, h) - k * h * (1.0 - h);
}

fn scene(p: vec3f, time: f32) -> Surface {
  let turned = turn(time) * p.xz;
  let q = vec3f(turned.x, p.y - 1.0, turned.y);
  let body = blend(box(q, vec3f(0.5)) - 0.1, ring(q, vec2f(1.0, 0.2)), 0.3);
  if (body < p.y) {
    return Surface(body, 1);
  }
  return Surface(p.y, 0);
}

fn normal_at(p: vec3f, time: f32) -> vec3f {
  let e = vec2f(0.001, 0.0);
  let x = scene(p + e.xyy, time).distance - scene(p - e.xyy, time).distance;
  let y = scene(p + e.yxy, time).distance - scene(p - e.yxy, time).distance;
  let z = scene(p + e.yyx, time).distance - scene(p - e.yyx, time).distance;
  return normalize(vec3f(x, y, z));
}

fn march(origin: vec3f, direction: vec3f, time: f32) -> Surface {
  var t = 0.0;
  for (var i = 0; i < 96; i++) {
    let near = scene(origin + direction * t, time);
    if (near.distance < 0.001) {
      return Surface(t, near.material);
    }
    t += near.distance;
    if (t > 40.0) {
      break;
    }
  }
  return Surface(t, -1);
}

fn shadow(origin: vec3f, direction: vec3f, time: f32) -> f32 {
  var light = 1.0;
  var t = 0.02;
  for (var i = 0; i < 32; i++) {
    let d = scene(origin + direction * t, time).distance;
    light = min(light, 8.0 * d / t);
    t += clamp(d, 0.02, 0.5);
  }
  return clamp(light, 0.0, 1.0);
}

fn occlusion(p: vec3f, n: vec3f, time: f32) -> f32 {
  var sum = 0.0;
  for (var i = 1; i < 6; i++) {
    let reach = 0.05 * f32(i);
    sum += (reach - scene(p + n * reach, time).distance) / f32(i);
  }
  return clamp(1.0 - 3.0 * sum, 0.0, 1.0);
}

fn reflectance(n: vec3f, v: vec3f, l: vec3f, base: vec3f, roughness: f32) -> vec3f {
  let h = normalize(v + l);
  let nl = max(dot(n, l), 0.0);
  let nv = max(dot(n, v), 0.001);
  let nh = max(dot(n, h), 0.0);
  let a2 = roughness * roughness * roughness * roughness;
  let lobe = nh * nh * (a2 - 1.0) + 1.0;
  let d = a2 / (3.14159265 * lobe * lobe);
  let g = 0.5 / mix(2.0 * nl * nv, nl + nv, roughness);
  let f = 0.04 + 0.96 * pow(1.0 - max(dot(v, h), 0.0), 5.0);
  return (base / 3.14159265 + d * g * f) * nl;
}

fn sky(direction: vec3f) -> vec3f {
  let clouds = smoothstep(0.45, 0.8, fbm(direction * 4.0));
  return mix(mix(vec3f(0.7, 0.8, 0.9), vec3f(0.2, 0.4, 0.8), max(direction.y, 0.0)), vec3f(1.0), clouds);
}

fn picture(uv: vec2f, time: f32) -> vec4f {
  let eye = vec3f(3.0 * sin(time * 0.2), 2.0, 3.0 * cos(time * 0.2));
  let forward = normalize(vec3f(0.0, 0.8, 0.0) - eye);
  let right = normalize(cross(forward, vec3f(0.0, 1.0, 0.0)));
  let direction = normalize(mat3x3f(right, cross(forward, right), forward) * vec3f(uv * 2.0 - 1.0, 1.5));
  let hit = march(eye, direction, time);
  var color = sky(direction);
  if (hit.material >= 0) {
    let p = eye + direction * hit.distance;
    let n = normal_at(p, time);
    let sun = normalize(vec3f(0.6, 0.7, 0.4));
    var base = vec3f(0.3 + 0.4 * fbm(p * 3.0));
    if (hit.material == 1) {
      base = vec3f(0.8, 0.2, 0.1);
    }
    var light = 3.0 * reflectance(n, -direction, sun, base, 0.4) * shadow(p, sun, time);
    light += 0.3 * base * sky(reflect(direction, n)) * occlusion(p, n, time);
    color = mix(light, color, 1.0 - exp(-0.002 * hit.distance * hit.distance));
  }
  return vec4f(color / (1.0 + color), 1.0);
}
