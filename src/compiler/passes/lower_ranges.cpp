// Spells out `clamp` and `smoothstep`, which a GPU leaves undefined when the low end is above the high one.

#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

bool has_rising_edges(const Use& use) {
  const std::span<const Scalar> low = use.constant(0);
  return !low.empty() && std::ranges::equal(low, use.constant(1), [](Scalar a, Scalar b) { return a.real < b.real; });
}

bool applies(const Use& use) { return use.scalar_op() == ScalarOp::clamp || !has_rising_edges(use); }

ValueId replace(Builder& build, const Use& use) {
  using enum ScalarOp;
  const Builder::Operands in = use.operands;
  if (use.scalar_op() == clamp) return emit_clamp(build, in[0], in[1], in[2]);

  const auto number = [&](double value) { return build.number(use.instruction.type, value); };
  const ValueId along =
      build.scalar(divide, {build.scalar(subtract, {in[2], in[0]}), build.scalar(subtract, {in[1], in[0]})});
  const ValueId zero = number(0);
  const ValueId t = emit_clamp(build, along, zero, number(1));
  const ValueId ease = build.scalar(subtract, {number(3), build.scalar(multiply, {number(2), t})});
  return build.scalar(multiply, {build.scalar(multiply, {t, t}), ease});
}

}  // namespace

const Lowering lower_ranges{"ranges", op_set(ScalarOp::clamp, ScalarOp::smoothstep), applies, replace};

}  // namespace limn::passes
