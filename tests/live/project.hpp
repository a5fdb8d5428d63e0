#pragma once

#include <fmt/core.h>

#include <string>

namespace limn::test {

inline constexpr int project_programs = 50;
/// Each fifth of the programs shares one function.
inline constexpr int project_families = 5;

/// Over 5,000 lines with the programs `p0` to `p49`. `edit` changes only `family0`, which `p0`, `p5` and so on reach
/// through 15 other functions each.
inline std::string large_project(int edit) {
  std::string text = R"(@uniform(frame) var time: f32;
@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1);
}
)";
  for (int family = 0; family < project_families; ++family) {
    text +=
        fmt::format("fn family{}(v: vec3f) -> vec3f {{\n  return v * {}.5;\n}}\n", family, family == 0 ? edit : family);
  }
  for (int program = 0; program < project_programs; ++program) {
    std::string callee = fmt::format("family{}", program % project_families);
    for (int step = 0; step < 15; ++step) {
      const std::string name = fmt::format("step{}_{}", program, step);
      text += fmt::format(R"(fn {}(v: vec3f) -> vec3f {{
  let a = {}(v) + vec3f({}, {}, time);
  var b = sin(a) * 0.5 + v.zxy;
  if (b.x > b.y) {{ b = b.yzx; }}
  return mix(a, b, 0.75);
}}

)",
                          name, callee, program, step);
      callee = name;
    }
    text += fmt::format(R"(@fragment fn paint{0}(@builtin(position) at: vec4f) -> @location(0) vec4f {{
  return vec4f({1}(at.xyz), 1);
}}
program p{0} {{ vertex: cover, fragment: paint{0} }}
)",
                        program, callee);
  }
  return text;
}

}  // namespace limn::test
