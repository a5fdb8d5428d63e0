// WGSL and GLSL have more built in than SPIR-V does, and read better for using it. So these narrow other lowerings.

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;

template <const Lowering* Wide>
ValueId replace_as(Builder& build, const Use& use) {
  return Wide->replace(build, use);
}

bool may_be_unordered(const Use& use) {
  if (use.scalar_op() != ScalarOp::clamp) return lower_ranges.applies(use);
  const bool floats = is_float(use.instruction.type->scalar);
  const auto ordered = [&](Scalar low, Scalar high) {
    return floats ? low.real <= high.real : low.integer <= high.integer;
  };
  return use.constant(1).empty() || !std::ranges::equal(use.constant(1), use.constant(2), ordered);
}

bool samples_base(const Use& use) {
  return static_cast<Native>(use.instruction.immediate) == Native::texture_sample_base;
}

bool has_constant_index(const Use& use) {
  const bool unsized = use.instruction.op == Op::element_pointer && use.operand(0).type->element->unsized;
  return !use.constant(1).empty() && (!unsized || use.constant(1)[0].integer < 0);
}

/// GLSL would copy the column back, which is a store that `lower_components` must see.
bool passes_column(const Use& use) {
  return std::ranges::any_of(use.operands,
                             [&](ValueId each) { return points_into_matrix(use.function, use.function.code[each]); });
}

}  // namespace

const Lowering lower_unordered_ranges{"unordered ranges", op_set(ScalarOp::clamp, ScalarOp::smoothstep),
                                      may_be_unordered, replace_as<&lower_ranges>};
const Lowering lower_base_samples{"base samples", op_set(Op::native), samples_base, replace_as<&lower_images>};
const Lowering lower_constant_indices{"constant indices", op_set(Op::element, Op::element_pointer), has_constant_index,
                                      replace_as<&lower_indexing>};
const Lowering lower_column_arguments{"column arguments", op_set(Op::call), passes_column,
                                      replace_as<&lower_pointer_arguments>};

}  // namespace limn::passes
