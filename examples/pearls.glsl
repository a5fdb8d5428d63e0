// A ring of pearls, as Shadertoy would have it. Drag to turn it.

const float count = 12.0;

mat2 turn(float angle) { return mat2(cos(angle), sin(angle), -sin(angle), cos(angle)); }

// Space is folded into one slice of the ring, so a single sphere stands for all.
float pearls(vec3 at) {
  float slice = radians(360.0) / count;
  float angle = round(atan(at.z, at.x) / slice) * slice;
  at.xz *= turn(angle);
  return distance(at, vec3(1, 0.2 * sin(2.0 * angle + 2.0 * iTime), 0)) - 0.22;
}

vec3 sky(vec3 to) {
  return mix(vec3(0.01, 0.015, 0.04), vec3(0.3, 0.4, 0.6), smoothstep(-0.6, 1.0, to.y)) +
         4.0 * pow(max(dot(to, normalize(vec3(1, 2, 1))), 0.0), 40.0);
}

void mainImage(out vec4 color, in vec2 pixel) {
  vec3 at = vec3(0, 0, 3);
  vec3 to = normalize(vec3(2.0 * pixel - iResolution.xy, -2.6 * iResolution.y));
  mat2 tilt = turn(-0.5), spin = turn(0.2 * iTime + 0.01 * iMouse.x);
  at.yz = tilt * at.yz, at.xz = spin * at.xz;
  to.yz = tilt * to.yz, to.xz = spin * to.xz;

  for (int i = 0; i < 64 && length(at) < 4.0; i++) at += to * pearls(at);

  vec3 light = sky(to);
  if (length(at) < 4.0) {
    vec2 e = vec2(0.001, 0);
    vec3 normal = normalize(vec3(pearls(at + e.xyy), pearls(at + e.yxy), pearls(at + e.yyx)) - pearls(at));
    vec3 sheen = 0.85 + 0.15 * cos(7.0 * dot(normal, to) + vec3(0, 2, 4));
    light = sheen * (0.3 + 0.25 * normal.y + 0.7 * sky(reflect(to, normal)));
  }
  color = vec4(pow(light, vec3(1.0 / 2.2)), 1);
}
