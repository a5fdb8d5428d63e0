#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "blueprint/opcodes.hpp"
#include "compiler/ir/module.hpp"

namespace limn::back {

using Register = uint32_t;
inline constexpr Register no_register = UINT32_MAX;

enum class Label : uint32_t {};

struct Move {
  Register to;
  Register from;
};

/// Appends instructions, and improves the last few as it learns what becomes of their results.
class Assembler {
 public:
  explicit Assembler(Bytecode& bytecode);

  /// Says which IR instruction is being translated, and which one is the last to need its value.
  void translate(ir::ValueId id, ir::ValueId last_use, Span source) {
    now_ = id;
    last_use_ = last_use;
    span = source;
  }

  /// Given to each new instruction.
  Span span;

  /// An instruction that only writes the temporaries at `a`, and so could write them elsewhere. Its other operands may
  /// each stand for up to `operand_words`.
  void compute(const Instruction& instruction, uint8_t operand_words = 0) {
    append(instruction, last_use_, operand_words);
  }
  /// The same for a = b op c, as the only instruction of its IR instruction. It takes in what computed an operand for
  /// it alone, if one instruction can do both.
  void compute_fused(const Instruction& instruction);
  /// An instruction that touches no registers but those it names.
  void emit(const Instruction& instruction) { append(instruction, never); }
  /// An instruction that may touch any register, or collect garbage.
  void act(const Instruction& instruction) {
    emit(instruction);
    forget();
  }
  /// Leaves the code so far as it is.
  void forget() { recent_.clear(); }

  /// No move may read a register that another writes. `kept` are read later for the same IR instruction.
  void move(std::span<Move> moves, std::span<const Register> kept = {});

  void leave();

  Label make_label();
  void bind(Label label);
  void jump(Label target) { act({.op = Opcode::jump, .c = static_cast<uint32_t>(target)}); }
  void jump_if_equal(Register left, Register right, Label target);
  /// Jumps if the condition is `sense`, to where `aim` says. Returns the position of the branch.
  uint32_t branch(Register condition, bool sense);
  void aim(uint32_t branch, Label target) { code_[branch].c = static_cast<uint32_t>(target); }
  void reverse(uint32_t branch) { code_[branch].op = opposite(code_[branch].op); }
  /// Ends a round of the loop that starts at `top`. The code that follows must be `exit`.
  void repeat(Label top, Label exit);

  uint32_t position() const { return static_cast<uint32_t>(code_.size()); }
  /// Resolves the labels of the function that starts at `entry`.
  void finish(uint32_t entry);

 private:
  static constexpr ir::ValueId never = UINT32_MAX;

  struct Origin {
    ir::ValueId id;
    ir::ValueId last_use;
    uint8_t operand_words;
  };

  void append(const Instruction& instruction, ir::ValueId last_use, uint8_t operand_words = 0) {
    code_.push_back(instruction);
    spans_.push_back(span);
    recent_.push_back({now_, last_use, std::max(instruction.words, operand_words)});
  }
  Instruction take_last();
  bool last_computes(Register result, ir::ValueId user) const;
  bool fuse_product(const Instruction& sum);
  bool fuse_dot(const Instruction& sum);
  void redirect(std::span<Move> moves, size_t first, std::span<const Register> kept);
  void fuse_count(Instruction& test);

  std::vector<Instruction>& code_;
  std::vector<Span>& spans_;
  std::vector<Origin> recent_;  ///< For the last instructions, which always run one after the other.
  std::vector<uint32_t> labels_;
  ir::ValueId now_ = 0;
  ir::ValueId last_use_ = 0;
};

}  // namespace limn::back
