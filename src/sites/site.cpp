#include "sites/site.hpp"

#include <cstddef>

#include "blueprint/primitives.hpp"

namespace limn::sites {

Packer::Packer(const UniformBlock& layout, const SiteCall& call) {
  Quad padding;
  padding.fill(call.registers[SiteArguments::instances]);
  quads_.assign(layout.size / sizeof(Quad), padding);
  for (const PackStep& step : layout.plan) {
    for (uint32_t i = 0; i < step.words; ++i) {
      quads_[(step.to + i) / padding.size()][(step.to + i) % padding.size()] = call.registers[step.from + i];
    }
  }
}

Site::Site(const Blueprint& called, const SiteCall& source, engine::Engine& engine)
    : call(&source),
      blueprint(&called),
      shader(engine.pipelines().acquire(*blueprint)),
      stride(static_cast<uint32_t>(align_up(blueprint->uniforms.size, engine.device().uniforms().alignment()))),
      count_register(source.registers[SiteArguments::geometry]),
      instances_register(source.registers[SiteArguments::instances]),
      is_draw(blueprint->kind == SiteKind::draw),
      packer(blueprint->uniforms, source),
      arguments(source.registers.size()) {
  if (!blueprint->draw) return;
  if (blueprint->as_compute && engine::has_storage(engine.device()))
    as_compute = std::make_unique<Site>(*blueprint->as_compute, source, engine);
  const auto add_key = [&](uint32_t argument) { keys.push_back({source.registers[argument]}); };
  if (blueprint->draw->uses_mesh) add_key(SiteArguments::geometry);
  for (uint32_t i = 0; i < blueprint->draw->targets; ++i) add_key(SiteArguments::first_target + i);
  for (const Binding& binding : blueprint->bindings) {
    add_key(binding.argument);
    if (binding.kind == BindingKind::sampler) add_key(binding.argument + 1);
  }
}

const Word* Site::gather(const Word* frame) {
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = frame[call->registers[i]];
  return arguments.data();
}

engine::MeshLayout mesh_layout_of(const Blueprint& blueprint) {
  if (blueprint.draw->attributes.empty()) return {};
  return {sizeof(VertexRecord),
          {offsetof(VertexRecord, position), offsetof(VertexRecord, normal), offsetof(VertexRecord, tangent),
           offsetof(VertexRecord, uv), offsetof(VertexRecord, color)}};
}

}  // namespace limn::sites
