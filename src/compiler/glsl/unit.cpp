#include "compiler/glsl/unit.hpp"

#include <algorithm>

#include "compiler/glsl/lifter.hpp"

namespace limn::glsl {
namespace {

Variable describe(Lifter& lifter, const Instruction& made) {
  const Spirv& spirv = lifter.spirv;
  const Instruction* type = &spirv.held_by(made.id);
  Variable variable{
      .kind = Variable::Kind::uniform, .name = std::string(spirv.name(made.id)), .origin = lifter.output.text.origin};
  if (made.operands[0] == spv::StorageClassInput) {
    variable.kind = Variable::Kind::input;
  } else if (made.operands[0] == spv::StorageClassOutput) {
    variable.kind = Variable::Kind::output;
  } else if (made.operands[0] != spv::StorageClassUniformConstant) {
    lifter.refuse("blocks outside a named program; declare each uniform by itself, or open the program's .vert file");
  } else if (lifter.types().is_handle(type->id)) {
    variable.kind = Variable::Kind::sampler;
  }
  if (made.operands.size() > 1) variable.initial = lifter.text(made.operands[1]);
  variable.type = lifter.types()[type->id];
  if (type->op == spv::OpTypeArray) {
    variable.length = lifter.types().length(type->id);
    variable.type = lifter.types()[type->operands[0]];
  }
  return variable;
}

}  // namespace

std::optional<Lifted> lift(const Unit& unit, Context& context, Bind bind) {
  const std::optional<Spirv> spirv = compile(unit, Wanted::what_main_reaches, context);
  if (!spirv) return std::nullopt;
  Output output(unit.prefix);
  const auto outside = [&](Lifter& lifter, const Instruction& made) {
    const Variable variable = describe(lifter, made);
    return Value{lifter.failed() ? "?" : bind(variable)};
  };
  Lifter lifter(*spirv, output, Textures::limn, context, outside);
  lifter.row_step = unit.row_step;
  const auto turns_rows = [](const Instruction& each) {
    return each.op == spv::OpExecutionMode && each.operands[1] == spv::ExecutionModeOriginUpperLeft;
  };
  lifter.move_to({unit.pieces.back()});
  if (!spirv->is_for_vulkan() && std::ranges::any_of(spirv->instructions(), turns_rows))
    lifter.refuse("origin_upper_left outside a program's stage");
  Lifted result{.main = lifter.text(spirv->main())};
  for (const Usage::Function& each : lifter.usage.functions()) {
    lifter.lift(each);
    result.functions.push_back({std::string(spirv->name(each.id)), spirv->origin(each.line)});
  }
  if (lifter.failed()) return std::nullopt;
  result.text = std::move(output.text);
  return result;
}

}  // namespace limn::glsl
