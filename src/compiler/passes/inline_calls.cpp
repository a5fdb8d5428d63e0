#include "compiler/passes/inline_calls.hpp"

#include <algorithm>
#include <array>
#include <utility>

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

/// Appends an instruction of `from`, whose earlier ones have become `values`.
ValueId copy(ir::Function& to, const ir::Function& from, ir::Instruction instruction, const ValueId* values) {
  const std::span<const ValueId> operands = from.operands_of(instruction);
  instruction.first_operand = static_cast<uint32_t>(to.operands.size());
  for (const ValueId operand : operands) to.operands.push_back(values[operand]);
  to.code.push_back(instruction);
  return static_cast<ValueId>(to.code.size() - 1);
}

/// Appends the body of `callee`, and returns its result. `arguments` index `outer`.
ValueId paste(ir::Function& to, const ir::Function& callee, std::span<const ValueId> arguments, const ValueId* outer,
              Span call, const SourceMap& sources) {
  const bool keeps_spans = !callee.code.empty() && sources.in_user_code(callee.code.back().span);
  std::array<ValueId, max_inlined_instructions> values;
  for (ValueId id = 0; id < callee.code.size(); ++id) {
    ir::Instruction instruction = callee.code[id];
    if (instruction.op == Op::return_from) {
      return instruction.operand_count > 0 ? values[callee.operands_of(instruction)[0]] : 0;
    }
    if (!keeps_spans) instruction.span = call;
    values[id] = instruction.op == Op::parameter ? outer[arguments[instruction.immediate]]
                                                 : copy(to, callee, instruction, values.data());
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
  ir::Function old;
  std::vector<ValueId> values;
  for (const ir::FunctionId id : callees_first(module, roots)) {
    ir::Function& function = module.functions[id];
    if (std::ranges::any_of(function.code, is_inlined)) {
      old.code = std::exchange(function.code, {});
      old.operands = std::exchange(function.operands, {});
      function.code.reserve(2 * old.code.size());
      function.operands.reserve(2 * old.operands.size());
      values.resize(std::max(values.size(), old.code.size()));
      for (ValueId at = 0; at < old.code.size(); ++at) {
        const ir::Instruction& each = old.code[at];
        values[at] = is_inlined(each) ? paste(function, module.functions[each.immediate], old.operands_of(each),
                                              values.data(), each.span, sources)
                                      : copy(function, old, each, values.data());
      }
    }
    small[id] = worth_inlining(function);
  }
}

}  // namespace limn::passes
