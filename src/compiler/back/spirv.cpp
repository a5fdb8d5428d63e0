#include "compiler/back/spirv.hpp"

#include <array>

#include "base/hash.hpp"
#include "compiler/back/spirv_function.hpp"
#include "compiler/passes/lower.hpp"

namespace limn::back {
namespace {

constexpr std::array lowerings{
    &passes::lower_division,          &passes::lower_shifts,      &passes::lower_ranges,
    &passes::lower_conversions,       &passes::lower_integer_dot, &passes::lower_indexing,
    &passes::lower_pointer_arguments,
};

template <class... Values>
void mix(uint64_t& hash, Values... values) {
  ((hash = hash_mix(hash, static_cast<uint64_t>(values))), ...);
}

uint64_t hash_of(const Blueprint& blueprint) {
  uint64_t hash = hash_bytes(std::as_bytes(std::span(blueprint.code.spirv)));
  hash = hash_bytes(std::as_bytes(std::span(blueprint.uniforms.plan)), hash);
  mix(hash, blueprint.kind, blueprint.uniforms.size, blueprint.bindings.size());
  for (const Binding& each : blueprint.bindings)
    mix(hash, each.kind, each.access, each.stages, each.argument, each.texture);
  if (const std::optional<DrawState>& draw = blueprint.draw) {
    mix(hash, draw->uses_mesh, draw->targets, draw->writes_depth, draw->discards, draw->topology, draw->cull,
        draw->depth, draw->samples);
    mix(hash, draw->compare.has_value(), draw->compare.value_or(Compare{}));
    mix(hash, draw->blend.has_value(), draw->blend.value_or(Blend{}));
    for (const MeshAttribute attribute : draw->attributes) mix(hash, attribute);
  }
  return hash;
}

}  // namespace

void write_spirv(ir::Module& module, ir::Shader& shader, Blueprint& blueprint) {
  for (ir::Function& function : shader.functions) passes::lower(module, function, lowerings);

  SpirvModule out(module, shader);
  write_functions(out, module, shader);
  blueprint.code.spirv = out.finish();
  for (const ir::Shader::Entry& entry : shader.entries) {
    blueprint.code.entry_points.push_back({entry.stage, std::string(entry_point_name(entry.stage))});
  }
  blueprint.hash = hash_of(blueprint);
}

}  // namespace limn::back
