// The front end makes `a && b` a variable and an `if`. Where `b` is cheap and has no effect, it does not matter whether
// it is skipped, so the two become one operation again.

#include <vector>

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

enum class Role : uint8_t { kept, left, dropped, right, both, either };

bool is_cheap(const Instruction& instruction) {
  const Op op = instruction.op;
  if (op == Op::native) return static_cast<Native>(instruction.immediate) < Native::dpdx;
  return (op < Op::call && op != Op::variable && op != Op::store) || op == Op::input;
}

class Finder {
 public:
  explicit Finder(const Function& function)
      : function_(function), code_(function.code), roles_(code_.size()), uses_(code_.size()) {
    for (const Instruction& each : code_) {
      for (const ValueId operand : function.operands_of(each)) ++uses_[operand];
    }
  }

  /// Inner ones end first, so they count as cheap in those around them.
  std::vector<Role> find() {
    for (ValueId end = 1; end + 1 < code_.size(); ++end) {
      if (code_[end].op == Op::end && code_[end - 1].op == Op::store && code_[end + 1].op == Op::load) consider(end);
    }
    return std::move(roles_);
  }

 private:
  ValueId first_operand(ValueId id) const { return function_.operands_of(code_[id])[0]; }

  void consider(ValueId end) {
    const ValueId variable = first_operand(end + 1);
    const Instruction& made = code_[variable];
    if (made.op != Op::variable || made.operand_count == 0 || made.type->element != bool_type()) return;
    if (first_operand(end - 1) != variable || uses_[variable] != 2) return;
    ValueId opener = end - 2;
    while (roles_[opener] != Role::kept || is_cheap(code_[opener])) --opener;
    if (code_[opener].op != Op::if_block) return;
    const ValueId test = first_operand(opener);
    const bool negated =
        code_[test].op == Op::scalar && static_cast<ScalarOp>(code_[test].immediate) == ScalarOp::logical_not;
    const bool both = test == first_operand(variable) && variable + 1 == opener;
    if (!both && !(negated && first_operand(test) == first_operand(variable) && variable + 2 == opener)) return;
    roles_[variable] = Role::left;
    roles_[opener] = roles_[end] = Role::dropped;
    roles_[end - 1] = Role::right;
    roles_[end + 1] = both ? Role::both : Role::either;
  }

  const Function& function_;
  const std::vector<Instruction>& code_;
  std::vector<Role> roles_;
  std::vector<uint32_t> uses_;
};

}  // namespace

void merge_short_circuits(Module& module, Function& function) {
  const std::vector<Role> roles = Finder(function).find();
  if (std::ranges::count(roles, Role::left) == 0) return;
  auto next = roles.begin();
  ValueId right = 0;
  rewrite(module, function, [&](Builder& build, const Instruction&, Builder::Operands in) -> std::optional<ValueId> {
    switch (const Role role = *next++) {
      case Role::kept: return std::nullopt;
      case Role::left: return in[0];
      case Role::dropped: return 0;
      case Role::right: return right = in[1];
      default: return build.scalar(role == Role::both ? ScalarOp::bit_and : ScalarOp::bit_or, {in[0], right});
    }
  });
}

}  // namespace limn::passes
