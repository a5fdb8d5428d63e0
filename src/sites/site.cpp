#include "sites/site.hpp"

#include <algorithm>
#include <bit>
#include <cstddef>

#include "blueprint/primitives.hpp"

namespace limn::sites {

Packer::Packer(const UniformBlock& layout) {
  for (const PackStep& step : layout.plan) {
    const uint32_t size = std::bit_floor(std::min(step.words, 4U));
    std::vector<Move>& moves = size == 4 ? fours_ : size == 2 ? twos_ : ones_;
    for (uint32_t done = 0; done < step.words; done += size) {
      const uint32_t at = std::min(done, step.words - size);  // The last may overlap the one before.
      moves.push_back({step.from + at, step.to + at});
    }
  }
}

Site::Site(const Blueprint& source, engine::Engine& engine)
    : blueprint(&source),
      shader(engine.pipelines().acquire(source)),
      stride(static_cast<uint32_t>(align_up(source.uniforms.size, engine.device().uniforms().alignment()))),
      packer(source.uniforms) {
  if (source.draw->uses_mesh) keys.push_back({SiteArguments::geometry});
  for (uint32_t i = 0; i < source.draw->targets; ++i) keys.push_back({SiteArguments::first_target + i});
  for (const Binding& binding : source.bindings) {
    keys.push_back({binding.argument});
    if (binding.kind == BindingKind::sampler) keys.push_back({binding.argument + 1});
  }
}

engine::MeshLayout mesh_layout_of(const Blueprint& blueprint) {
  if (blueprint.draw->attributes.empty()) return {};
  return {sizeof(VertexRecord),
          {offsetof(VertexRecord, position), offsetof(VertexRecord, normal), offsetof(VertexRecord, tangent),
           offsetof(VertexRecord, uv), offsetof(VertexRecord, color)}};
}

}  // namespace limn::sites
