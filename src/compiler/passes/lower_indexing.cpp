// Keeps every index in range. Of values, only a vector can take an index that varies, so the others go through memory.

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool applies(const Use& use) { return use.instruction.immediate == 0; }

ValueId address_of(Builder& build, ValueId value) {
  const Instruction made = build.function().code[value];
  if (made.op != Op::constant) return build.variable(value);
  return build.emit(Op::constant_pointer,
                    build.types().pointer(made.type, AddressSpace::per_invocation, BindingAccess::read_write), {},
                    made.immediate);
}

ValueId replace(Builder& build, const Use& use) {
  const bool by_pointer = use.instruction.op == Op::element_pointer;
  const ValueId base = use.operands[0];
  const TypeRef whole = by_pointer ? use.operand(0).type->element : use.operand(0).type;
  if (whole->unsized) {
    const ValueId length = build.native(Native::array_length, u32_type(), {base});
    const ValueId last = build.scalar(ScalarOp::subtract, {length, build.number(u32_type(), 1)});
    return build.element_pointer(base,
                                 build.scalar(ScalarOp::min, {build.convert(use.operands[1], ScalarKind::u32), last}));
  }
  const uint32_t last = whole->count - 1;
  if (const std::span<const Scalar> known = use.constant(1); !known.empty()) {
    const auto index = static_cast<uint32_t>(std::clamp<int64_t>(known[0].integer, 0, last));
    return by_pointer ? build.part_pointer(base, index) : build.part(base, index);
  }

  ValueId index = use.operands[1];
  const TypeRef index_type = build.type_of(index);
  if (index_type == i32_type()) index = build.scalar(ScalarOp::max, {index, build.number(index_type, 0)});
  index = build.scalar(ScalarOp::min, {index, build.number(index_type, last)});
  if (by_pointer) return build.element_pointer(base, index);
  if (whole->is(TypeKind::vector)) return build.emit(Op::element, whole->element, {base, index});
  return build.load(build.element_pointer(address_of(build, base), index));
}

}  // namespace

const Lowering lower_indexing{"indexing", op_set(Op::element, Op::element_pointer), applies, replace};

}  // namespace limn::passes
