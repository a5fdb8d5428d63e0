#include "compiler/back/bytecode_writer.hpp"

#include "base/check.hpp"

namespace limn::back {

using ir::Op;
using ir::ValueId;

FunctionWriter::FunctionWriter(const ir::Module& module, Bytecode& bytecode, Linker& linker)
    : module_(module), bytecode_(bytecode), linker_(linker), assembler_(bytecode), frame_(assembler_) {
  lanes_.reserve(512);
  moves_.reserve(64);
}

FunctionCode FunctionWriter::write(const ir::Function& function) {
  function_ = &function;
  lifetimes_.analyze(function);
  values_.resize(std::max(values_.size(), function.code.size()));
  lanes_.clear();
  parameters_.clear();

  frame_.reset(function.result->words, 0);
  for (const ir::TypeRef type : function.parameters) parameters_.push_back(frame_.allocate(type->words));
  const FunctionCode code{.name = std::string(function.name),
                          .entry = assembler_.position(),
                          .result_words = function.result->words,
                          .parameter_words = frame_.top() - function.result->words};
  frame_.reset(frame_.top(), lifetimes_.constant_words());

  const Span start = function.code.empty() ? Span() : function.code.front().span;
  assembler_.span = start;
  assembler_.act({.op = Opcode::enter});
  for (now_ = 0; now_ < function.code.size(); ++now_) {
    if (!lifetimes_.is_needed(now_)) continue;
    const ir::Instruction& instruction = function.code[now_];
    assembler_.translate(now_, std::max(now_, lifetimes_.last_use(now_)), instruction.span);
    write_instruction(instruction, function.operands_of(instruction));
  }
  assembler_.leave();
  assembler_.finish(code.entry);
  LIMN_CHECK(frame_.constants().size() <= lifetimes_.constant_words());
  bytecode_.code[code.entry] = {.op = Opcode::enter,
                                .a = frame_.first_constant(),
                                .b = linker_.table(frame_.constants(), start),
                                .c = static_cast<uint32_t>(frame_.constants().size()),
                                .d = frame_.size() + constants_per_step - 1};
  return code;
}

void FunctionWriter::write_instruction(const ir::Instruction& instruction, Operands operands) {
  if ((instruction.op == Op::variable || !short_circuits_.empty() || !jumps_.empty()) &&
      write_condition(instruction, operands)) {
    return;
  }
  switch (instruction.op) {
    case Op::call: return write_call(instruction, operands);
    case Op::site: return write_site(instruction.immediate, operands);
    case Op::if_block: return open_if(operands[0]);
    case Op::switch_block: return open_switch(operands[0]);
    case Op::loop_block: return assembler_.bind(open(Op::loop_block).top);
    case Op::continuing: return assembler_.bind(blocks_.back().next);
    case Op::else_block:
    case Op::case_block: return divide_block();
    case Op::end: return close_block(operands);
    case Op::break_out:
    case Op::continue_loop: return assembler_.jump(target_of(instruction.op));
    case Op::return_from: lay_out(0, operands); return assembler_.leave();
    default: return write_value(instruction, operands);
  }
}

void FunctionWriter::write_call(const ir::Instruction& call, Operands arguments) {
  const uint32_t result_words = call.type->words;
  const Register result = frame_.allocate(result_words);
  const Register first = frame_.top();
  for (const ValueId argument : arguments) frame_.allocate(type_of(argument)->words);
  const Register top = frame_.top();
  lay_out(first, arguments);
  if (const std::optional<Primitive> primitive = module_.functions[call.immediate].primitive) {
    assembler_.act(
        {.op = Opcode::primitive, .a = result, .b = static_cast<uint32_t>(*primitive), .c = first, .d = top});
  } else {
    assembler_.act({.op = Opcode::call, .a = result, .b = linker_.function(call.immediate)});
  }
  frame_.release(lifetimes_.is_used(now_) ? first : result);
  define_contents(Location::of_register(result));
}

void FunctionWriter::write_site(uint32_t blueprint, Operands arguments) {
  const Register first = frame_.top();
  SiteCall call{blueprint};
  call.registers.reserve(4 * arguments.size());
  for (const ValueId argument : arguments) {
    const uint32_t words = type_of(argument)->words;
    if (words <= max_lanes) {
      for (const Register lane : lanes_of(argument)) call.registers.push_back(lane);
    } else {
      const Register row = row_of(argument, no_register);
      for (uint32_t word = 0; word < words; ++word) call.registers.push_back(row + word);
    }
  }
  assembler_.act({.op = Opcode::site, .b = static_cast<uint32_t>(bytecode_.site_calls.size()), .d = frame_.top()});
  bytecode_.site_calls.push_back(std::move(call));
  frame_.release(first);
}

FunctionWriter::Block& FunctionWriter::open(Op opener) {
  blocks_.push_back({.opener = opener,
                     .first_register = frame_.top(),
                     .exit = assembler_.make_label(),
                     .top = assembler_.make_label()});
  blocks_.back().next = assembler_.make_label();
  return blocks_.back();
}

Label FunctionWriter::target_of(Op jump) const {
  for (size_t depth = blocks_.size(); depth-- > 0;) {
    const auto& block = blocks_[depth];
    if (block.opener == Op::loop_block) return jump == Op::break_out ? block.exit : block.next;
    if (block.opener == Op::switch_block && jump == Op::break_out) return block.exit;
  }
  LIMN_UNREACHABLE();
}

void FunctionWriter::open_if(ValueId condition) {
  const Op first = function_->code[now_ + 1].op;
  if ((first == Op::break_out || first == Op::continue_loop) && function_->code[now_ + 2].op == Op::end) {
    jump_when(condition, true, target_of(first));
    now_ += 2;
  } else {
    jump_when(condition, false, open(Op::if_block).next);
  }
}

void FunctionWriter::open_switch(ValueId selector) {
  const Register value = register_of(selector);
  Label fallback = open(Op::switch_block).exit;
  // The labels of the cases are made in a row after `next`, so that `divide_block` can count through them.
  for (const ValueId each : function_->cases_of(now_)) {
    const Label label = assembler_.make_label();
    if (function_->code[each].immediate != 0) fallback = label;
    for (const ValueId match : operands_of(each)) assembler_.jump_if_equal(value, register_of(match), label);
  }
  assembler_.jump(fallback);
}

void FunctionWriter::divide_block() {
  Block& block = blocks_.back();
  const bool is_case = block.opener == Op::switch_block;
  if (!is_case || block.reached_next) assembler_.jump(block.exit);
  if (is_case) block.next = static_cast<Label>(static_cast<uint32_t>(block.next) + 1);
  block.reached_next = true;
  assembler_.bind(block.next);
  frame_.release(block.first_register);
}

void FunctionWriter::close_block(Operands condition) {
  const Block block = blocks_.back();
  blocks_.pop_back();
  if (block.opener == Op::if_block && !block.reached_next) assembler_.bind(block.next);
  if (!condition.empty()) {
    jump_when(condition[0], false, block.top);
  } else if (block.opener == Op::loop_block) {
    assembler_.repeat(block.top, block.exit);
  }
  assembler_.bind(block.exit);
  frame_.release(block.first_register);
}

}  // namespace limn::back
