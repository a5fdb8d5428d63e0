// NVIDIA's GL compiler (580) gets wrong some indices into vectors that vary, as in `flags[i]`, so components are chosen
// by selects. A copy can miss an earlier store to part of a matrix, or to a component as in `a[i].z = x`, and
// `a[i][1].y = x` becomes a store to a wild address. So such vectors, and all matrices, are stored whole.

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// The pointer that this one takes a part or an element of, if it does.
const Instruction* base_of(const Function& function, const Instruction& pointer) {
  if (pointer.op != Op::part_pointer && pointer.op != Op::element_pointer) return nullptr;
  return &function.code[function.operands_of(pointer)[0]];
}

bool points_to_component(const Function& function, const Instruction& pointer) {
  const Instruction* base = base_of(function, pointer);
  return base != nullptr && base->type->element->is(TypeKind::vector);
}

bool varies(const Function& function, const Instruction& pointer) {
  const Instruction* base = base_of(function, pointer);
  return base != nullptr && (pointer.op == Op::element_pointer || varies(function, *base));
}

bool needs_whole_store(const Function& function, const Instruction& pointer) {
  return points_into_matrix(function, pointer) || (points_to_component(function, pointer) && varies(function, pointer));
}

bool applies(const Use& use) {
  const Instruction& first = use.operand(0);
  if (use.instruction.op == Op::element) return first.type->is(TypeKind::vector);
  if (use.instruction.op == Op::store) return needs_whole_store(use.function, first);
  return first.op == Op::element_pointer && points_to_component(use.function, first);
}

ValueId where(Builder& build, ValueId index, uint32_t position, ValueId value, ValueId otherwise) {
  const TypeRef type = build.type_of(value);
  const ValueId here = build.scalar(ScalarOp::equal, {index, build.number(build.type_of(index), position)});
  return build.emit(Op::select, type,
                    {otherwise, value, type->is(TypeKind::vector) ? build.splat(here, type->count) : here});
}

ValueId choose(Builder& build, ValueId vector, ValueId index) {
  ValueId chosen = build.part(vector, 0);
  for (uint32_t i = 1; i < build.type_of(vector)->count; ++i)
    chosen = where(build, index, i, build.part(vector, i), chosen);
  return chosen;
}

/// `whole`, with `value` in the part that `step` points to.
ValueId with_part(Builder& build, ValueId whole, const Instruction& step, ValueId value) {
  const ValueId index = build.function().operands_of(step).back();
  std::vector<ValueId> parts(build.type_of(whole)->count);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (step.op == Op::element_pointer) {
      parts[i] = where(build, index, i, value, build.part(whole, i));
    } else {
      parts[i] = i == step.immediate ? value : build.part(whole, i);
    }
  }
  return build.emit(Op::construct, build.type_of(whole), parts);
}

ValueId store_whole(Builder& build, ValueId pointer, ValueId value) {
  const Function& function = build.function();
  while (needs_whole_store(function, function.code[pointer])) {
    const Instruction step = function.code[pointer];
    pointer = function.operands_of(step)[0];
    value = with_part(build, build.load(pointer), step, value);
  }
  return build.emit(Op::store, none_type(), {pointer, value});
}

ValueId replace(Builder& build, const Use& use) {
  if (use.instruction.op == Op::store) return store_whole(build, use.operands[0], use.operands[1]);
  if (use.instruction.op == Op::element) return choose(build, use.operands[0], use.operands[1]);
  const Builder::Operands step = use.function.operands_of(use.operand(0));
  const ValueId index = step[1];
  return choose(build, build.load(step[0]), index);
}

}  // namespace

bool points_into_matrix(const Function& function, const Instruction& pointer) {
  const Instruction* base = base_of(function, pointer);
  return base != nullptr && (base->type->element->is(TypeKind::matrix) || points_into_matrix(function, *base));
}

const Lowering lower_components{"components", op_set(Op::element, Op::load, Op::store), applies, replace};

}  // namespace limn::passes
