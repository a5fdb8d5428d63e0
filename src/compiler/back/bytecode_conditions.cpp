// The checker writes `a && b` as a variable that an `if` may overwrite. Where the result only decides another `if`,
// the variable is left out, and each operand jumps straight to where its value leads.

#include <utility>

#include "compiler/back/bytecode_writer.hpp"

namespace limn::back {

using ir::Op;
using ir::ValueId;

bool FunctionWriter::is_op_on(ValueId id, Op op, ValueId operand) const {
  if (id >= function_->code.size() || function_->code[id].op != op) return false;
  if (op == Op::scalar && function_->code[id].immediate != static_cast<uint32_t>(ScalarOp::logical_not)) return false;
  return !operands_of(id).empty() && operands_of(id)[0] == operand;
}

/// Matches `v = variable(left); if (left or !left) { ...; store(v, right) } load(v)`.
std::optional<FunctionWriter::ShortCircuit> FunctionWriter::short_circuit_at(ValueId variable) const {
  if (operands_of(variable).empty() || lifetimes_.use_count(variable) != 2) return std::nullopt;
  const ValueId left = operands_of(variable)[0];
  if (type_of(left) != ir::bool_type()) return std::nullopt;
  const ValueId opener = variable + (is_op_on(variable + 1, Op::scalar, left) ? 2 : 1);
  if (function_->code[opener].op != Op::if_block) return std::nullopt;
  const ValueId test = operands_of(opener)[0];
  const bool is_or = is_op_on(test, Op::scalar, left);
  const ValueId end = lifetimes_.end_of_only_arm(opener);
  const bool fits = (is_or ? lifetimes_.use_count(test) == 1 : test == left && opener == variable + 1) && end != 0 &&
                    is_op_on(end - 1, Op::store, variable) && is_op_on(end + 1, Op::load, variable);
  return fits ? std::optional(ShortCircuit{opener, end + 1, is_or}) : std::nullopt;
}

/// Whether the instructions right after the value do nothing with it but branch, and no others use it.
bool FunctionWriter::only_decides(ValueId value) const {
  while (true) {
    const ValueId next = value + 1;
    if (is_op_on(next, Op::variable, value)) {
      const std::optional<ShortCircuit> outer = short_circuit_at(next);
      if (!outer || lifetimes_.use_count(value) != 2) return false;
      value = outer->result;
    } else if (lifetimes_.use_count(value) != 1) {
      return false;
    } else if (is_op_on(next, Op::scalar, value)) {
      value = next;
    } else {
      return is_op_on(next, Op::if_block, value) || (ends_short_circuit(next) && operands_of(next)[1] == value);
    }
  }
}

bool FunctionWriter::ends_short_circuit(ValueId store) const {
  return !short_circuits_.empty() && short_circuits_.back().result == store + 2;
}

bool FunctionWriter::write_condition(const ir::Instruction& instruction, Operands operands) {
  switch (instruction.op) {
    case Op::variable: {
      const std::optional<ShortCircuit> found = short_circuit_at(now_);
      if (!found || !only_decides(found->result)) return false;
      short_circuits_.push_back(*found);
      return true;
    }
    case Op::scalar:
      if (operands[0] != decision_.value) return false;
      for (Jump& jump : std::span(jumps_).subspan(decision_.first_jump)) jump.sense = !jump.sense;
      decision_.value = now_;
      return true;
    case Op::if_block: {
      if (short_circuits_.empty() || short_circuits_.back().opener != now_) return false;
      ShortCircuit& circuit = short_circuits_.back();
      circuit.first_jump = decide(operands[0], false);
      for (Jump& jump : std::span(jumps_).subspan(circuit.first_jump)) jump.sense = circuit.is_or;
      return true;
    }
    case Op::store:
      if (!ends_short_circuit(now_)) return false;
      if (operands[1] != decision_.value) decide(operands[1], true);
      decision_ = {short_circuits_.back().result, short_circuits_.back().first_jump};
      short_circuits_.pop_back();
      now_ = decision_.value;
      return true;
    default: return false;
  }
}

/// Leaves jumps that are taken just when the condition is `sense`, from the returned index on.
size_t FunctionWriter::decide(ValueId condition, bool sense) {
  if (condition != decision_.value) {
    jumps_.push_back({assembler_.branch(register_of(condition), sense), sense});
    return jumps_.size() - 1;
  }
  const size_t first = std::exchange(decision_, {}).first_jump;
  if (std::exchange(jumps_.back().sense, sense) != sense) assembler_.reverse(jumps_.back().position);
  const Label onwards = assembler_.make_label();
  assembler_.bind(onwards);
  size_t kept = first;
  for (size_t i = first; i < jumps_.size(); ++i) {
    if (jumps_[i].sense == sense) {
      jumps_[kept++] = jumps_[i];
    } else {
      assembler_.aim(jumps_[i].position, onwards);
    }
  }
  jumps_.resize(kept);
  return first;
}

void FunctionWriter::jump_when(ValueId condition, bool sense, Label target) {
  const size_t first = decide(condition, sense);
  for (const Jump& jump : std::span(jumps_).subspan(first)) assembler_.aim(jump.position, target);
  jumps_.resize(first);
}

}  // namespace limn::back
