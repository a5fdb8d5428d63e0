// For targets other than WGSL: spells out `textureSampleBaseClampToEdge`, and keeps the level of a load or of a query
// among those that the texture has.

#include "compiler/ir/images.hpp"
#include "compiler/passes/lower.hpp"

namespace limn::passes {
namespace {

using namespace ir;

Native native_of(const Use& use) { return static_cast<Native>(use.instruction.immediate); }

std::optional<uint32_t> unsafe_level(const Use& use) {
  if (native_of(use) != Native::texture_load && native_of(use) != Native::texture_dimensions) return std::nullopt;
  const std::optional<uint32_t> level =
      signature_of(native_of(use), use.operand(0).type).find(Role::level, use.operands.size());
  return level && use.is_safe_constant(*level, [](int64_t value) { return value == 0; }) ? std::nullopt : level;
}

bool applies(const Use& use) { return native_of(use) == Native::texture_sample_base || unsafe_level(use); }

ValueId replace(Builder& build, const Use& use) {
  std::vector<ValueId> operands(use.operands.begin(), use.operands.end());
  if (const std::optional<uint32_t> level = unsafe_level(use)) {
    const ValueId levels = build.native(Native::texture_num_levels, u32_type(), {operands[0]});
    const ValueId last = build.scalar(ScalarOp::subtract, {levels, build.number(u32_type(), 1)});
    operands[*level] = build.scalar(ScalarOp::min, {build.convert(operands[*level], ScalarKind::u32), last});
    return build.native(native_of(use), use.instruction.type, operands);
  }
  const TypeRef uv = vector_type(ScalarKind::f32, 2);
  const ValueId size = build.native(Native::texture_dimensions, vector_type(ScalarKind::u32, 2), {operands[0]});
  const ValueId margin = build.scalar(ScalarOp::divide, {build.number(uv, 0.5), build.convert(size, ScalarKind::f32)});
  operands[2] = emit_clamp(build, operands[2], margin, build.scalar(ScalarOp::subtract, {build.number(uv, 1), margin}));
  operands.push_back(build.number(f32_type(), 0));
  return build.native(Native::texture_sample_level, use.instruction.type, operands);
}

}  // namespace

const Lowering lower_images{"images", op_set(Op::native), applies, replace};

}  // namespace limn::passes
