#include "compiler/passes/inline_calls.hpp"

#include <algorithm>
#include <array>

#include "compiler/ir/builder.hpp"
#include "compiler/passes/call_order.hpp"

namespace limn::passes {
namespace {

using ir::Op;
using ir::ValueId;

/// Beside a larger body, a call costs little. This also bounds how much a program can grow.
constexpr size_t max_inlined_instructions = 64;
constexpr size_t max_inlined_operands = 256;
/// A larger value would stay in the caller's frame, through all of its other calls.
constexpr uint32_t max_inlined_words = 64;

bool worth_inlining(const ir::Function& function) {
  if (function.code.size() > max_inlined_instructions || function.operands.size() > max_inlined_operands) return false;
  const bool ends_in_return = !function.code.empty() && function.code.back().op == Op::return_from;
  if (!ends_in_return && function.result != ir::none_type()) return false;
  const std::span body = std::span(function.code).first(function.code.size() - (ends_in_return ? 1 : 0));
  return std::ranges::none_of(body, [](const ir::Instruction& instruction) {
    const ir::TypeRef held = instruction.op == Op::variable ? instruction.type->element : instruction.type;
    const bool takes_room = instruction.op == Op::variable || instruction.op == Op::construct;
    return instruction.op == Op::return_from || (takes_room && held->words > max_inlined_words);
  });
}

/// Appends the body of `callee`, and returns its result.
ValueId paste(ir::Builder& build, const ir::Function& callee, ir::Builder::Operands arguments,
              const SourceMap& sources) {
  const Span call = build.span;
  const bool keeps_spans = !callee.code.empty() && sources.in_user_code(callee.code.back().span);
  std::array<ValueId, max_inlined_instructions> values;
  std::array<ValueId, max_inlined_operands> operands;
  for (ValueId id = 0; id < callee.code.size(); ++id) {
    const ir::Instruction& instruction = callee.code[id];
    const auto end = std::ranges::transform(callee.operands_of(instruction), operands.begin(), [&](ValueId operand) {
                       return values[operand];
                     }).out;
    if (instruction.op == Op::return_from) return instruction.operand_count > 0 ? operands[0] : 0;
    build.span = keeps_spans ? instruction.span : call;
    values[id] = instruction.op == Op::parameter
                     ? arguments[instruction.immediate]
                     : build.emit(instruction.op, instruction.type, ir::Builder::Operands(operands.begin(), end),
                                  instruction.immediate);
  }
  return 0;
}

}  // namespace

void inline_calls(ir::Module& module, std::span<const ir::FunctionId> roots, const SourceMap& sources) {
  // A function is marked only once it is finished, so recursion is never unrolled without end.
  std::vector<uint8_t> small(module.functions.size());
  const auto is_inlined = [&](const ir::Instruction& instruction) {
    return instruction.op == Op::call && small[instruction.immediate] != 0;
  };
  const auto replace = [&](ir::Builder& build, const ir::Instruction& instruction,
                           ir::Builder::Operands operands) -> std::optional<ValueId> {
    if (!is_inlined(instruction)) return std::nullopt;
    return paste(build, module.functions[instruction.immediate], operands, sources);
  };
  for (const ir::FunctionId id : callees_first(module, roots)) {
    ir::Function& function = module.functions[id];
    if (std::ranges::any_of(function.code, is_inlined)) ir::rewrite(module, function, replace);
    small[id] = worth_inlining(function);
  }
}

}  // namespace limn::passes
