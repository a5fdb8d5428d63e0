#pragma once

#include <optional>
#include <span>
#include <vector>

#include "compiler/back/bytecode_frame.hpp"
#include "compiler/back/bytecode_linker.hpp"

namespace limn::back {

/// Translates functions one after another, each in a single pass over its instructions.
class FunctionWriter {
 public:
  FunctionWriter(const ir::Module& module, Bytecode& bytecode, Linker& linker);

  FunctionCode write(const ir::Function& function);

 private:
  using Operands = std::span<const ir::ValueId>;
  static constexpr uint32_t no_lanes = UINT32_MAX;

  /// A value is in lanes or at a location. For a pointer, the location is what it points to.
  struct Value {
    uint32_t first_lane;  ///< Into `lanes_`.
    Location location;
  };

  struct Block {
    ir::Op opener;
    Register first_register;
    Label exit;
    Label next;  ///< Of the `else`, the `continuing` or the next case.
    Label top;   ///< Of a loop.
    bool reached_next = false;
  };

  /// An `&&` or an `||` whose result is never stored.
  struct ShortCircuit {
    ir::ValueId opener;
    ir::ValueId result;
    bool is_or;
    size_t first_jump = 0;
  };

  /// A branch that has no target yet. It is taken when its condition is `sense`.
  struct Jump {
    uint32_t position;
    bool sense;
  };

  /// A bool that is in no register, but in which of the last jumps was taken. If none was, it is not the very last's.
  struct Decision {
    ir::ValueId value = UINT32_MAX;
    size_t first_jump = 0;
  };

  ir::TypeRef type_of(ir::ValueId value) const { return function_->code[value].type; }
  Operands operands_of(ir::ValueId value) const { return function_->operands_of(function_->code[value]); }

  // Values, in bytecode_values.cpp.
  void define(const Lanes& lanes);
  void define(const Location& location) { values_[now_] = {no_lanes, location}; }
  void define_contents(const Location& location);
  void define_pointer(const Location& location);
  Lanes lanes_of(ir::ValueId value);
  Register register_of(ir::ValueId value) { return lanes_of(value)[0]; }
  Index index_of(ir::ValueId value);
  Register row_of(ir::ValueId value, Register kept);
  void store(const Location& to, ir::ValueId value);
  void lay_out(Register first, Operands values);

  void write_value(const ir::Instruction& instruction, Operands operands);
  void write_constant(ir::Constant constant);
  void write_variable(ir::TypeRef type, Operands operands);
  void write_load(const Location& from, uint32_t words);
  void write_part(ir::ValueId whole, uint32_t index);
  void write_element(ir::ValueId whole, Index index);
  void write_swizzle(ir::ValueId vector, uint32_t pattern);
  void write_construct(Operands parts);
  void write_new_list(ir::TypeRef element, Register first, uint32_t words);

  // Arithmetic, in bytecode_arithmetic.cpp.
  Register pair_of(Register low, Register high);
  Lanes compute_each(Opcode op, std::span<const Lanes> operands, uint8_t from_words = 1, uint8_t to_words = 1);
  /// Rounds first, if the value is of f16.
  void define_rounded(const Lanes& lanes);
  bool write_vector_arithmetic(ScalarOp op, const Lanes& left, const Lanes& right);
  void write_operation(ScalarOp op, Operands operands);
  void write_select(Operands operands);
  void write_conversion(ir::ValueId value, ScalarKind to);

  // Conditions, in bytecode_conditions.cpp.
  bool is_op_on(ir::ValueId id, ir::Op op, ir::ValueId operand) const;
  std::optional<ShortCircuit> short_circuit_at(ir::ValueId variable) const;
  bool only_decides(ir::ValueId value) const;
  bool ends_short_circuit(ir::ValueId store) const;
  /// Returns false if the instruction is no part of a short circuit.
  bool write_condition(const ir::Instruction& instruction, Operands operands);
  size_t decide(ir::ValueId condition, bool sense);
  void jump_when(ir::ValueId condition, bool sense, Label target);

  // Control flow and calls, in bytecode_writer.cpp.
  void write_instruction(const ir::Instruction& instruction, Operands operands);
  void write_call(const ir::Instruction& call, Operands arguments);
  void write_site(uint32_t blueprint, Operands arguments);
  Block& open(ir::Op opener);
  void open_if(ir::ValueId condition);
  void open_switch(ir::ValueId selector);
  void divide_block();
  void close_block(Operands condition);
  Label target_of(ir::Op jump) const;

  const ir::Module& module_;
  Bytecode& bytecode_;
  Linker& linker_;
  Assembler assembler_;
  Frame frame_;
  Lifetimes lifetimes_;
  const ir::Function* function_ = nullptr;
  ir::ValueId now_ = 0;
  std::vector<Value> values_;
  std::vector<Register> lanes_;
  std::vector<Register> parameters_;
  std::vector<Block> blocks_;
  std::vector<Move> moves_;
  std::vector<ShortCircuit> short_circuits_;
  std::vector<Jump> jumps_;
  Decision decision_;
};

}  // namespace limn::back
