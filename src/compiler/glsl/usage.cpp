#include "compiler/glsl/usage.hpp"

#include <spirv/unified1/GLSL.std.450.h>

#include <algorithm>

namespace limn::glsl {

bool is_plain_constant(const Spirv& spirv, Id id) {
  const Instruction& made = spirv[id];
  if (made.op == spv::OpConstantComposite)
    return std::ranges::all_of(made.operands, [&](Id part) { return is_plain_constant(spirv, part); });
  if (made.op != spv::OpConstant || spirv[made.type].op != spv::OpTypeFloat)
    return made.op >= spv::OpConstantTrue && made.op <= spv::OpConstantNull;
  const uint32_t exponent = made.operands.size() == 1 ? 0x7F800000 : 0x7FF00000;
  return (made.operands.back() & exponent) != exponent;
}

Usage::Usage(const Spirv& spirv) : spirv_(spirv), facts_(spirv.bound()), dropped_(spirv.instructions().size()) {
  read_marks();
  // glslang gives globals their values at the start of `main`, which is its first function.
  bool at_start = true;
  for (const Function& function : functions_) {
    for (const Instruction& each : function.code) {
      at_start &= each.op != spv::OpFunctionCall && (each.op < spv::OpLoopMerge || each.op == spv::OpLabel);
      if (!is_dropped(each)) count(each, at_start && function.id == spirv.main());
    }
  }
}

void Usage::read_marks() {
  for (const Instruction& each : spirv_.instructions()) {
    if (each.op == spv::OpFunction) {
      facts_[each.id].function = static_cast<uint32_t>(functions_.size());
      functions_.push_back({each.id, {&each + 1, 0}});
    } else if (each.op == spv::OpFunctionEnd) {
      functions_.back().code = {functions_.back().code.data(), &each};
    } else if (each.op == spv::OpVariable && each.operands.size() > 1 && is_plain_constant(spirv_, each.operands[1])) {
      facts_[each.id].variable.first_value = each.operands[1];
    } else if (each.op == spv::OpStore) {
      const std::string_view name = spirv_.name(each.operands[0]);
      if (name.starts_with(unset_mark)) facts_[each.operands[1]].declares = true;
      if (name.starts_with(parameters_mark)) {
        functions_.back().modes = name.substr(parameters_mark.size());
        functions_.back().line = each.line;
      }
      dropped_[index_of(each)] = name.starts_with(unset_mark) || name.starts_with(parameters_mark);
    }
  }
}

Id Usage::root_of(Id pointer) const {
  while (spirv_[pointer].op == spv::OpAccessChain) pointer = spirv_[pointer].operands[0];
  return pointer;
}

void Usage::note(Id pointer, bool writes) {
  Variable& variable = facts_[root_of(pointer)].variable;
  variable.used = true;
  variable.writes += writes ? 1 : 0;
}

void Usage::count(const Instruction& instruction, bool may_set_first_value) {
  const std::span<const Id> operands = instruction.operands;
  switch (instruction.op) {
    case spv::OpLoad: return note(operands[0], is_declaration(instruction));
    case spv::OpArrayLength: return note(operands[0], false);
    case spv::OpAccessChain: facts_[root_of(operands[0])].variable.indexed = true; return;
    case spv::OpStore: {
      const Instruction& target = spirv_[operands[0]];
      Variable& variable = facts_[target.id].variable;
      if (!may_set_first_value || target.op != spv::OpVariable || target.operands[0] != spv::StorageClassPrivate ||
          variable.used || !is_plain_constant(spirv_, operands[1])) {
        return note(target.id, true);
      }
      variable.first_value = operands[1];
      dropped_[index_of(instruction)] = true;
      return;
    }
    case spv::OpFunctionCall:
      for (size_t i = 1; i < operands.size(); ++i) note(operands[i], function(operands[0]).writes_back(i - 1));
      return;
    case spv::OpExtInst:
      if (operands[1] == GLSLstd450Modf) note(operands[3], true);
      return;
    default: return;
  }
}

}  // namespace limn::glsl
