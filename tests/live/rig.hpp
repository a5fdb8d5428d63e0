#pragma once

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <string>
#include <vector>

#include "limn/limn.hpp"
#include "rhi/null/probe.hpp"
#include "support/results.hpp"

namespace limn {
class Jobs;
}

namespace limn::test {

using testing::ElementsAre;
using testing::HasSubstr;
using Rgba = std::array<uint8_t, 4>;
using Floats = std::array<float, 4>;

inline constexpr Rgba black{0, 0, 0, 255};
inline constexpr Rgba red{255, 0, 0, 255};
inline constexpr Rgba green{0, 255, 0, 255};
inline constexpr Rgba blue{0, 0, 255, 255};
inline constexpr Rgba white{255, 255, 255, 255};

/// The vertex stage `cover`, whose three vertices cover the target.
inline const std::string cover = R"(
@vertex fn cover(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(f32(i & 1) * 4 - 1, f32(i >> 1) * 4 - 1, 0.5, 1);
})";

/// The program `flat`, whose fragment stage `paint` reaches `leaf` through `branch`. It draws red.
inline const std::string flat = cover + R"(
fn leaf() -> vec3f { return vec3f(1, 0, 0); }
fn branch() -> vec4f { return vec4f(leaf(), 1); }
@fragment fn paint() -> @location(0) vec4f { return branch(); }
program flat { vertex: cover, fragment: paint }
)";
inline const std::string green_leaf = "fn leaf() -> vec3f { return vec3f(0, 1, 0); }";

/// `webgpu` is the null backend with no more than a browser has.
enum class On : uint8_t { gpu, null, webgpu };

template <class T>
std::vector<T> as(const std::vector<std::byte>& bytes) {
  std::vector<T> items(bytes.size() / sizeof(T));
  std::memcpy(items.data(), bytes.data(), items.size() * sizeof(T));
  return items;
}

/// An engine with a window of 4 by 4 `rgba8unorm` pixels. Without `jobs` it builds pipelines at the sync point.
class Rig {
 public:
  using Record = std::function<void(Pass&)>;

  explicit Rig(Library shared, On on = On::gpu, Jobs* jobs = nullptr);
  explicit Rig(const std::string& source, On on = On::gpu, Jobs* jobs = nullptr);

  void define(const std::string& source) const { must(library.define(source)); }
  Pipeline pipeline(const ProgramName& name, const PipelineOptions& options = {}) const {
    return must(engine.pipeline(name, options));
  }

  /// One frame of one pass.
  Result<> frame(const Record& record, const PassOptions& options = {}) const;
  /// The window after such a frame.
  std::vector<Rgba> picture(const Record& record, const PassOptions& options = {}) const;
  /// Its first pixel after one draw of three vertices.
  Rgba color(const Pipeline& pipeline, Values values = {}) const;
  Rgba color(const Pipeline& pipeline, const BindGroup& group) const;
  /// What such a frame draws into a row of `rgba32float` pixels.
  std::vector<Floats> floats(const Record& record, uint32_t width = 1) const;
  /// Lets the GPU finish first, unless the probe holds it back.
  uint64_t gpu_pipelines();

  rhi::NullProbe probe;
  std::vector<Diagnostic> warnings;
  Library library;
  Engine engine;
  Texture window;
};

inline const PipelineOptions to_floats{.colors = {TextureFormat::rgba32float}};

}  // namespace limn::test
