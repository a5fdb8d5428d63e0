#pragma once

#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.hpp"
#include "rhi/test_device.hpp"

namespace limn::test {

inline constexpr rhi::Usage any_texture_use =
    rhi::Usage::sampled | rhi::Usage::attachment | rhi::Usage::copy_source | rhi::Usage::copy_target;
inline constexpr engine::Shape small_shape = engine::texture_shape({4, 4}, TextureFormat::rgba8unorm);

inline engine::SharedBytes counting_bytes(size_t count, size_t first = 0) {
  std::vector<std::byte> bytes(count);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(first++ % 251);
  return std::make_shared<const std::vector<std::byte>>(std::move(bytes));
}

/// A `shade` site with a uniform block and a sampler for each texture. It has no code, so only the null backend takes
/// it.
inline Blueprint blank_blueprint(uint64_t hash, uint32_t textures = 0) {
  constexpr StageMask fragment = stage_bit(ShaderStage::fragment);
  Blueprint blueprint{.label = "site " + std::to_string(hash), .hash = hash, .draw = DrawState{}};
  blueprint.code.entry_points = {{ShaderStage::vertex, "vertex"}, {ShaderStage::fragment, "fragment"}};
  blueprint.uniforms = {.plan = {{0, 0, 1}}, .size = 16};
  for (uint32_t i = 0; i < textures; ++i) {
    blueprint.bindings.push_back({.name = "input", .kind = BindingKind::texture, .stages = fragment});
    blueprint.bindings.push_back(
        {.name = "sampler", .kind = BindingKind::sampler, .stages = fragment, .texture = 2 * i});
  }
  return blueprint;
}

/// An engine on a device of its own.
struct TestEngine {
  explicit TestEngine(rhi::BackendKind backend = rhi::BackendKind::null, rhi::Profile profile = rhi::Profile::webgpu,
                      Jobs* jobs = nullptr)
      : device(backend, profile, jobs) {}

  engine::TextureId texture(std::string label, const engine::Shape& shape = small_shape,
                            engine::SharedBytes contents = {}) {
    return must(resources.create_texture({std::move(label), shape, any_texture_use, std::move(contents)}));
  }
  uint64_t alive(rhi::ObjectKind kind) {
    device->completed();
    return probe.alive(kind);
  }

  TestDevice device;
  rhi::NullProbe& probe = device.probe;
  engine::Engine engine{*device};
  engine::Resources& resources = engine.resources();
  engine::Pipelines& pipelines = engine.pipelines();
};

}  // namespace limn::test
