#include "compiler/lowering.hpp"
#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;

class TextPass : public test::Lower {
 protected:
  std::string checked() {
    EXPECT_EQ(validate(function, [&](FunctionId) -> const Function& { return callee; }), std::nullopt);
    return text();
  }

  /// Runs the pass on a function that `read` has filled, and gives the variable's type after it.
  template <class Read>
  std::string flatten(TypeRef type, UniformRules rules, Read read) {
    Shader shader{.variables = {{"block", type, AddressSpace::uniform, BindingAccess::read}}};
    function = {};
    read(build.global(shader.variables[0], 0));
    shader.functions.push_back(function);
    flatten_uniforms(module, shader, rules);
    function = shader.functions[0];
    return to_string(shader.variables[0].type);
  }

  bool is_flattened(std::initializer_list<Member> members, UniformRules rules) {
    return flatten(module.types.structure("S", members), rules, [](ValueId) {}) != "S";
  }

  const TypeRef vec2f = vector_type(ScalarKind::f32, 2);
};

TEST_F(TextPass, AClampBetweenOrderedConstantsStays) {
  build.scalar(ScalarOp::clamp, {parameter(f32_type()), build.number(f32_type(), 0), build.number(f32_type(), 1)});
  expect_unchanged(lower_unordered_ranges);
}

TEST_F(TextPass, AnyOtherClampIsSpelledOut) {
  build.scalar(ScalarOp::clamp, {parameter(i32_type()), build.number(i32_type(), 2), build.number(i32_type(), -1)});
  EXPECT_EQ(after(lower_unordered_ranges), R"(
  %0: i32 = parameter #0
  %1: i32 = 2
  %2: i32 = -1
  %3: i32 = max %0 %1
  %4: i32 = min %3 %2
)");
}

TEST_F(TextPass, NestedBoundsThatMayCrossAreNegated) {
  const ValueId x = parameter(f32_type());
  const ValueId raised = build.scalar(ScalarOp::max, {x, build.number(f32_type(), 0)});
  build.scalar(ScalarOp::min, {raised, build.number(f32_type(), 0.5)});
  build.scalar(ScalarOp::min, {x, build.number(f32_type(), -2.5)});
  expect_unchanged(lower_nested_bounds);

  build.scalar(ScalarOp::max, {x, build.scalar(ScalarOp::min, {raised, 5})});
  EXPECT_EQ(after(lower_nested_bounds), R"(
  %0: f32 = parameter #0
  %1: f32 = 0
  %2: f32 = max %0 %1
  %3: f32 = 0.5
  %4: f32 = min %2 %3
  %5: f32 = -2.5
  %6: f32 = min %0 %5
  %7: f32 = negate %2
  %8: f32 = negate %5
  %9: f32 = max %7 %8
  %10: f32 = negate %9
  %11: f32 = negate %0
  %12: f32 = negate %10
  %13: f32 = min %11 %12
  %14: f32 = negate %13
)");
}

TEST_F(TextPass, AVaryingComponentIsChosenBySelects) {
  const ValueId index = parameter(i32_type());
  const ValueId component = build.element_pointer(parameter(build.pointer_to(vec2f)), index);
  build.store(component, build.load(component));
  EXPECT_EQ(after(lower_components), R"(
  %0: i32 = parameter #0
  %1: ptr<function, vec2f> = parameter #1
  %2: ptr<function, f32> = element_pointer %1 %0
  %3: vec2f = load %1
  %4: f32 = part #0 %3
  %5: f32 = part #1 %3
  %6: i32 = 1
  %7: bool = equal %0 %6
  %8: f32 = select %4 %5 %7
  %9: vec2f = load %1
  %10: f32 = part #0 %9
  %11: i32 = 0
  %12: bool = equal %0 %11
  %13: f32 = select %10 %8 %12
  %14: f32 = part #1 %9
  %15: i32 = 1
  %16: bool = equal %0 %15
  %17: f32 = select %14 %8 %16
  %18: vec2f = construct %13 %17
  store %1 %18
)");
}

TEST_F(TextPass, AVectorIsStoredWholeIfItsPlaceVaries) {
  const ValueId index = parameter(i32_type());
  const ValueId vectors = parameter(build.pointer_to(module.types.array(vec2f, 2)));
  const ValueId value = parameter(f32_type());
  build.store(build.part_pointer(build.part_pointer(vectors, 1), 0), value);
  build.store(build.part_pointer(build.element_pointer(vectors, index), 0), value);
  EXPECT_EQ(after(lower_components), R"(
  %0: i32 = parameter #0
  %1: ptr<function, array<vec2f, 2>> = parameter #1
  %2: f32 = parameter #2
  %3: ptr<function, vec2f> = part_pointer #1 %1
  %4: ptr<function, f32> = part_pointer #0 %3
  store %4 %2
  %6: ptr<function, vec2f> = element_pointer %1 %0
  %7: ptr<function, f32> = part_pointer #0 %6
  %8: vec2f = load %6
  %9: f32 = part #1 %8
  %10: vec2f = construct %2 %9
  store %6 %10
)");
}

TEST_F(TextPass, AMatrixIsStoredWhole) {
  const ValueId matrix = parameter(build.pointer_to(matrix_type(ScalarKind::f32, 2, 2)));
  const ValueId column = build.element_pointer(matrix, parameter(i32_type()));
  const ValueId component = build.part_pointer(column, 1);
  build.store(component, parameter(f32_type()));
  EXPECT_EQ(after(lower_components), R"(
  %0: ptr<function, mat2x2f> = parameter #0
  %1: i32 = parameter #1
  %2: ptr<function, vec2f> = element_pointer %0 %1
  %3: ptr<function, f32> = part_pointer #1 %2
  %4: f32 = parameter #2
  %5: vec2f = load %2
  %6: f32 = part #0 %5
  %7: vec2f = construct %6 %4
  %8: mat2x2f = load %0
  %9: vec2f = part #0 %8
  %10: i32 = 0
  %11: bool = equal %1 %10
  %12: vec2<bool> = construct %11 %11
  %13: vec2f = select %9 %7 %12
  %14: vec2f = part #1 %8
  %15: i32 = 1
  %16: bool = equal %1 %15
  %17: vec2<bool> = construct %16 %16
  %18: vec2f = select %14 %7 %17
  %19: mat2x2f = construct %13 %18
  store %0 %19
)");
}

TEST_F(TextPass, AColumnIsPassedThroughACopy) {
  callee.parameters = {build.pointer_to(vec2f)};
  const ValueId vectors = parameter(build.pointer_to(module.types.array(vec2f, 2)));
  build.statement(Op::call, {build.part_pointer(vectors, 1)});
  expect_unchanged(lower_column_arguments);

  const ValueId matrix = parameter(build.pointer_to(matrix_type(ScalarKind::f32, 2, 2)));
  build.statement(Op::call, {build.part_pointer(matrix, 1)});
  EXPECT_EQ(after(lower_column_arguments), R"(
  %0: ptr<function, array<vec2f, 2>> = parameter #0
  %1: ptr<function, vec2f> = part_pointer #1 %0
  call #0 %1
  %3: ptr<function, mat2x2f> = parameter #1
  %4: ptr<function, vec2f> = part_pointer #1 %3
  %5: vec2f = load %4
  %6: ptr<function, vec2f> = variable %5
  call #0 %6
  %8: vec2f = load %6
  store %4 %8
)");
}

TEST_F(TextPass, OnlyConstantIndicesAreKeptInRange) {
  build.emit(Op::element, f32_type(), {parameter(vec2f), parameter(i32_type())});
  build.emit(Op::element, f32_type(), {0, build.number(i32_type(), 7)});
  EXPECT_EQ(after(lower_constant_indices), R"(
  %0: vec2f = parameter #0
  %1: i32 = parameter #1
  %2: f32 = element %0 %1
  %3: i32 = 7
  %4: f32 = part #1 %0
)");
}

TEST_F(TextPass, AnExchangeResultIsCopied) {
  const ValueId atomic = build.global({.type = atomic_type(ScalarKind::u32), .space = AddressSpace::workgroup}, 0);
  const ValueId value = parameter(u32_type());
  build.native(Native::atomic_compare_exchange, module.types.result(ResultStruct::exchange, u32_type()),
               {atomic, value, value});
  EXPECT_EQ(after(lower_exchange_results), R"(
  %0: ptr<workgroup, atomic<u32>> = global #0
  %1: u32 = parameter #0
  %2: __atomic_compare_exchange_result = atomic_compare_exchange %0 %1 %1
  %3: u32 = part #0 %2
  %4: bool = part #1 %2
  %5: __atomic_compare_exchange_result = construct %3 %4
)");
}

TEST_F(TextPass, AShortCircuitIsMergedUnlessItSkipsACall) {
  const ValueId left = parameter(bool_type());
  const auto either = [&](FunctionRef<ValueId()> right) {
    const ValueId result = build.variable(left);
    build.statement(Op::if_block, {build.scalar(ScalarOp::logical_not, {left})});
    build.statement(Op::store, {result, right()});
    build.statement(Op::end);
    return build.load(result);
  };
  callee.result = bool_type();
  either([&] { return either([&] { return build.number(bool_type(), 1); }); });
  either([&] { return build.emit(Op::call, bool_type()); });
  merge_short_circuits(module, function);
  EXPECT_EQ(checked(), R"(
  %0: bool = parameter #0
  %1: bool = logical_not %0
  %2: bool = logical_not %0
  %3: bool = 1
  %4: bool = bit_or %0 %3
  %5: bool = bit_or %0 %4
  %6: ptr<function, bool> = variable %0
  %7: bool = logical_not %0
  if_block %7
    %9: bool = call #0
    store %6 %9
  end
  %12: bool = load %6
)");
}

TEST_F(TextPass, AContinueLeavesEachSwitchByAFlag) {
  const ValueId selector = parameter(i32_type());
  build.statement(Op::loop_block);
  for (int i = 0; i < 2; ++i) {
    build.statement(Op::switch_block, {selector});
    build.statement(Op::case_block, {}, 1);
  }
  for (const Op op : {Op::continue_loop, Op::end, Op::end, Op::continuing, Op::end}) build.statement(op);
  lower_switch_continues(module, function);
  EXPECT_EQ(checked(), R"(
  %0: i32 = parameter #0
  loop_block
    %2: ptr<function, bool> = variable
    switch_block %0
    case_block #1
      %5: ptr<function, bool> = variable
      switch_block %0
      case_block #1
        %8: bool = 1
        store %5 %8
        break_out
      end
      %12: bool = load %5
      if_block %12
        %14: bool = 1
        store %2 %14
        break_out
      end
    end
    %19: bool = load %2
    if_block %19
      continue_loop
    end
  continuing
  end
)");
}

TEST_F(TextPass, ConstantsThatWgslMightRejectGoThroughVariables) {
  const ValueId x = parameter(i32_type());
  const ValueId big = build.number(i32_type(), 1 << 30);
  build.scalar(ScalarOp::divide, {x, big});
  build.scalar(ScalarOp::multiply, {big, big});
  build.scalar(ScalarOp::divide, {x, build.emit(Op::zero, i32_type())});
  hide_constants(module, function);
  EXPECT_EQ(checked(), R"(
  %0: i32 = parameter #0
  %1: i32 = 1073741824
  %2: i32 = divide %0 %1
  %3: ptr<function, i32> = variable %1
  %4: i32 = load %3
  %5: i32 = multiply %4 %1
  %6: i32 = zero
  %7: ptr<function, i32> = variable %6
  %8: i32 = load %7
  %9: i32 = divide %0 %8
)");
}

TEST_F(TextPass, ABlockIsFlattenedOnlyIfTheRulesCannotLayItOut) {
  using enum UniformRules;
  const Member number{"number", f32_type()};
  const Member inner{"inner", module.types.structure("Inner", std::array{number})};
  const auto flattened_by = [&](std::initializer_list<Member> members) {
    return std::string(is_flattened(members, wgsl) ? "wgsl " : "") + (is_flattened(members, std140) ? "std140" : "");
  };
  EXPECT_EQ(flattened_by({{"v", vector_type(ScalarKind::f32, 3)}, number, inner}), "");
  EXPECT_EQ(flattened_by({{"padded", module.types.array(f32_type(), 3, 16)}}), "");
  EXPECT_EQ(flattened_by({{"m", matrix_type(ScalarKind::f32, 2, 2)}}), "std140");
  EXPECT_EQ(flattened_by({{"wide", f32_type(), 0, 12}, number}), "std140");
  EXPECT_EQ(flattened_by({{"tight", module.types.array(f32_type(), 4)}}), "wgsl std140");
  EXPECT_EQ(flattened_by({number, inner}), "wgsl std140");
  EXPECT_EQ(flattened_by({inner, number}), "wgsl std140");
}

TEST_F(TextPass, AFlattenedBlockIsReadByItsBytes) {
  const auto read = [&](ValueId block) {
    build.load(build.part_pointer(build.part_pointer(block, 2), 1));
    build.load(build.part_pointer(build.element_pointer(block, parameter(u32_type())), 0));
  };
  EXPECT_EQ(flatten(module.types.array(vec2f, 3), UniformRules::std140, read), "array<vec4u, 2>");
  EXPECT_EQ(checked(), R"(
  %0: ptr<uniform, array<vec4u, 2>> = global #0
  %1: ptr<uniform, vec4u> = part_pointer #1 %0
  %2: vec4u = load %1
  %3: u32 = part #1 %2
  %4: f32 = bitcast %3
  %5: u32 = parameter #0
  %6: u32 = 8
  %7: u32 = multiply %5 %6
  %8: u32 = 16
  %9: u32 = divide %7 %8
  %10: ptr<uniform, vec4u> = element_pointer %0 %9
  %11: vec4u = load %10
  %12: u32 = 4
  %13: u32 = divide %7 %12
  %14: u32 = 4
  %15: u32 = remainder %13 %14
  %16: u32 = element %11 %15
  %17: f32 = bitcast %16
)");
}

}  // namespace
}  // namespace limn::passes
