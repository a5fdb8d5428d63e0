#pragma once

#include <span>
#include <vector>

#include "compiler/ir/module.hpp"

namespace limn::back {

/// What ties an instruction to its place. One that `converges` looks at other invocations, so it must not move into an
/// operand that may be skipped.
enum class Effect : uint8_t { none, reads, converges, writes };

/// What a call to each of the shader's functions does, as its caller sees it.
std::vector<Effect> effects_of(const ir::Shader& shader);

enum class Form : uint8_t { dropped, inlined, statement };

/// Whether it is a vector made of one scalar, which text then names once.
bool is_splat(const ir::Function& function, const ir::Instruction& instruction);

/// Decides which values of a function are written where they are used, and which get a statement. Nothing that is
/// inlined has an effect or moves past a write that it could see, so the order within an expression never matters.
class Schedule {
 public:
  Schedule(const ir::Function& function, std::span<const Effect> callees);

  Form form(ir::ValueId id) const { return slots_[id].form; }
  /// The last instruction that needs the value. A use in a loop that starts later counts as that loop's `end`.
  ir::ValueId last_use(ir::ValueId id) const { return slots_[id].last_use; }
  /// For a marker that opens or divides a block, the next marker of the same construct.
  ir::ValueId next_marker(ir::ValueId id) const { return slots_[id].next_marker; }
  /// The first statement from `id` on, or the size of the function.
  ir::ValueId next_statement(ir::ValueId id) const;

 private:
  static constexpr ir::ValueId nowhere = ~0U;

  struct Slot {
    Form form = Form::dropped;
    uint8_t uses = 0;   ///< Counted up to two.
    uint8_t depth = 0;  ///< In the expression that it would join.
    ir::ValueId last_use = 0;
    ir::ValueId next_marker = 0;
    ir::ValueId next_write = nowhere;  ///< Of a variable, while the function is walked backwards.
    ir::ValueId loop = nowhere;        ///< The innermost around it.
    uint32_t run = 0;                  ///< Instructions of one run have no marker between them.
  };

  void find_blocks();
  Form choose(ir::ValueId id, Effect effect) const;
  bool can_repeat(ir::ValueId pointer) const;
  ir::ValueId next_write_to(ir::ValueId pointer) const;
  void note_writes(ir::ValueId id);
  void note_uses(ir::ValueId id);

  const ir::Function& function_;
  std::vector<Slot> slots_;
  ir::ValueId next_write_ = nowhere;
  ir::ValueId next_outer_write_ = nowhere;  ///< To memory that is not a variable of this function.
};

}  // namespace limn::back
