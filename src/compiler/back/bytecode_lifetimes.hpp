#pragma once

#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::back {

/// A value of up to this many words is a list of registers, one for each lane. A larger one is a block of memory.
inline constexpr uint32_t max_lanes = 16;

/// How long the values of a function are needed, and which loads need no copy.
class Lifetimes {
 public:
  void analyze(const ir::Function& function);

  bool is_used(ir::ValueId value) const { return values_[value].last_use != 0; }
  uint32_t use_count(ir::ValueId value) const { return values_[value].use_count; }
  /// The `end` of an `if_block` that has no `else`. Otherwise zero.
  ir::ValueId end_of_only_arm(ir::ValueId opener) const { return values_[opener].end; }
  /// Whether the instruction has a use or an effect. A check that may fail is an effect.
  bool is_needed(ir::ValueId value) const { return values_[value].needed; }
  /// The last instruction that may read the value's registers, through it or through a value that shares them.
  ir::ValueId last_use(ir::ValueId value) const { return values_[value].last_use; }
  /// Whether what a `load` reads stays as it is for as long as the value is needed.
  bool is_stable(ir::ValueId load) const { return values_[load].stable; }
  /// At least as many as the registers that the function's constants need.
  uint32_t constant_words() const { return constant_words_; }

 private:
  struct Value {
    ir::ValueId last_use = 0;
    ir::ValueId variable = 0;  ///< That a pointer leads into. The entry past the code stands for all other memory.
    ir::ValueId next_write = UINT32_MAX;  ///< To a variable, after the instruction that the backward pass is at.
    ir::ValueId end = 0;
    uint32_t use_count = 0;
    uint32_t loop_depth = 0;
    bool ends_loop = false;
    bool needed = false;
    bool stable = false;
  };

  void trace_pointers_and_loops(const ir::Function& function);
  void note_uses(const ir::Function& function, ir::ValueId user);
  void note_writes(const ir::Function& function, ir::ValueId writer);

  std::vector<Value> values_;
  std::vector<ir::ValueId> blocks_;  ///< Forwards, the starts of open blocks. Backwards, the ends of open loops.
  uint32_t constant_words_ = 0;
};

}  // namespace limn::back
