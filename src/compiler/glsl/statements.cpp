#include "compiler/glsl/statements.hpp"

#include <fmt/format.h>
#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

#include "compiler/glsl/operations.hpp"

namespace limn::glsl {
namespace {

bool is_local(const Instruction& made) {
  return made.op == spv::OpPhi || (made.op == spv::OpVariable && made.operands[0] == spv::StorageClassFunction);
}

/// Whether Limn checks a constant second operand, which GLSL lets be anything.
bool checks_second(spv::Op op) {
  return op == spv::OpUDiv || op == spv::OpSDiv || (op >= spv::OpUMod && op <= spv::OpSMod) ||
         (op >= spv::OpShiftRightLogical && op <= spv::OpShiftLeftLogical);
}

}  // namespace

std::string Statements::local_name(const Spirv& spirv, Id id) { return fmt::format("_{}_{}", id, spirv.name(id)); }

void Statements::open(std::string text) {
  add(std::move(text) + " {");
  open_.push_back(closed_.size());
  closed_.push_back(false);
}

void Statements::close() {
  closed_[open_.back()] = true;
  open_.pop_back();
}

void Statements::mention(Id id) {
  const Id root = lifter_.usage.root_of(id);
  if (!is_local(lifter_.spirv[root])) return;
  const auto [known, is_new] = locals_.try_emplace(root);
  known->second.at_top |= is_new || closed_[known->second.block];
}

void Statements::assign(Id variable, std::string_view value) {
  if (is_local(lifter_.spirv[variable]) && locals_.try_emplace(variable, Local{lines_.size(), open_.back()}).second)
    lifter_.define(variable, {local_name(lifter_.spirv, variable)});
  mention(variable);
  add(fmt::format("{} = {};", lifter_.text(variable), value));
}

void Statements::bind(const Instruction& instruction, std::string_view value) {
  add(fmt::format("let _{} = {};", instruction.id, value));
  lifter_.define(instruction.id, {fmt::format("_{}", instruction.id)});
}

void Statements::lift(const Instruction& instruction) {
  if (lifter_.usage.is_dropped(instruction)) return;
  const std::span<const Id> operands = instruction.operands;
  switch (instruction.op) {
    case spv::OpVariable:
      lifter_.define(instruction.id, {local_name(lifter_.spirv, instruction.id)});
      if (operands.size() > 1) assign(instruction.id, lifter_.text(operands[1]));
      return;
    case spv::OpPhi: return mention(instruction.id);
    case spv::OpUndef: return;
    case spv::OpLoad: return load(instruction);
    case spv::OpStore:
      assign(operands[0], lifter_.text(operands[1]));
      if (const auto local = locals_.find(operands[0]); local != locals_.end())
        local->second.holds_constant = lifter_.value(operands[1]).is_constant;
      return;
    case spv::OpAccessChain: return access(instruction);
    case spv::OpFunctionCall: return call(instruction);
    case spv::OpCompositeInsert: return insert(instruction);
    case spv::OpImage: return lifter_.define(instruction.id, lifter_.value(operands[0]));
    case spv::OpSampledImage:
      if (lifter_.types().textures() == Textures::limn) lifter_.refuse("separate samplers outside a named program");
      return lifter_.define(instruction.id, {lifter_.text(operands[0]), lifter_.text(operands[1])});
    case spv::OpArrayLength: {
      Value array = lifter_.value(operands[0]);
      Id type = lifter_.spirv.held_by(operands[0]).id;
      step_into(lifter_, array, type, operands[1], {});
      return bind(instruction, fmt::format("{}(arrayLength(&{}))", lifter_.types()[instruction.type], array.text));
    }
    default: return compute(instruction);
  }
}

void Statements::load(const Instruction& instruction) {
  const Id pointer = instruction.operands[0];
  const Spirv& spirv = lifter_.spirv;
  if (lifter_.usage.is_declaration(instruction)) return assign(pointer, lifter_.types()[instruction.type] + "()");
  mention(pointer);
  // A handle cannot be held, and an array in a block need not be: glslang takes it apart at once.
  const spv::Op kind = spirv[instruction.type].op;
  const Id root = lifter_.usage.root_of(pointer);
  const bool in_block = spirv.is_block(spirv.held_by(root).id) && lifter_.usage.variable(root).writes == 0;
  if (lifter_.types().holds_handles(instruction.type) ||
      (in_block && (kind == spv::OpTypeArray || kind == spv::OpTypeStruct)))
    return lifter_.define(instruction.id, lifter_.value(pointer));
  bind(instruction, lifter_.text(pointer));
}

void Statements::access(const Instruction& instruction) {
  const Spirv& spirv = lifter_.spirv;
  Value place = lifter_.value(instruction.operands[0]);
  Id type = spirv.held_by(instruction.operands[0]).id;
  for (const Id index : instruction.operands.subspan(1)) {
    const bool is_fixed =
        spirv[type].op == spv::OpTypeStruct || (!place.parts.empty() && spirv[index].op == spv::OpConstant);
    step_into(lifter_, place, type, is_fixed ? spirv.number(index) : 0, is_fixed ? "" : lifter_.text(index));
  }
  lifter_.define(instruction.id, std::move(place));
}

void Statements::call(const Instruction& instruction) {
  const Usage::Function& callee = lifter_.usage.function(instruction.operands[0]);
  std::string text = lifter_.text(callee.id) + '(';
  for (size_t i = 0; i + 1 < instruction.operands.size(); ++i) {
    mention(instruction.operands[i + 1]);
    const Value& argument = lifter_.value(instruction.operands[i + 1]);
    text += fmt::format("{}{}{}", i == 0 ? "" : ", ", callee.writes_back(i) ? "&" : "", argument.text);
    if (!argument.sampler.empty()) text += ", " + argument.sampler;
  }
  if (lifter_.spirv[instruction.type].op != spv::OpTypeVoid) return bind(instruction, text + ')');
  add(text + ");");
}

void Statements::insert(const Instruction& instruction) {
  Value part{fmt::format("_{}", instruction.id)};
  add(fmt::format("var {} = {};", part.text, lifter_.text(instruction.operands[1])));
  lifter_.define(instruction.id, part);
  Id type = instruction.type;
  for (const uint32_t index : instruction.operands.subspan(2)) step_into(lifter_, part, type, index, {});
  add(fmt::format("{} = {};", part.text, lifter_.text(instruction.operands[0])));
}

/// What is an error in one of Limn's constant expressions is a value in GLSL, so a `let` keeps it from being one.
void Statements::compute(const Instruction& instruction) {
  if (!is_arithmetic(instruction)) return bind(instruction, expression(lifter_, instruction));
  const std::span<const Id> operands = instruction.operands.subspan(instruction.op == spv::OpExtInst ? 2 : 0);
  const auto is_constant = [&](Id each) { return lifter_.value(each).is_constant; };
  const Id guarded = operands[checks_second(instruction.op) ? 1 : 0];
  const Value kept = lifter_.value(guarded);
  if (checks_second(instruction.op) ? kept.is_constant : std::ranges::all_of(operands, is_constant)) {
    lifter_.define(guarded, {fmt::format("_{}_operand", instruction.id)});
    add(fmt::format("let {} = {};", lifter_.text(guarded), kept.text));
  }
  bind(instruction, expression(lifter_, instruction));
  lifter_.define(guarded, kept);
  if (instruction.op != spv::OpExtInst || instruction.operands[1] != GLSLstd450Modf) return;
  assign(operands[1], lifter_.text(instruction.id) + ".whole");
  lifter_.define(instruction.id, {lifter_.text(instruction.id) + ".fract"});
}

void Statements::write(Text& text) {
  const Spirv& spirv = lifter_.spirv;
  for (const auto& [id, local] : locals_) {
    const bool is_phi = spirv[id].op == spv::OpPhi;
    if (local.at_top) {
      text.line("var {}: {};", lifter_.text(id), lifter_.types()[is_phi ? spirv[id].type : spirv.held_by(id).id]);
      continue;
    }
    const Usage::Variable& use = lifter_.usage.variable(id);
    lines_[local.line].text.insert(
        0, !is_phi && use.writes == 1 && (!use.indexed || local.holds_constant) ? "let " : "var ");
  }
  for (const Line& each : lines_) {
    text.origin = each.origin;
    text.line("{}", each.text);
  }
}

}  // namespace limn::glsl
