#include "sites/expect_pipelines.hpp"

#include <algorithm>
#include <tuple>

namespace limn::sites {
namespace {

bool has_shader(std::span<const Site> sites, engine::ShaderId shader) {
  return std::ranges::find(sites, shader, &Site::shader) != sites.end();
}

/// The site among `old` that `now[index]` was most likely edited from. Null if none draws in the same way.
const Site* counterpart(std::span<const Site> now, size_t index, std::span<const Site> old) {
  const Blueprint& blueprint = *now[index].blueprint;
  const auto unlike = [&](const Site& site) {
    return site.blueprint->kind != blueprint.kind ||
           (blueprint.draw ? site.blueprint->draw->targets != blueprint.draw->targets
                           : site.blueprint->compute->domain != blueprint.compute->domain);
  };
  if (now.size() == old.size() && !unlike(old[index]) && !has_shader(now, old[index].shader)) return &old[index];
  const auto distance = [&](const Site& site) {
    const Place& place = site.blueprint->place;
    return std::tuple(unlike(site), has_shader(now, site.shader), place.file != blueprint.place.file,
                      std::abs(int64_t{place.line} - blueprint.place.line));
  };
  const auto nearest = std::ranges::min_element(old, {}, distance);
  return nearest == old.end() || unlike(*nearest) ? nullptr : &*nearest;
}

WorkgroupShape like_workgroup(WorkgroupShape shape, const Blueprint& old, const Blueprint& blueprint) {
  const std::vector<WorkgroupChoice>& now = blueprint.compute->workgroups;
  if (!old.compute) return now.back().shape;
  const std::vector<WorkgroupChoice>& before = old.compute->workgroups;
  const size_t position = std::ranges::find(before, shape, &WorkgroupChoice::shape) - before.begin();
  return (position + 1 >= std::min(before.size(), now.size()) ? now.back() : now[position]).shape;
}

/// What `blueprint` needs in the pass where `old` needed `state`, if it reads the same textures by the same names.
engine::PipelineState adapt(const engine::PipelineState& state, const Blueprint& old, const Blueprint& blueprint,
                            bool onto_canvas) {
  engine::PipelineState adapted{state.targets};
  if (const std::optional<DrawState>& draw = blueprint.draw) {
    adapted.blend = blend_of(blueprint, onto_canvas);
    adapted.mesh = mesh_layout_of(blueprint);
    adapted.targets.samples = static_cast<uint8_t>(draw->samples);
    if (old.draw && draw->depth != old.draw->depth) adapted.targets.depth = draw->depth != DepthConvention::none;
  } else {
    adapted.workgroup = like_workgroup(state.workgroup, old, blueprint);
    adapted.targets.depth = false;
  }
  for (const Binding& sampler : blueprint.bindings) {
    if (sampler.kind != BindingKind::sampler) continue;
    for (uint32_t i = 0; i < old.bindings.size(); ++i) {
      if (!state.filters(i) && old.bindings[i].name == blueprint.bindings[sampler.texture].name)
        adapted.stop_filtering(sampler.texture, (state.unfilterable_mips >> i & 1U) != 0);
    }
  }
  return adapted;
}

/// An edit can turn a draw into a kernel, or back.
void expect_like(engine::Pipelines& pipelines, const Site& site, const Site& old) {
  const Site* kernel = site.suits_kernel ? site.as_compute.get() : nullptr;
  if (kernel && kernel->blueprint->compute->blend != blend_of(*site.blueprint, site.onto_canvas)) kernel = nullptr;
  const auto expect = [&](const Site& now, const Site& before) {
    for (const engine::PipelineState& state : pipelines.likely_states(before.shader))
      pipelines.expect(now.shader, adapt(state, *before.blueprint, *now.blueprint, site.onto_canvas));
  };
  if (old.as_compute) expect(kernel ? *kernel : site, *old.as_compute);
  // If it drew though it had a kernel, then its arguments will rule out the new kernel too.
  expect(kernel && !old.as_compute ? *kernel : site, old);
}

}  // namespace

void expect_pipelines(engine::Pipelines& pipelines, std::span<Site> saved, std::span<const Site> running) {
  for (size_t index = 0; index < saved.size(); ++index) {
    Site& site = saved[index];
    const auto same = std::ranges::find(running, site.shader, &Site::shader);
    const Site* old = same != running.end() ? &*same : counterpart(saved, index, running);
    if (old == nullptr) continue;
    site.onto_canvas = old->onto_canvas;
    site.suits_kernel = old->suits_kernel;
    if (same == running.end()) expect_like(pipelines, site, *old);
  }
}

}  // namespace limn::sites
