// `shader.wgsl` in GLSL.

struct Surface {
  float distance;
  int material;
};

float hash(vec3 p) {
  vec3 q = fract(p * 0.3183099 + vec3(0.1, 0.2, 0.3));
  q = q * 17.0;
  return fract(q.x * q.y * q.z * (q.x + q.y + q.z));
}

float noise(vec3 p) {
  vec3 cell = floor(p);
  vec3 f = fract(p);
  vec3 w = f * f * (3.0 - 2.0 * f);
  float a = mix(hash(cell), hash(cell + vec3(1.0, 0.0, 0.0)), w.x);
  float b = mix(hash(cell + vec3(0.0, 1.0, 0.0)), hash(cell + vec3(1.0, 1.0, 0.0)), w.x);
  float c = mix(hash(cell + vec3(0.0, 0.0, 1.0)), hash(cell + vec3(1.0, 0.0, 1.0)), w.x);
  float d = mix(hash(cell + vec3(0.0, 1.0, 1.0)), hash(cell + vec3(1.0, 1.0, 1.0)), w.x);
  return mix(mix(a, b, w.y), mix(c, d, w.y), w.z);
}

float fbm(vec3 start) {
  vec3 p = start;
  float sum = 0.0;
  float weight = 0.5;
  for (int i = 0; i < 4; i++) {
    sum += weight * noise(p);
    p = p * 2.02 + vec3(1.7, 9.2, 3.1);
    weight *= 0.5;
  }
  return sum;
}

mat2 turn(float angle) {
  float c = cos(angle);
  float s = sin(angle);
  return mat2(c, s, -s, c);
}

float box(vec3 p, vec3 extent) {
  vec3 q = abs(p) - extent;
  return length(max(q, vec3(0.0))) + min(max(q.x, max(q.y, q.z)), 0.0);
}

float ring(vec3 p, vec2 radii) {
  vec2 q = vec2(length(p.xz) - radii.x, p.y);
  return length(q) - radii.y;
}

float blend(float a, float b, float k) {
  float h = clamp(0.5 + 0.5 * (b - a) / k, 0.0, 1.0);
  return mix(b, a, h) - k * h * (1.0 - h);
}

Surface scene(vec3 p, float time) {
  vec2 turned = turn(time) * p.xz;
  vec3 q = vec3(turned.x, p.y - 1.0, turned.y);
  float body = blend(box(q, vec3(0.5)) - 0.1, ring(q, vec2(1.0, 0.2)), 0.3);
  if (body < p.y) {
    return Surface(body, 1);
  }
  return Surface(p.y, 0);
}

vec3 normal_at(vec3 p, float time) {
  vec2 e = vec2(0.001, 0.0);
  float x = scene(p + e.xyy, time).distance - scene(p - e.xyy, time).distance;
  float y = scene(p + e.yxy, time).distance - scene(p - e.yxy, time).distance;
  float z = scene(p + e.yyx, time).distance - scene(p - e.yyx, time).distance;
  return normalize(vec3(x, y, z));
}

Surface march(vec3 origin, vec3 direction, float time) {
  float t = 0.0;
  for (int i = 0; i < 96; i++) {
    Surface near = scene(origin + direction * t, time);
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

float shadow(vec3 origin, vec3 direction, float time) {
  float light = 1.0;
  float t = 0.02;
  for (int i = 0; i < 32; i++) {
    float d = scene(origin + direction * t, time).distance;
    light = min(light, 8.0 * d / t);
    t += clamp(d, 0.02, 0.5);
  }
  return clamp(light, 0.0, 1.0);
}

float occlusion(vec3 p, vec3 n, float time) {
  float sum = 0.0;
  for (int i = 1; i < 6; i++) {
    float reach = 0.05 * float(i);
    sum += (reach - scene(p + n * reach, time).distance) / float(i);
  }
  return clamp(1.0 - 3.0 * sum, 0.0, 1.0);
}

vec3 reflectance(vec3 n, vec3 v, vec3 l, vec3 base, float roughness) {
  vec3 h = normalize(v + l);
  float nl = max(dot(n, l), 0.0);
  float nv = max(dot(n, v), 0.001);
  float nh = max(dot(n, h), 0.0);
  float a2 = roughness * roughness * roughness * roughness;
  float lobe = nh * nh * (a2 - 1.0) + 1.0;
  float d = a2 / (3.14159265 * lobe * lobe);
  float g = 0.5 / mix(2.0 * nl * nv, nl + nv, roughness);
  float f = 0.04 + 0.96 * pow(1.0 - max(dot(v, h), 0.0), 5.0);
  return (base / 3.14159265 + d * g * f) * nl;
}

vec3 sky(vec3 direction) {
  float clouds = smoothstep(0.45, 0.8, fbm(direction * 4.0));
  return mix(mix(vec3(0.7, 0.8, 0.9), vec3(0.2, 0.4, 0.8), max(direction.y, 0.0)), vec3(1.0), clouds);
}

vec4 picture(vec2 uv, float time) {
  vec3 eye = vec3(3.0 * sin(time * 0.2), 2.0, 3.0 * cos(time * 0.2));
  vec3 forward = normalize(vec3(0.0, 0.8, 0.0) - eye);
  vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));
  vec3 direction = normalize(mat3(right, cross(forward, right), forward) * vec3(uv * 2.0 - 1.0, 1.5));
  Surface hit = march(eye, direction, time);
  vec3 color = sky(direction);
  if (hit.material >= 0) {
    vec3 p = eye + direction * hit.distance;
    vec3 n = normal_at(p, time);
    vec3 sun = normalize(vec3(0.6, 0.7, 0.4));
    vec3 base = vec3(0.3 + 0.4 * fbm(p * 3.0));
    if (hit.material == 1) {
      base = vec3(0.8, 0.2, 0.1);
    }
    vec3 light = 3.0 * reflectance(n, -direction, sun, base, 0.4) * shadow(p, sun, time);
    light += 0.3 * base * sky(reflect(direction, n)) * occlusion(p, n, time);
    color = mix(light, color, 1.0 - exp(-0.002 * hit.distance * hit.distance));
  }
  return vec4(color / (1.0 + color), 1.0);
}
