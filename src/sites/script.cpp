#include "sites/script.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <tuple>

#include "blueprint/primitive_table.hpp"
#include "sites/buffer_calls.hpp"
#include "sites/vm_kernels.hpp"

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

/// What `blueprint` needs in the pass where `old` needed `state`, if it reads the same textures by the same names.
engine::PipelineState adapt(const engine::PipelineState& state, const Site& old, const Blueprint& blueprint) {
  engine::PipelineState adapted{state.targets};
  if (const std::optional<DrawState>& draw = blueprint.draw) {
    adapted.blend = blend_of(blueprint, old.onto_canvas);
    adapted.mesh = mesh_layout_of(blueprint);
    adapted.targets.samples = static_cast<uint8_t>(draw->samples);
    if (draw->depth != old.blueprint->draw->depth) adapted.targets.depth = draw->depth != DepthConvention::none;
  } else {
    const std::vector<WorkgroupChoice>& before = old.blueprint->compute->workgroups;
    const std::vector<WorkgroupChoice>& now = blueprint.compute->workgroups;
    const size_t position = std::ranges::find(before, state.workgroup, &WorkgroupChoice::shape) - before.begin();
    adapted.workgroup = (position + 1 >= std::min(before.size(), now.size()) ? now.back() : now[position]).shape;
  }
  for (const Binding& sampler : blueprint.bindings) {
    if (sampler.kind != BindingKind::sampler) continue;
    const std::vector<Binding>& before = old.blueprint->bindings;
    for (uint32_t i = 0; i < before.size(); ++i) {
      if (!state.filters(i) && before[i].name == blueprint.bindings[sampler.texture].name)
        adapted.stop_filtering(sampler.texture);
    }
  }
  return adapted;
}

Color color_at(const Word* words) {
  Color color;
  std::memcpy(color.data(), words, sizeof color);
  return color;
}

Result<> give(Result<Ref> made, Word* result) {
  return std::move(made).map([&](Ref ref) { *result = ref; });
}

}  // namespace

Script::Script(Executor& executor, std::shared_ptr<const Program> program, Services* services)
    : executor_(executor),
      recorder_(*executor.recorder_),
      store_(*executor.store_),
      services_(services),
      program_(std::move(program)),
      machine_(program_, executor.heap(), *this) {
  for (const SiteCall& call : program_->bytecode.site_calls) sites_.emplace_back(*program_, call, executor.engine());
}

Script::~Script() {
  recorder_.forget_setups();
  for (const Site& site : sites_) executor_.engine().pipelines().release(site.shader);
  executor_.retired_programs_.push_back(program_);
}

void Script::prepare(const Script& running) {
  engine::Pipelines& pipelines = executor_.engine().pipelines();
  for (size_t index = 0; index < sites_.size(); ++index) {
    Site& site = sites_[index];
    if (const auto same = std::ranges::find(running.sites_, site.shader, &Site::shader); same != running.sites_.end()) {
      site.onto_canvas = same->onto_canvas;
    } else if (const Site* old = counterpart(sites_, index, running.sites_)) {
      site.onto_canvas = old->onto_canvas;
      for (const engine::PipelineState& state : pipelines.likely_states(old->shader)) {
        pipelines.expect(site.shader, adapt(state, *old, *site.blueprint));
      }
    }
  }
}

bool Script::ready() const {
  return std::ranges::all_of(sites_,
                             [&](const Site& site) { return executor_.engine().pipelines().settled(site.shader); });
}

Result<> Script::site(uint32_t call, const Word* frame) {
  Site& site = sites_[call];
  if (recorder_.observer && services_) [[unlikely]] {
    LIMN_TRY(recorder_.observer(*site.blueprint, site.gather(frame)));
  }
  return site.is_kernel ? executor_.run_kernel(site, frame) : recorder_.record(site, frame);
}

Result<> Script::fork(const vm::Machine& original) { return executor_.vm_kernels_->run(original, *this); }

Result<> Script::call(Primitive primitive, const Word* arguments, Word* result) {
  switch (primitive) {
    case Primitive::fresh_canvas:
      recorder_.close_pass();
      store_.replace_canvas();
      *result = store_.canvas_ref();
      return {};
    case Primitive::texture_create:
      return give(executor_.changing_store().make_blank_texture(std::bit_cast<int32_t>(arguments[0]),
                                                                std::bit_cast<int32_t>(arguments[1]), arguments[2]),
                  result);
    case Primitive::texture_create_scaled:
      return give(executor_.changing_store().make_scaled_texture(std::bit_cast<float>(arguments[0]), arguments[1]),
                  result);
    case Primitive::texture_size: {
      const Texture* texture = store_.texture(arguments[0]);
      if (!texture) return no_resource("the texture");
      result[0] = texture->shape.width;
      result[1] = texture->shape.height;
      return succeed();
    }
    case Primitive::texture_clear: {
      Texture* texture = store_.texture(arguments[0]);
      if (!texture) return no_resource("the texture");
      if (texture->lent) return write_only();
      recorder_.clear(*texture, color_at(arguments + 1));
      return {};
    }
    case Primitive::texture_read: {
      LIMN_LET(Texture* const texture, executor_.find_texel(arguments));
      LIMN_LET(const Color color, executor_.read_texel(*texture, arguments[1], arguments[2]));
      std::memcpy(result, color.data(), sizeof color);
      return succeed();
    }
    case Primitive::texture_write: {
      LIMN_LET(Texture* const texture, executor_.find_texel(arguments));
      recorder_.write(*texture, arguments[1], arguments[2], color_at(arguments + 3));
      return succeed();
    }
    case Primitive::gpu_sync: return executor_.sync();
    case Primitive::mesh_create: return give(mesh_from_lists(arguments[0], arguments[1]), result);
    case Primitive::mesh_counts: {
      const Mesh* mesh = store_.mesh(arguments[0]);
      if (!mesh) return no_resource("the mesh");
      result[0] = mesh->vertex_count;
      result[1] = mesh->index_count;
      return {};
    }
    case Primitive::kernels_on_cpu: *result = store_.buffers().on_vm(); return succeed();
    case Primitive::kernel_fork: *result = executor_.vm_kernels_->has_begun(); return succeed();
    case Primitive::kernel_next:
      LIMN_UNREACHABLE();
      LIMN_BUFFER_PRIMITIVES(LIMN_PRIMITIVE_CASE)
      return executor_.buffer_calls_->call(*program_, primitive, arguments, result);
    default:
      if (services_) return services_->call(primitive, arguments, result);
      return fail("not-available", "`{}` needs a sketch, and this program runs outside one",
                  primitive_info(primitive).name);
  }
}

Result<Ref> Script::mesh_from_lists(Ref vertices, Ref indices) {
  if (vertices == 0 || indices == 0) return no_resource(vertices == 0 ? "the list of vertices" : "the list of indices");
  const std::vector<Word>& words = store_.heap().list(vertices);
  std::vector<VertexRecord> records(words.size() / words_of<VertexRecord>);
  std::ranges::copy(std::as_bytes(std::span(words)), std::as_writable_bytes(std::span(records)).begin());
  return executor_.make_mesh(records, store_.heap().list(indices));
}

}  // namespace limn::sites
