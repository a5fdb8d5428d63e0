#include "compiler/passes/link.hpp"

#include <algorithm>
#include <set>

#include "base/hash.hpp"
#include "compiler/ir/images.hpp"
#include "compiler/passes/specialize.hpp"
#include "compiler/passes/stage_rules.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// What the stages name, through any call.
struct Reach {
  std::set<FunctionId> functions;
  std::set<uint32_t> globals;
  std::set<uint32_t> unset;

  Reach(const Module& module, std::span<const Entry> entries) {
    std::vector<FunctionId> waiting;
    for (const Entry& entry : entries) waiting.push_back(entry.function);
    while (!waiting.empty()) {
      const Function& function = module.functions[waiting.back()];
      waiting.pop_back();
      unset.insert(function.unset.begin(), function.unset.end());
      for (const Instruction& each : function.code) {
        if (each.op == Op::global) globals.insert(each.immediate);
        if (each.op == Op::call && functions.insert(each.immediate).second) waiting.push_back(each.immediate);
      }
    }
  }
};

SampleType sample_type_of(ScalarKind kind) {
  return kind == ScalarKind::u32   ? SampleType::uint
         : kind == ScalarKind::i32 ? SampleType::sint
                                   : SampleType::filterable;
}

/// By variable: whether a sampler filters it.
std::vector<bool> find_filtered(const Shader& shader) {
  std::vector<bool> filtered(shader.variables.size());
  for (const Function& function : shader.functions) {
    for (const Instruction& each : function.code) {
      const auto which = static_cast<Native>(each.immediate);
      if (each.op != Op::native || !is_between(which, Native::texture_gather, Native::texture_sample_base)) continue;
      for (const ValueId operand : function.operands_of(each)) {
        if (function.code[operand].type->is(TypeKind::image)) filtered[function.code[operand].immediate] = true;
      }
    }
  }
  return filtered;
}

/// A `var<uniform>` has WGSL's own layout. No plan can make an f16, so a buffer with one has no fields.
void describe_uniform_buffer(const GpuVariable& variable, Slot& slot) {
  const TypeRef type = variable.type;
  const Member whole{variable.name, type, type->alignment, type->size};
  if (type->holds(ScalarKind::f16) || type->size > ShaderInputs::max_block_bytes) return;
  for (const Member& member : type->is(TypeKind::structure) ? type->members : std::span(&whole, 1)) {
    UniformLayout::describe(slot.block, member, member.type, UniformOrigin::declared, member.word);
  }
  slot.defaults.resize(type->words);
}

void describe_slot(const GpuVariable& variable, bool filtered, Slot& slot) {
  const TypeRef type = variable.type;
  if (slot.name.empty()) slot.name = variable.name;
  slot.group = variable.group;
  slot.binding = variable.binding;
  slot.access = variable.access;
  slot.stages = variable.stages;
  if (!type->is_handle()) slot.shape = hash_mix(hash_mix(slot.shape, type->hash), type->size);
  if (type->is(TypeKind::sampler)) {
    slot.kind = type->compares ? SlotKind::comparison_sampler : SlotKind::sampler;
  } else if (type->is(TypeKind::image)) {
    slot.kind = variable.is_storage() ? SlotKind::storage_texture : SlotKind::texture;
    slot.dimension = type->image.dimension;
    slot.multisampled = type->image.multisampled;
    slot.sample_type = type->image.kind == ImageClass::depth ? SampleType::depth : sample_type_of(type->scalar);
    if (slot.sample_type == SampleType::filterable && !filtered) slot.sample_type = SampleType::unfilterable;
    if (variable.is_storage()) slot.texel_format = texel_formats()[type->image.format].name;
  } else if (variable.is_storage()) {
    slot.kind = SlotKind::storage_buffer;
    slot.block.size = type->size;
  } else if (variable.origin) {
    describe_uniform_buffer(variable, slot);
    slot.block.size = static_cast<uint32_t>(align_up(type->size, UniformLayout::aggregate_alignment));
  }
}

/// Two variables may share a binding only in different stages, and only if they are alike.
void add_slot(const Module& module, const Shader& shader, size_t index, Slot slot, ProgramInterface& program,
              Diagnostics& diagnostics) {
  const GpuVariable& variable = shader.variables[index];
  const auto same_binding = [&](const auto& other) {
    return other.group == slot.group && other.binding == slot.binding;
  };
  for (const GpuVariable& other : std::span(shader.variables).first(index)) {
    if (!other.is_bound() || !same_binding(other)) continue;
    if ((other.stages & variable.stages) == 0 && other.type == variable.type && other.space == variable.space) {
      std::ranges::find_if(program.slots, same_binding)->stages |= slot.stages;
      return;
    }
    const std::optional<uint32_t> blamed = variable.origin ? variable.origin : other.origin;
    diagnostics.error(module.globals[*blamed].span, "binding-taken", "'{}' and '{}' are both binding {} of group {}",
                      other.name, variable.name, slot.binding, slot.group);
  }
  program.slots.push_back(std::move(slot));
}

void describe_variables(const Module& module, const Shader& shader, std::vector<Slot> slots, ProgramInterface& program,
                        Diagnostics& diagnostics) {
  const std::vector<bool> filtered = find_filtered(shader);
  StageMask with_immediates = 0;
  for (size_t i = 0; i < slots.size(); ++i) {
    const GpuVariable& variable = shader.variables[i];
    if (variable.is_bound()) {
      describe_slot(variable, filtered[i], slots[i]);
      add_slot(module, shader, i, std::move(slots[i]), program, diagnostics);
    } else if (variable.space == AddressSpace::workgroup) {
      program.workgroup_bytes += static_cast<uint32_t>(align_up(variable.type->size, 16));
    } else if (variable.space == AddressSpace::immediate) {
      program.immediate_bytes = std::max(program.immediate_bytes, variable.type->size);
      if ((std::exchange(with_immediates, with_immediates | variable.stages) & variable.stages) == 0) continue;
      diagnostics.error(module.globals[*variable.origin].span, "binding-taken",
                        "a stage can use only one var<immediate>");
    }
  }
  std::ranges::sort(program.slots, {}, [](const Slot& each) { return std::pair(each.group, each.binding); });
}

void describe_vertex_inputs(std::vector<Varying> inputs, ProgramInterface& program) {
  std::ranges::sort(inputs, {}, &Varying::port);
  for (const Varying& each : inputs) {
    if (each.port < Port::location) continue;
    if (each.declared != nullptr) {
      program.inputs.push_back({std::string(each.name), to_string(each.declared), location_of(each.port)});
    }
    const VertexFormat single = each.type->scalar == ScalarKind::f32   ? VertexFormat::float32
                                : each.type->scalar == ScalarKind::u32 ? VertexFormat::uint32
                                                                       : VertexFormat::sint32;
    program.inputs.back().formats.push_back(
        static_cast<VertexFormat>(static_cast<uint32_t>(single) + each.type->count - 1));
  }
}

void describe_stage(const Entry& entry, ProgramInterface& program) {
  if (entry.stage == ShaderStage::vertex) describe_vertex_inputs(entry.inputs, program);
  if (entry.stage == ShaderStage::compute) program.workgroup = entry.workgroup;
  if (entry.stage == ShaderStage::tess_control) program.patch_size = entry.vertices_in;
  if (entry.stage == ShaderStage::geometry) program.primitive_size = entry.vertices_in;
  if (entry.stage != ShaderStage::fragment) return;
  for (const Varying& each : entry.outputs) {
    program.writes_depth |= each.port == Port::frag_depth;
    if (each.port < Port::location) continue;
    program.outputs.push_back({location_of(each.port), sample_type_of(each.type->scalar), each.type->count});
  }
  std::ranges::sort(program.outputs, {}, &ColorOutput::location);
}

}  // namespace

ProgramInputs inputs_for(Module& module, std::span<const Entry> entries, bool has_chain) {
  const Reach reach(module, entries);
  return {module, std::vector(reach.globals.begin(), reach.globals.end()), has_chain};
}

Shader link(Module& module, std::vector<Entry> entries, ProgramInputs& inputs, Blueprint& blueprint,
            Diagnostics& diagnostics) {
  for (Entry& entry : entries) {
    // Stages from different modules may have one name.
    if (std::ranges::count(entries, entry.name, &Entry::name) > 1) entry.name = name_of(entry.stage);
  }
  const Reach reach(module, entries);
  Shader shader = specialize(module, entries, nullptr, inputs, diagnostics);
  if (diagnostics.failed()) return shader;
  ProgramInterface& program = blueprint.program.emplace();
  describe_variables(module, shader, inputs.finish(shader), program, diagnostics);
  for (const Entry& entry : shader.entries) describe_stage(entry, program);
  for (const uint32_t each : reach.unset) program.unset_overrides.emplace_back(module.unset_overrides[each]);
  std::ranges::sort(program.unset_overrides);
  blueprint.features = features_of(shader);
  return shader;
}

}  // namespace limn::passes
