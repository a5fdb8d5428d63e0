#include "compiler/back/unrolling.hpp"

#include <optional>

namespace limn::back {
namespace {

using namespace ir;
using ir::Instruction;

constexpr int64_t most_turns = 16;
constexpr ValueId most_instructions = 200;

std::optional<int64_t> integer_at(const Module& module, const Function& function, ValueId value) {
  const Instruction& made = function.code[value];
  if (made.op != Op::constant || !is_integer(made.type->scalar)) return std::nullopt;
  return module.constants[made.immediate].integer();
}

/// It knows the shape that `Builder::count` gives a loop.
bool has_few_turns(const Module& module, const Function& function, ValueId loop) {
  const Instruction& index = function.code[loop + 1];
  const Instruction& test = function.code[loop + (function.code[loop + 2].op == Op::constant ? 3 : 2)];
  if (index.op != Op::load || test.op != Op::scalar || static_cast<ScalarOp>(test.immediate) != ScalarOp::less)
    return false;
  const Instruction& counter = function.code[function.operands_of(index)[0]];
  if (counter.op != Op::variable || function.operands_of(counter).empty()) return false;
  const std::optional<int64_t> first = integer_at(module, function, function.operands_of(counter)[0]);
  const std::optional<int64_t> end = integer_at(module, function, function.operands_of(test)[1]);
  return first && end && *end - *first <= most_turns;
}

}  // namespace

bool is_worth_unrolling(const Module& module, const Function& function, ValueId loop) {
  if (!has_few_turns(module, function, loop)) return false;
  bool indexes = false;
  for (ValueId id = loop + 1; id < loop + most_instructions; ++id) {
    const Instruction& each = function.code[id];
    if (each.op == Op::continuing || each.op == Op::loop_block) return indexes && each.op == Op::continuing;
    indexes |= each.op == Op::element_pointer && function.code[function.root_of(id)].op == Op::variable;
  }
  return false;
}

}  // namespace limn::back
