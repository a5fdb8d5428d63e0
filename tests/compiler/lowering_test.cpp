#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>

#include "compiler/lowering.hpp"
#include "compiler/passes/uniform_layout.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using test::Lower;

TEST_F(Lower, SignedDivisionAvoidsZeroAndOverflow) {
  build.scalar(ScalarOp::remainder, {parameter(i32_type()), parameter(i32_type())});
  EXPECT_EQ(text(), R"(
  %0: i32 = parameter #0
  %1: i32 = parameter #1
  %2: i32 = remainder %0 %1
)");
  EXPECT_EQ(after(lower_division), R"(
  %0: i32 = parameter #0
  %1: i32 = parameter #1
  %2: i32 = 0
  %3: bool = equal %1 %2
  %4: i32 = -2147483648
  %5: bool = equal %0 %4
  %6: i32 = -1
  %7: bool = equal %1 %6
  %8: bool = bit_and %5 %7
  %9: bool = bit_or %3 %8
  %10: i32 = 1
  %11: i32 = select %1 %10 %9
  %12: i32 = divide %0 %11
  %13: i32 = multiply %11 %12
  %14: i32 = subtract %0 %13
)");
}

TEST_F(Lower, UnsignedDivisionAvoidsZero) {
  const ValueId x = parameter(vector_type(ScalarKind::u32, 2));
  build.scalar(ScalarOp::divide, {x, x});
  EXPECT_EQ(after(lower_division), R"(
  %0: vec2u = parameter #0
  %1: vec2u = (0, 0)
  %2: vec2<bool> = equal %0 %1
  %3: vec2u = (1, 1)
  %4: vec2u = select %0 %3 %2
  %5: vec2u = divide %0 %4
)");
}

TEST_F(Lower, FloatRemainderTruncates) {
  build.scalar(ScalarOp::remainder, {parameter(f32_type()), parameter(f32_type())});
  EXPECT_EQ(after(lower_division), R"(
  %0: f32 = parameter #0
  %1: f32 = parameter #1
  %2: f32 = divide %0 %1
  %3: f32 = trunc %2
  %4: f32 = multiply %1 %3
  %5: f32 = subtract %0 %4
)");
}

TEST_F(Lower, SafeConstantsNeedNoGuard) {
  build.scalar(ScalarOp::divide, {parameter(i32_type()), build.number(i32_type(), -2)});
  build.scalar(ScalarOp::remainder, {parameter(u32_type()), build.number(u32_type(), 7)});
  build.scalar(ScalarOp::shift_left, {parameter(i32_type()), build.number(u32_type(), 31)});
  build.scalar(ScalarOp::smoothstep, {build.number(f32_type(), 0), build.number(f32_type(), 1), parameter(f32_type())});
  for (const Lowering* each : {&lower_division, &lower_shifts, &lower_ranges}) expect_unchanged(*each);
}

TEST_F(Lower, MinusOneIsNoSafeDivisor) {
  build.scalar(ScalarOp::divide, {parameter(i32_type()), build.number(i32_type(), -1)});
  EXPECT_NE(after(lower_division).find("select"), std::string::npos);
}

TEST_F(Lower, ShiftsMaskTheirCount) {
  build.scalar(ScalarOp::shift_right, {parameter(i32_type()), parameter(u32_type())});
  EXPECT_EQ(after(lower_shifts), R"(
  %0: i32 = parameter #0
  %1: u32 = parameter #1
  %2: u32 = 31
  %3: u32 = bit_and %1 %2
  %4: i32 = shift_right %0 %3
)");
}

TEST_F(Lower, ClampIsMinOfMax) {
  build.scalar(ScalarOp::clamp, {parameter(i32_type()), parameter(i32_type()), parameter(i32_type())});
  EXPECT_EQ(after(lower_ranges), R"(
  %0: i32 = parameter #0
  %1: i32 = parameter #1
  %2: i32 = parameter #2
  %3: i32 = max %0 %1
  %4: i32 = min %3 %2
)");
}

TEST_F(Lower, SmoothstepMayFall) {
  build.scalar(ScalarOp::smoothstep, {build.number(f32_type(), 5), build.number(f32_type(), 4), parameter(f32_type())});
  EXPECT_EQ(after(lower_ranges), R"(
  %0: f32 = 5
  %1: f32 = 4
  %2: f32 = parameter #0
  %3: f32 = subtract %2 %0
  %4: f32 = subtract %1 %0
  %5: f32 = divide %3 %4
  %6: f32 = 0
  %7: f32 = 1
  %8: f32 = max %5 %6
  %9: f32 = min %8 %7
  %10: f32 = 3
  %11: f32 = 2
  %12: f32 = multiply %11 %9
  %13: f32 = subtract %10 %12
  %14: f32 = multiply %9 %9
  %15: f32 = multiply %14 %13
)");
}

TEST_F(Lower, FloatsSaturateOnTheirWayToIntegers) {
  build.emit(Op::convert, u32_type(), {parameter(f32_type())});
  EXPECT_EQ(after(lower_conversions), R"(
  %0: f32 = parameter #0
  %1: f32 = 0
  %2: f32 = 4294967000
  %3: f32 = max %0 %1
  %4: f32 = min %3 %2
  %5: u32 = 0
  %6: u32 = convert %4
  %7: u32 = bitcast %0
  %8: u32 = 2147483647
  %9: u32 = bit_and %7 %8
  %10: u32 = 2139095040
  %11: bool = less_equal %9 %10
  %12: u32 = select %5 %6 %11
)");
}

TEST_F(Lower, BoolsConvertByComparingAndSelecting) {
  build.emit(Op::convert, f32_type(), {build.emit(Op::convert, bool_type(), {parameter(u32_type())})});
  EXPECT_EQ(after(lower_conversions), R"(
  %0: u32 = parameter #0
  %1: u32 = 0
  %2: bool = not_equal %0 %1
  %3: f32 = 0
  %4: f32 = 1
  %5: f32 = select %3 %4 %2
)");
}

TEST_F(Lower, AnIntegerDotProductIsASum) {
  const ValueId x = parameter(vector_type(ScalarKind::i32, 2));
  build.emit(Op::native, i32_type(), {x, x}, static_cast<uint32_t>(Native::dot));
  EXPECT_EQ(after(lower_integer_dot), R"(
  %0: vec2i = parameter #0
  %1: vec2i = multiply %0 %0
  %2: i32 = part #0 %1
  %3: i32 = part #1 %1
  %4: i32 = add %2 %3
)");
}

TEST_F(Lower, IndicesAreClampedAndValuesSpilled) {
  const ValueId items = parameter(module.types.array(f32_type(), 3));
  build.emit(Op::element, f32_type(), {items, parameter(i32_type())});
  build.emit(Op::element, f32_type(), {items, build.number(i32_type(), 9)});
  EXPECT_EQ(after(lower_indexing), R"(
  %0: array<f32, 3> = parameter #0
  %1: i32 = parameter #1
  %2: i32 = 0
  %3: i32 = max %1 %2
  %4: i32 = 2
  %5: i32 = min %3 %4
  %6: ptr<function, array<f32, 3>> = variable %0
  %7: ptr<function, f32> = element_pointer %6 %5
  %8: f32 = load %7
  %9: i32 = 9
  %10: f32 = part #2 %0
)");
}

TEST_F(Lower, AConstantTableIsIndexedWithoutACopy) {
  build.emit(Op::element, f32_type(), {build.number(module.types.array(f32_type(), 2), 7), parameter(u32_type())});
  EXPECT_EQ(after(lower_indexing), R"(
  %0: array<f32, 2> = (7, 7)
  %1: u32 = parameter #0
  %2: u32 = 1
  %3: u32 = min %1 %2
  %4: ptr<private, array<f32, 2>> = constant_pointer
  %5: ptr<private, f32> = element_pointer %4 %3
  %6: f32 = load %5
)");
}

TEST_F(Lower, APointerToAPartIsCopiedInAndOut) {
  const ValueId whole = parameter(build.pointer_to(vector_type(ScalarKind::f32, 2)));
  const ValueId part = build.part_pointer(whole, 1);
  callee.parameters = {build.type_of(whole), build.type_of(part)};
  build.statement(Op::call, {whole, part});
  EXPECT_EQ(after(lower_pointer_arguments), R"(
  %0: ptr<function, vec2f> = parameter #0
  %1: ptr<function, f32> = part_pointer #1 %0
  %2: f32 = load %1
  %3: ptr<function, f32> = variable %2
  call #0 %0 %3
  %5: f32 = load %3
  store %1 %5
)");
}

uint32_t below(uint32_t limit) { return *rc::gen::resize(100, rc::gen::inRange(0U, limit)); }

TypeRef random_type(Types& types, uint32_t depth) {
  switch (below(depth == 0 ? 3 : 7)) {
    case 0: return vector_type(static_cast<ScalarKind>(below(4)), 1 + below(4));
    case 1: return matrix_type(ScalarKind::f32, 2 + below(3), 2 + below(3));
    case 2: return types.enumeration("Choice", std::array<std::string_view, 1>{"only"});
    case 3:
    case 4: {
      const TypeRef element = random_type(types, depth - 1);
      return types.array(element, 1 + below(6));
    }
    default: {
      std::vector<Member> members(1 + below(5));
      for (Member& each : members) each = {"member", random_type(types, depth - 1)};
      return types.structure("Record", members);
    }
  }
}

struct Extent {
  uint32_t alignment;
  uint32_t size;
};

/// Checks a wire type against WGSL's rules for uniforms, and lists the word at which each of its scalars lies.
Extent walk(TypeRef wire, uint32_t at, std::vector<uint32_t>& places) {
  if (wire->is_scalar_or_vector()) {
    RC_ASSERT(wire->scalar != ScalarKind::boolean);
    for (uint32_t i = 0; i < wire->count; ++i) places.push_back(at / 4 + i);
    return {wire->count == 3 ? 16 : 4 * wire->count, 4 * wire->count};
  }
  RC_ASSERT(wire->is_composite());
  RC_ASSERT(wire->stride % 16 == 0U);
  uint32_t end = 0;
  for (uint32_t i = 0; i < wire->count; ++i) {
    const uint32_t stride = wire->is(TypeKind::matrix) ? 16 : wire->stride;
    const uint32_t offset = wire->is(TypeKind::structure) ? wire->members[i].offset : i * stride;
    const Extent part = walk(wire->part(i), at + offset, places);
    RC_ASSERT(offset == align_up(end, wire->is(TypeKind::structure) ? part.alignment : 16));
    end = offset + part.size;
  }
  return {16, static_cast<uint32_t>(align_up(end, 16))};
}

TEST(UniformLayout, RandomTypesObeyTheRulesAndTheirPlansMoveEveryWord) {
  EXPECT_TRUE(rc::check([] {
    Types types;
    UniformLayout layout(types);
    const TypeRef type = random_type(types, 3);
    const Wire wire = layout.wire(type);
    const uint32_t offset = wire.offset_after(4 * below(8));
    std::vector<uint32_t> places;
    const Extent extent = walk(wire.type, offset, places);
    RC_ASSERT(wire.size == extent.size);
    RC_ASSERT(wire.alignment == extent.alignment);
    RC_ASSERT(places.size() == type->words);

    std::vector<PackStep> plan;
    UniformLayout::plan(plan, type, wire.type, 0, offset);
    std::vector<uint32_t> reached;
    for (const PackStep& step : plan) {
      RC_ASSERT(step.from == reached.size());
      RC_ASSERT((reached.empty() || reached.back() + 1 != step.to));
      for (uint32_t i = 0; i < step.words; ++i) reached.push_back(step.to + i);
    }
    RC_ASSERT(reached == places);
  }));
}

}  // namespace
}  // namespace limn::passes
