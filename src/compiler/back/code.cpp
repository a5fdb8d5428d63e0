#include "compiler/back/code.hpp"

#include "base/hash.hpp"
#include "base/parts.hpp"
#include "compiler/back/capabilities.hpp"
#include "compiler/back/glsl.hpp"
#include "compiler/back/spirv.hpp"
#include "compiler/back/wgsl.hpp"
#include "compiler/ir/printer.hpp"
#include "compiler/passes/storage_as_textures.hpp"

namespace limn::back {
namespace {

class Hasher {
 public:
  template <class... Values>
  void add(Values... values) {
    ((hash_ = hash_mix(hash_, static_cast<uint64_t>(values))), ...);
  }

  template <class Range>
  void add_bytes(const Range& range) {
    hash_ = hash_bytes(std::as_bytes(std::span(range)), hash_);
  }

  void add_block(const UniformBlock& block) {
    add_bytes(block.plan);
    add(block.size);
  }

  void add_draw(const DrawState& draw) {
    add(draw.uses_mesh, draw.targets, draw.writes_depth, draw.discards, draw.topology, draw.cull, draw.depth,
        draw.gpu_counts);
    add(draw.samples, draw.compare.has_value(), draw.compare.value_or(Compare{}));
    add(draw.blend.has_value(), draw.blend.value_or(Blend{}));
    add_bytes(draw.attributes);
  }

  void add_compute(const ComputeState& compute) {
    add(compute.blend.has_value(), compute.domain, compute.items_per_invocation, compute.gpu_counts);
    add_bytes(compute.workgroups);
  }

  /// The words of a message are not in the code, and a save must see them change.
  void add_reporting(const Reporting& reporting) {
    for (const Message& message : reporting.messages) {
      for (const MessagePiece& piece : message.pieces) add_bytes(piece.text);
    }
  }

  /// Whoever draws with a program goes by its names, so they count.
  void add_program(const ProgramInterface& program) {
    for (const Slot& slot : program.slots) {
      add_bytes(slot.name);
      add(slot.group, slot.binding, slot.kind, slot.access, slot.stages, slot.dimension, slot.sample_type);
      const SamplerSettings settings = slot.settings.value_or(SamplerSettings{});
      add(slot.multisampled, slot.settings.has_value(), settings.filter, settings.wrap);
      add(slot.shape);
      add_block(slot.block);
      add_bytes(slot.defaults);
      for (const UniformField& field : slot.block.fields) add_bytes(field.name + ':' + field.type);
    }
    for (const VertexInput& input : program.inputs) add_bytes(input.name + ':' + input.type);
    for (const std::string& name : program.unset_overrides) add_bytes(name);
  }

  uint64_t hash() const { return hash_; }

 private:
  uint64_t hash_ = 0;
};

uint64_t hash_of(const Blueprint& blueprint) {
  Hasher hasher;
  hasher.add_bytes(blueprint.code.spirv);
  hasher.add_bytes(blueprint.code.wgsl);
  for (const std::string& text : blueprint.code.glsl) hasher.add_bytes(text);
  hasher.add(blueprint.kind, blueprint.bindings.size());
  hasher.add_block(blueprint.uniforms);
  for (const Binding& each : blueprint.bindings) {
    hasher.add(each.kind, each.access, each.stages, each.argument, each.texture, each.flips, each.fills, each.pushes);
  }
  if (blueprint.draw) hasher.add_draw(*blueprint.draw);
  if (blueprint.compute) hasher.add_compute(*blueprint.compute);
  if (blueprint.program) hasher.add_program(*blueprint.program);
  if (blueprint.reporting) hasher.add_reporting(*blueprint.reporting);
  return hasher.hash();
}

uint64_t hash_of(const ir::Module& module, const ir::Shader& shader) {
  Hasher hasher;
  for (const ir::Function& function : shader.functions) {
    hasher.add_bytes(ir::print(module, function));
    for (const ir::Instruction& instruction : function.code) hasher.add(instruction.type->hash, instruction.op);
  }
  return hasher.hash();
}

/// Where there is only GLSL, the VM runs a `parallel for`, and `std/` dispatches nothing.
bool is_left_to_vm(const Blueprint& blueprint) {
  return blueprint.compute && (blueprint.compute->domain != ComputeDomain::groups || blueprint.compute->generated);
}

EntryPoint describe(const ir::Entry& entry) {
  EntryPoint point{entry.stage, std::string(entry.name)};
  if (entry.stage != ShaderStage::fragment) return point;
  // GL packs varyings into rows of four numbers, and splits none.
  uint32_t numbers = 0;
  uint32_t half_rows = 0;
  for (const ir::Varying& each : entry.inputs) {
    if (each.port != ir::Port::position) ++point.input_variables;
    if (each.port < ir::Port::location) continue;
    numbers += each.type->count;
    half_rows += std::min(each.type->count - 1, 2U);
  }
  point.input_vectors = std::max((numbers + 3) / 4, (half_rows + 1) / 2);
  return point;
}

void write_texts(ir::Module& module, ir::Shader& shader, CodeTargets targets, Blueprint& blueprint,
                 Diagnostics& diagnostics) {
  name_entry_points(module, shader);
  for (const ir::Entry& entry : shader.entries) blueprint.code.entry_points.push_back(describe(entry));
  if (parts.webgpu && targets.wgsl && check_capabilities(shader, TextTarget::webgpu, diagnostics)) {
    blueprint.code.wgsl = write_wgsl(module, shader, blueprint.features, diagnostics);
  }
  if (targets.glsl && blueprint.draw && blueprint.reporting) {
    diagnostics.add({"target-lacks",
                     "webgl2 lacks 'compute', whose storage a fragment needs to print or assert; both work in a "
                     "'parallel for', and on the other backends",
                     blueprint.reporting->messages[0].place});
  } else if (parts.gles && targets.glsl && !is_left_to_vm(blueprint)) {
    ir::Shader own = shader;
    if (blueprint.draw) passes::read_storage_from_textures(module, own);
    if (check_capabilities(own, TextTarget::webgl2, diagnostics))
      blueprint.code.glsl = write_glsl(module, std::move(own));
  }
}

}  // namespace

void write_code(ir::Module& module, ir::Shader shader, CodeTargets targets, Blueprint& blueprint,
                Diagnostics& diagnostics) {
  write_texts(module, shader, targets, blueprint, diagnostics);
  // A save compares hashes, so they must cover a kernel that gets no code.
  const bool codeless = parts.gles && is_left_to_vm(blueprint) && !targets.spirv && !targets.wgsl;
  const uint64_t unwritten = codeless ? hash_of(module, shader) : 0;
  if (parts.vulkan && targets.spirv) blueprint.code.spirv = write_spirv(module, std::move(shader));
  blueprint.hash = hash_of(blueprint) ^ unwritten;
}

void write_code(ir::Module& module, ir::Shader shader, passes::ExtractedSite kernel, CodeTargets targets,
                Blueprint& blueprint, Diagnostics& diagnostics) {
  write_texts(module, shader, targets, blueprint, diagnostics);
  if (diagnostics.failed()) return;
  write_texts(module, kernel.shader, targets, kernel.blueprint, diagnostics);
  if (parts.vulkan && targets.spirv) {
    std::tie(blueprint.code.spirv, kernel.blueprint.code.spirv) =
        write_spirv(module, std::move(shader), std::move(kernel.shader));
  }
  blueprint.hash = hash_of(blueprint);
  kernel.blueprint.hash = hash_of(kernel.blueprint);
  blueprint.as_compute = std::make_shared<Blueprint>(std::move(kernel.blueprint));
}

}  // namespace limn::back
