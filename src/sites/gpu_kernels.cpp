#include "sites/gpu_kernels.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "graph/passes.hpp"
#include "graph/profiler.hpp"

namespace limn::sites {
namespace {

uint32_t parts_of(uint64_t whole, uint32_t part) { return static_cast<uint32_t>((whole + part - 1) / part); }

WorkgroupShape count_groups(const KernelRequest& request, WorkgroupShape workgroup) {
  const ComputeState& compute = *request.blueprint->compute;
  const auto [x, y, z] = request.extent;
  if (compute.domain == ComputeDomain::groups) return request.extent;
  if (compute.domain == ComputeDomain::texture)
    return {parts_of(x, workgroup[0]), parts_of(y, workgroup[1]), parts_of(z, workgroup[2])};
  const uint64_t invocations =
      uint64_t{parts_of(x, ComputeState::lanes * compute.items_per_invocation)} * ComputeState::lanes;
  return {parts_of(std::min<uint64_t>(invocations, ComputeState::row_length), workgroup[0]),
          parts_of(invocations, ComputeState::row_length), 1};
}

}  // namespace

Result<WorkgroupShape> GpuKernels::workgroup_for(const KernelRequest& request) const {
  const Blueprint& blueprint = *request.blueprint;
  const rhi::Limits& limits = graph_.engine().device().adapter().limits;
  uint32_t texel_bytes = 0;
  for (const Binding& binding : blueprint.bindings) {
    if (binding.kind != BindingKind::storage_texture) continue;
    texel_bytes = std::max<uint32_t>(
        texel_bytes, format_info(store_.texture(request.arguments[binding.argument])->shape.format).bytes);
  }
  if (blueprint.compute->workgroup_bytes > limits.workgroup_bytes) {
    return fail("too-large", "this takes {} bytes of workgroup memory; this device's limit is {}",
                blueprint.compute->workgroup_bytes, limits.workgroup_bytes);
  }
  if (const auto shape = choose_workgroup(*blueprint.compute, limits, request.items(), texel_bytes, forced_workgroup_))
    return *shape;
  const auto [x, y, z] = blueprint.compute->workgroups.back().shape;
  return fail("too-large", "a workgroup cannot be {}x{}x{}; this device's limit is {}x{}x{}, and {} in all", x, y, z,
              limits.workgroup_size[0], limits.workgroup_size[1], limits.workgroup_size[2],
              limits.workgroup_invocations);
}

GpuKernels::Output GpuKernels::buffer_output(const KernelRequest& request, const Binding& binding, bool flips) {
  Buffer& buffer = *store_.buffers().find(request.arguments[binding.argument]);
  const graph::Buffer old{recorder_.contents(buffer)};
  note_writes(request, binding, buffer);
  if (!flips) return {old};
  const graph::Buffer next = graph_.import(engine::BufferId{buffer.id}, engine::Side::back);
  graph_.engine().resources().flip(buffer.id);
  if (binding.fills && !request.gpu_counts && request.elements(binding, buffer.length).size() == buffer.length)
    return {next, graph::Mode::overwrite};
  return {add_copy(graph_, {"keep old generation"}, old, next)};
}

GpuKernels::Output GpuKernels::texture_output(const KernelRequest& request, const Binding& binding, bool flips) {
  Texture& texture = store_.touch(*store_.texture(request.arguments[binding.argument]));
  const rhi::Extent size = texture.shape.size();
  const bool covers = binding.fills && request.extent[0] >= size.width && request.extent[1] >= size.height &&
                      request.extent[2] >= size.layers;
  const engine::TextureId id = texture.lent ? engine::TextureId() : store_.writable(texture);
  if (covers) texture.staged.clear.reset();
  const graph::Texture old = covers && texture.lent ? graph_.latest(texture.lent) : recorder_.contents(texture);
  texture.staged.note_write();
  texture.mirror.note_draw();
  const graph::Mode mode = covers ? graph::Mode::overwrite : graph::Mode::modify;
  const bool stores = graph_.engine().device().can_store(texture.shape.format);
  if (!stores || (texture.lent && (flips || texture.loan != Loan::storable))) {
    engine::Shape shape = texture.shape;
    if (!stores) shape.format = TextureFormat::rgba32float;
    const graph::Texture wide = graph_.create_texture("stand-in", shape);
    return {covers ? wide : recorder_.copier().convert(old, wide), mode, &texture};
  }
  if (!flips) return {old, mode};
  const graph::Texture next = graph_.import(id, engine::Side::back);
  graph_.engine().resources().flip(id);
  return {covers ? next : add_copy(graph_, {"keep old generation"}, old, next), mode};
}

std::string_view GpuKernels::describe_choices(const KernelRequest& request, WorkgroupShape workgroup) {
  const Blueprint& blueprint = *request.blueprint;
  const auto [x, y, z] = workgroup;
  fmt::memory_buffer choices;
  const auto out = std::back_inserter(choices);
  if (blueprint.compute->blend) fmt::format_to(out, "as compute, ");
  fmt::format_to(out, fmt::runtime(z > 1 ? "groups of {}x{}x{}" : y > 1 ? "groups of {}x{}" : "groups of {}"), x, y, z);
  if (const uint32_t items = blueprint.compute->items_per_invocation; items > 1)
    fmt::format_to(out, ", {} items each", items);
  if (request.gpu_counts) fmt::format_to(out, ", counted on the GPU");
  for (size_t i = 0; i < blueprint.bindings.size(); ++i) {
    if (!blueprint.bindings[i].is_written()) continue;
    fmt::format_to(out, ", {} {}", blueprint.bindings[i].name,
                   outputs_[i].converted_to         ? "converted"
                   : (request.flips >> i & 1U) != 0 ? "flipped"
                                                    : "in place");
  }
  const std::span<const char> kept = graph_.arena().copy(std::span<const char>(choices.data(), choices.size()));
  return {kept.data(), kept.size()};
}

const KernelOrigin& GpuKernels::origin_of(const Blueprint& blueprint, const Place& caller) {
  const std::string label = fmt::format("{} at {}:{}", blueprint.label.substr(0, blueprint.label.rfind(" at ")),
                                        caller.file.substr(caller.file.rfind('/') + 1), caller.line);
  return origins_.try_emplace(label, KernelOrigin{label, caller}).first->second;
}

Result<> GpuKernels::record(const Site& site, const Word* frame, const KernelRequest& request) {
  const Blueprint& blueprint = *request.blueprint;
  rhi::Device& device = graph_.engine().device();
  LIMN_LET(const WorkgroupShape workgroup, workgroup_for(request));
  rhi::Slice block;
  if (blueprint.uniforms.size != 0) {
    LIMN_LET(block, device.uniforms().allocate(blueprint.uniforms.size));
    site.packer.pack(frame, block.data);
  }

  // What is read is taken before any output moves on to its next generation.
  recorder_.close_pass();
  const std::span<const Binding> bindings = blueprint.bindings;
  const std::span<graph::Input> inputs = graph_.arena().make_array<graph::Input>(bindings.size());
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (!bindings[i].is_written()) inputs[i] = recorder_.input(bindings[i], request.arguments);
  }
  outputs_.assign(bindings.size(), {});
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (!bindings[i].is_written()) continue;
    const bool flips = (request.flips >> i & 1U) != 0;
    outputs_[i] = bindings[i].kind == BindingKind::storage_buffer ? buffer_output(request, bindings[i], flips)
                                                                  : texture_output(request, bindings[i], flips);
  }
  const graph::Version counts = request.gpu_counts ? recorder_.contents(*request.gpu_counts) : graph::Version();

  graph::ComputePass pass =
      graph_.add_compute_pass({request.origin ? request.origin->label : blueprint.label,
                               request.origin ? &request.origin->place : &blueprint.place,
                               graph_.profiler().is_enabled() ? describe_choices(request, workgroup) : "",
                               blueprint.compute->generated ? graph::PassTag::generated : graph::PassTag::authored,
                               blueprint.compute->blend.has_value()});
  pass.has_side_effects();
  if (counts) pass.read(counts, rhi::Usage::indirect);
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (inputs[i].resource) pass.read(inputs[i].resource, graph::usage_of(device, bindings[i]));
    if (bindings[i].is_written())
      inputs[i].resource = pass.write(outputs_[i].resource, rhi::Usage::storage, outputs_[i].mode);
  }
  struct Prepared {
    graph::BoundProgram program;
    graph::Indirect counts;
  };
  const graph::ProgramDesc desc{.shader = site.shader, .inputs = inputs, .arena = block.buffer, .workgroup = workgroup};
  pass.run(
      [desc, counts](graph::Preparer& preparer) -> Result<Prepared> {
        Prepared prepared;
        LIMN_LET(prepared.program, preparer.program(desc));
        if (!counts) return prepared;
        LIMN_LET(prepared.counts, preparer.use<graph::Indirect>(counts));
        return prepared;
      },
      [counts, offset = block.offset, groups = count_groups(request, workgroup)](graph::ComputeCommands& commands,
                                                                                 const Prepared& prepared) {
        commands.use(prepared.program);
        counts ? commands.dispatch(offset, prepared.counts) : commands.dispatch(offset, groups);
      });
  for (size_t i = 0; i < bindings.size(); ++i) {
    if (Texture* texture = outputs_[i].converted_to)
      recorder_.copier().convert({inputs[i].resource},
                                 texture->lent ? graph_.latest(texture->lent) : graph_.import(texture->id));
  }
  return graph_.status();
}

}  // namespace limn::sites
