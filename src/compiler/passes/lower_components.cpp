// NVIDIA's GL compiler (580) gets wrong some indices into vectors that vary, as in `flags[i]`, and stores to part of a
// matrix column that varies, as in `m[i].z = x`. So components are chosen by selects, and such vectors stored whole.

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

/// Whether `pointer` takes a part of that kind of whole, by `step`.
bool enters(const Function& function, const Instruction& pointer, Op step, TypeKind whole) {
  return pointer.op == step && function.code[function.operands_of(pointer)[0]].type->element->is(whole);
}

bool applies(const Use& use) {
  const Instruction& first = use.operand(0);
  if (use.instruction.op == Op::element) return first.type->is(TypeKind::vector);
  if (enters(use.function, first, Op::element_pointer, TypeKind::vector)) return true;
  if (use.instruction.op != Op::store || first.op != Op::part_pointer) return false;
  return enters(use.function, use.function.code[use.function.operands_of(first)[0]], Op::element_pointer,
                TypeKind::matrix);
}

ValueId where(Builder& build, ValueId index, uint32_t position, ValueId value, ValueId otherwise) {
  const ValueId here = build.scalar(ScalarOp::equal, {index, build.number(build.type_of(index), position)});
  return build.emit(Op::select, build.type_of(value), {otherwise, value, here});
}

ValueId choose(Builder& build, ValueId vector, ValueId index) {
  ValueId chosen = build.part(vector, 0);
  for (uint32_t i = 1; i < build.type_of(vector)->count; ++i)
    chosen = where(build, index, i, build.part(vector, i), chosen);
  return chosen;
}

ValueId replace(Builder& build, const Use& use) {
  if (use.instruction.op == Op::element) return choose(build, use.operands[0], use.operands[1]);
  const Instruction pointer = use.operand(0);
  const ValueId whole = use.function.operands_of(pointer).front();
  const ValueId index = use.function.operands_of(pointer).back();
  const ValueId old = build.load(whole);
  if (use.instruction.op == Op::load) return choose(build, old, index);

  const ValueId value = use.operands[1];
  std::vector<ValueId> parts(build.type_of(old)->count);
  for (uint32_t i = 0; i < parts.size(); ++i) {
    if (pointer.op == Op::element_pointer) {
      parts[i] = where(build, index, i, value, build.part(old, i));
    } else {
      parts[i] = i == pointer.immediate ? value : build.part(old, i);
    }
  }
  return build.emit(Op::store, none_type(), {whole, build.emit(Op::construct, build.type_of(old), parts)});
}

}  // namespace

const Lowering lower_components{"components", op_set(Op::element, Op::load, Op::store), applies, replace};

}  // namespace limn::passes
