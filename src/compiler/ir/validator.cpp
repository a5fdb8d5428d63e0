#include "compiler/ir/validator.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace limn::ir {
namespace {

class Validator {
 public:
  Validator(const Function& function, FunctionRef<const Function&(FunctionId)> callee)
      : function_(function), callee_(callee), block_of_(function.code.size()) {
    blocks_.reserve(16);
  }

  std::optional<std::string> run() {
    for (ValueId id = 0; id < function_.code.size(); ++id) {
      const Instruction& instruction = function_.code[id];
      operands_ = function_.operands_of(instruction);
      const char* fault = !in_scope(id)                  ? "an operand is out of scope"
                          : !well_typed(instruction)     ? "the types do not fit"
                          : !well_placed(instruction.op) ? "it is out of place"
                                                         : nullptr;
      if (fault != nullptr) return fmt::format("%{} ({}): {}", id, to_string(instruction.op), fault);
      block_of_[id] = blocks_.empty() ? 0 : blocks_.back().number;
    }
    if (!blocks_.empty()) return "a block is never closed";
    return std::nullopt;
  }

 private:
  struct Block {
    Op opener;
    uint32_t number;
  };

  TypeRef type(size_t operand) const { return function_.code[operands_[operand]].type; }
  bool takes(size_t count) const { return operands_.size() == count; }
  bool is_index(size_t operand) const { return type(operand) == i32_type() || type(operand) == u32_type(); }
  static bool points_to(TypeRef pointer, TypeRef target) {
    return pointer->is(TypeKind::pointer) && pointer->element == target;
  }

  bool in_scope(ValueId user) const {
    return std::ranges::all_of(operands_, [&](ValueId operand) { return operand < user && open_[block_of_[operand]]; });
  }

  void open(Op op) {
    blocks_.push_back({op, static_cast<uint32_t>(open_.size())});
    open_.push_back(1);
  }

  void close() {
    open_[blocks_.back().number] = 0;
    blocks_.pop_back();
  }

  bool inside(Op opener) const { return !blocks_.empty() && blocks_.back().opener == opener; }
  bool within(Op opener) const { return std::ranges::count(blocks_, opener, &Block::opener) != 0; }

  bool well_placed(Op op) {
    const bool after_jump =
        std::exchange(jumped_, op == Op::break_out || op == Op::continue_loop || op == Op::return_from);
    switch (op) {
      case Op::else_block:
      case Op::case_block:
        if (op == Op::else_block ? !inside(Op::if_block) : !inside(Op::switch_block) && !inside(op)) return false;
        close();
        open(op);
        return true;
      case Op::continuing:
        if (!inside(Op::loop_block)) return false;
        blocks_.back().opener = op;
        return true;
      case Op::end:
        if (blocks_.empty() || inside(Op::loop_block) || inside(Op::switch_block)) return false;
        close();
        return true;
      case Op::if_block:
      case Op::loop_block:
      case Op::switch_block: open(op); return !after_jump;
      case Op::break_out: return !after_jump && (within(Op::loop_block) || within(Op::case_block));
      case Op::continue_loop: return !after_jump && within(Op::loop_block);
      default: return !after_jump;
    }
  }

  bool constructs(TypeRef result) const {
    uint32_t components = 0;
    for (uint32_t i = 0; i < operands_.size(); ++i) {
      const bool fits = result->is(TypeKind::vector)
                            ? type(i)->is_scalar_or_vector() && type(i)->scalar == result->scalar
                            : i < result->count && type(i) == result->part(i);
      if (!fits) return false;
      components += type(i)->numbers;
    }
    return result->is_composite() && components == result->numbers;
  }

  bool computes(ScalarOp op, TypeRef result) const {
    if (!takes(info(op).operands) || result->count != type(0)->count) return false;
    const bool shifts = op == ScalarOp::shift_left || op == ScalarOp::shift_right;
    for (size_t i = 1; i < operands_.size(); ++i) {
      if (type(i) != (shifts ? vector_type(ScalarKind::u32, result->count) : type(0))) return false;
    }
    return (info(op).kinds & kind_bit(type(0)->scalar)) != 0;
  }

  bool calls(const Function& callee, TypeRef result) const {
    return result == callee.result &&
           std::ranges::equal(operands_, callee.parameters, {}, [&](ValueId id) { return function_.code[id].type; });
  }

  bool well_typed(const Instruction& instruction) const {
    const TypeRef result = instruction.type;
    const uint32_t immediate = instruction.immediate;
    if (result->is_abstract() || result->is(TypeKind::error) || result->is(TypeKind::enumerator)) return false;
    const auto has_part = [&](TypeRef whole) { return whole->is_composite() && immediate < whole->count; };
    switch (instruction.op) {
      case Op::parameter: return immediate < function_.parameters.size() && function_.parameters[immediate] == result;
      case Op::variable: return takes(0) || points_to(result, type(0));
      case Op::load: return takes(1) && points_to(type(0), result);
      case Op::store: return takes(2) && points_to(type(0), type(1));
      case Op::part_pointer:
        return takes(1) && type(0)->is(TypeKind::pointer) && has_part(type(0)->element) &&
               points_to(result, type(0)->element->part(immediate));
      case Op::element_pointer:
        return takes(2) && type(0)->is(TypeKind::pointer) && type(0)->element->is_indexable() && is_index(1) &&
               points_to(result, type(0)->element->element);
      case Op::part: return takes(1) && has_part(type(0)) && type(0)->part(immediate) == result;
      case Op::element: return takes(2) && type(0)->is_indexable() && is_index(1) && type(0)->element == result;
      case Op::swizzle: return takes(1) && type(0)->is(TypeKind::vector) && type(0)->scalar == result->scalar;
      case Op::construct: return constructs(result);
      case Op::scalar: return computes(static_cast<ScalarOp>(immediate), result);
      case Op::convert: return takes(1) && type(0)->count == result->count && !result->is(TypeKind::matrix);
      case Op::bitcast: return takes(1) && type(0)->words == result->words;
      case Op::select:
        return takes(3) && type(0) == result && type(1) == result &&
               type(2) == vector_type(ScalarKind::boolean, result->count);
      case Op::call: return calls(callee_(immediate), result);
      case Op::if_block: return takes(1) && type(0) == bool_type();
      case Op::switch_block: return takes(1) && (is_index(0) || type(0)->is(TypeKind::enumeration));
      case Op::end: return takes(0) || (type(0) == bool_type() && inside(Op::continuing));
      case Op::return_from: return (takes(0) ? none_type() : type(0)) == function_.result;
      case Op::list_resize: return takes(2) && type(0)->is(TypeKind::list) && is_index(1);
      case Op::list_push: return takes(2) && type(0)->is(TypeKind::list) && type(0)->element == type(1);
      case Op::list_pointer: return takes(2) && is_index(1) && points_to(result, type(0)->element);
      case Op::box_new: return takes(1) && result->element == type(0);
      case Op::box_pointer: return takes(1) && points_to(result, type(0)->element);
      default: return true;
    }
  }

  const Function& function_;
  FunctionRef<const Function&(FunctionId)> callee_;
  std::span<const ValueId> operands_;
  std::vector<Block> blocks_;
  std::vector<uint32_t> block_of_;
  std::vector<uint8_t> open_{1};  ///< By block number. The function's own body is 0.
  bool jumped_ = false;
};

}  // namespace

std::optional<std::string> validate(const Function& function, FunctionRef<const Function&(FunctionId)> callee) {
  return Validator(function, callee).run();
}

}  // namespace limn::ir
