// On Windows, WebGL goes through a Direct3D compiler that rejects `continue` inside `switch`.

#include <vector>

#include "compiler/passes/lower_for_text.hpp"

namespace limn::passes {
namespace {

using namespace ir;
using ir::Instruction;

bool opens(Op op) { return op == Op::if_block || op == Op::loop_block || op == Op::switch_block; }

/// The switches that a `continue` leaves, in order.
std::vector<ValueId> find_continued(const Function& function) {
  std::vector<ValueId> found;
  std::vector<ValueId> open;
  for (ValueId id = 0; id < function.code.size(); ++id) {
    const Op op = function.code[id].op;
    if (opens(op)) open.push_back(id);
    if (op == Op::end) open.pop_back();
    if (op != Op::continue_loop) continue;
    for (auto each = open.rbegin(); function.code[*each].op != Op::loop_block; ++each) {
      if (function.code[*each].op == Op::switch_block) found.push_back(*each);
    }
  }
  std::ranges::sort(found);
  return found;
}

class Rewriter {
 public:
  explicit Rewriter(std::vector<ValueId> continued) : continued_(std::move(continued)) {}

  std::optional<ValueId> replace(Builder& build, Op op) {
    const ValueId id = next_++;
    if (op == Op::continue_loop) return emit_continue(build);
    if (opens(op)) open_.push_back({op});
    if (op == Op::switch_block && std::ranges::binary_search(continued_, id)) {
      open_.back().flag = build.emit(Op::variable, build.pointer_to(bool_type()));
    }
    if (op != Op::end) return std::nullopt;
    const std::optional<ValueId> flag = open_.back().flag;
    open_.pop_back();
    if (!flag) return std::nullopt;
    build.statement(Op::end);
    build.statement(Op::if_block, {build.load(*flag)});
    emit_continue(build);
    return build.emit(Op::end, none_type());
  }

 private:
  struct Construct {
    Op opener;
    std::optional<ValueId> flag;
  };

  ValueId emit_continue(Builder& build) const {
    const auto inner =
        std::find_if(open_.rbegin(), open_.rend(), [](auto& each) { return each.opener != Op::if_block; });
    if (!inner->flag) return build.emit(Op::continue_loop, none_type());
    build.statement(Op::store, {*inner->flag, build.number(bool_type(), 1)});
    return build.emit(Op::break_out, none_type());
  }

  std::vector<ValueId> continued_;
  std::vector<Construct> open_;
  ValueId next_ = 0;
};

}  // namespace

void lower_switch_continues(Module& module, Function& function) {
  std::vector<ValueId> continued = find_continued(function);
  if (continued.empty()) return;
  Rewriter rewriter(std::move(continued));
  rewrite(module, function, [&](Builder& build, const Instruction& instruction, Builder::Operands) {
    return rewriter.replace(build, instruction.op);
  });
}

}  // namespace limn::passes
