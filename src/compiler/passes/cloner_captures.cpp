// What the host can reach stays a path for as long as it can, and enters the shader only where the GPU needs its value.

#include "compiler/passes/cloner.hpp"
#include "compiler/passes/site_inputs.hpp"
#include "compiler/passes/stage_rules.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {

using namespace ir;
using ir::Instruction;

Cloner::Value Cloner::intern(const HostPath& path) { return {.path = paths_.intern(path, blamed().build_.span)}; }

PathId Cloner::path_of(const Value& value) {
  if (value.path != 0 || !value.on_gpu()) return value.path;
  const Instruction& made = target_.code[value.id];
  if (made.type->is_composite() || is_float(made.type->scalar)) return 0;
  if (made.op != Op::constant && made.op != Op::zero) return 0;
  const int64_t bits = made.op == Op::zero ? 0 : context_.module.constants[made.immediate].integer();
  return paths_.intern({.op = Op::constant, .immediate = static_cast<uint32_t>(bits), .type = made.type}, {});
}

Cloner::Value Cloner::place_in_block(const Value& value) {
  if (value.in_block) return value;
  const TypeRef type = paths_[value.path].type;
  if (type->holds_references) return fail_to_hold(type);
  const std::optional<ShaderInputs::Uniform> uniform = context_.inputs.uniform(context_.shader, value.path);
  if (!uniform) {
    return fail("uniforms-too-large",
                "with '{}' this site captures more than {} KiB, counting at least 16 bytes for each element of an "
                "array; keep large data in a buffer",
                paths_.name(value.path), ShaderInputs::max_block_bytes / 1024);
  }
  const ValueId block = variable(uniform->variable);
  return {.id = build_.emit(Op::part_pointer, build_.pointer_into(block, uniform->wire), {block}, uniform->member),
          .in_block = true};
}

ValueId Cloner::variable(uint32_t index) {
  GpuVariable& used = context_.shader.variables[index];
  used.stages |= stage_bit(stage());
  return build_.global(used, index);
}

ValueId Cloner::read_captured(size_t index) {
  const TypeRef type = without_pointer(operand_type(index));
  const Value place = place_in_block(operand(index));
  return place.failed() ? build_.emit(Op::zero, type) : read_wire(build_, place.id, type);
}

Cloner::Value Cloner::global(uint32_t index) {
  const Global& named = context_.module.globals[index];
  if (named.kind == GlobalKind::state || named.kind == GlobalKind::environment) {
    const Value path = intern({.op = Op::global, .immediate = index, .type = named.type});
    if (context_.site != nullptr) return path;
    if (named.in_named_group) return named.type->holds_references ? path : place_in_block(path);
    if (context_.inputs.captures_state()) return path;
    return fail("host-only",
                "'{}' is on the CPU, so only a site can use it; an entry point needs a '@uniform' variable",
                named.gpu.name);
  }
  if (context_.site != nullptr && named.kind == GlobalKind::gpu) {
    if (context_.site->kind != SiteKind::compute || context_.site->is_parallel_for()) {
      return fail("not-in-a-site", "'{}' is for entry points; a site captures what it uses from the CPU", named.name);
    }
    if (named.gpu.space != AddressSpace::workgroup) return bound_variable(index);
  }
  if (const StageMask allowed = stages_for(named.gpu); (allowed & stage_bit(stage())) == 0) {
    return fail_in_stage(describe_variable(named.gpu), allowed);
  }
  if (named.kind == GlobalKind::per_invocation && named.type->words > max_value_words) return fail_size(named.type);
  std::vector<GpuVariable>& variables = context_.shader.variables;
  const auto [known, is_new] = context_.variable_of.try_emplace(index, static_cast<uint32_t>(variables.size()));
  if (is_new) variables.emplace_back(named.gpu).origin = index;
  return {variable(known->second)};
}

/// One of WGSL's variables, which a `dispatch` must give a value. All but storage are then like any capture.
Cloner::Value Cloner::bound_variable(uint32_t index) {
  const GpuVariable& declared = context_.module.globals[index].gpu;
  const auto bound = std::ranges::find(context_.site->bound, index, &BoundVariable::global);
  if (bound == context_.site->bound.end()) {
    const std::string message =
        fmt::format("this needs '{}:', since '{}' uses it", declared.name, context_.entry->name);
    if (context_.variable_of.try_emplace(index).second)
      context_.diagnostics.add(context_.site->span, "argument-count", message);
    return {};
  }
  const Value given = intern({.op = Op::capture, .immediate = bound->operand, .type = bound->type});
  if (!declared.is_storage()) return given;
  const auto [known, is_new] = context_.variable_of.try_emplace(index);
  if (is_new) known.value() = context_.inputs.of_site()->raw_storage(context_.shader, given.path, declared);
  return {variable(known->second)};
}

/// Vectors and matrices are captured whole. Of anything larger, only the parts that are used.
Cloner::Value Cloner::captured_part(uint32_t index, TypeRef type) {
  const TypeRef whole = without_pointer(operand_type(0));
  if (!operand(0).in_block && whole->kind >= TypeKind::array) {
    return intern({.op = Op::part, .immediate = index, .base = operand(0).path, .type = type});
  }
  const Value place = place_in_block(operand(0));
  return place.failed() ? place : Value{.id = build_.part_pointer(place.id, index), .in_block = true};
}

Cloner::Value Cloner::captured_element(TypeRef type) {
  const TypeRef whole = without_pointer(operand_type(0));
  if (whole->holds_references) return host_element(Op::element, type);
  if (const PathId index = path_of(operand(1)); index != 0 && paths_[index].op == Op::constant) {
    if (paths_[index].immediate < whole->count) return captured_part(paths_[index].immediate, type);
  }
  Value place = place_in_block(operand(0));
  if (place.failed()) return place;
  if (!build_.type_of(place.id)->element->is_indexable())
    place.id = build_.variable(read_wire(build_, place.id, whole));
  return {.id = build_.element_pointer(place.id, materialize(1)), .in_block = true};
}

Cloner::Value Cloner::host_element(Op op, TypeRef type) {
  const PathId index = path_of(operand(1));
  if (index != 0) return intern({.op = op, .base = operand(0).path, .other = index, .type = type});
  return fail("chosen-on-gpu",
              "'{}' is a '{}', which stays on the CPU, but this index is worked out on the GPU; choose the element "
              "before the site{}",
              paths_.name(operand(0).path), to_string(paths_[operand(0).path].type),
              type->holds_references ? "" : ", or use an array");
}

}  // namespace limn::passes
