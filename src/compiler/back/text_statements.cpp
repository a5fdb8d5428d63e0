#include <algorithm>

#include "compiler/back/text_function.hpp"

namespace limn::back {

using namespace ir;
using ir::Instruction;

namespace {

bool jumps(Op op) { return op == Op::break_out || op == Op::continue_loop || op == Op::return_from; }

}  // namespace

TextFunction::TextFunction(TextModule& text, const Function& function)
    : text_(text), function_(function), schedule_(function, text.effects()), numbers_(function.code.size()) {
  out_.reserve(16 * function.code.size());
}

std::string TextFunction::body() {
  open();
  prologue();
  const auto size = static_cast<ValueId>(function_.code.size());
  const bool returns = size != 0 && at(size - 1).op == Op::return_from;
  const bool gives_result = returns && function_.result != none_type();
  statements(0, returns && !gives_result ? size - 1 : size);
  if (!gives_result) epilogue();
  close();
  return std::move(out_);
}

/// Nothing reaches the end of a function that has a result, but naga and some drivers cannot tell that after a loop.
void TextFunction::epilogue() {
  if (function_.result == none_type() || std::ranges::count(function_.code, Op::loop_block, &Instruction::op) == 0) {
    return;
  }
  start("return ");
  text_.write_zero(out_, function_.result);
  put(";\n");
}

void TextFunction::open() {
  put(" {\n");
  ++indent_;
  text_.note({2 * indent_ + else_ifs_, span_});
}

void TextFunction::close() {
  --indent_;
  line('}');
}

void TextFunction::statements(ValueId first, ValueId last) {
  for (ValueId id = schedule_.next_statement(first); id < last;) id = schedule_.next_statement(statement(id) + 1);
}

ValueId TextFunction::statement(ValueId id) {
  span_ = at(id).span;
  switch (at(id).op) {
    case Op::if_block: return branch(id);
    case Op::switch_block: return selection(id);
    case Op::loop_block: return loop(id, std::nullopt);
    case Op::variable: {
      const ValueId next = schedule_.next_statement(id + 1);
      if (at(next).op != Op::loop_block) break;
      const Loop after = loop_at(next);
      if (fits_head(after) && schedule_.last_use(id) <= after.end) return loop(next, id);
      break;
    }
    // Points are one pixel wide, which WGSL takes for granted and GLSL's `main` says.
    case Op::output:
      if (static_cast<Port>(at(id).immediate) == Port::point_size) return id;
      break;
    default: break;
  }
  start();
  simple_statement(id);
  put(";\n");
  return id;
}

void TextFunction::simple_statement(ValueId id) {
  const Operands in = operands_of(id);
  switch (at(id).op) {
    case Op::store: return assignment(in[0], in[1]);
    case Op::break_out: return put("break");
    case Op::continue_loop: return put("continue");
    case Op::discard: return put("discard");
    case Op::return_from: return in.empty() ? put("return") : put("return ", Term{in[0]});
    default: break;
  }
  if (has_name(id)) {
    put(Local{id}, " = ");
  } else if (schedule_.last_use(id) != 0) {
    declare(id);
    put(" = ");
  }
  operation(at(id), Level::loose);
}

void TextFunction::assignment(ValueId pointer, ValueId value) {
  const auto op = static_cast<ScalarOp>(at(value).immediate);
  if (is_inlined(value, Op::scalar) && op <= ScalarOp::divide) {
    const Operands in = operands_of(value);
    if (is_inlined(in[0], Op::load) && operands_of(in[0])[0] == pointer) {
      put(Term{pointer}, ' ', info(op).spelling, "= ");
      return narrowed({in[1]});
    }
  }
  put(Term{pointer}, " = ", Term{value});
}

ValueId TextFunction::branch(ValueId id) {
  start();
  for (uint32_t chained = 0;; ++chained) {
    put("if (", Term{operands_of(id)[0]}, ')');
    open();
    const ValueId middle = schedule_.next_marker(id);
    statements(id + 1, middle);
    ValueId end = middle;
    if (at(middle).op == Op::else_block) {
      end = schedule_.next_marker(middle);
      --indent_;
      start("} else");
      id = schedule_.next_statement(middle + 1);
      if (at(id).op == Op::if_block) {
        ValueId inner_end = id;
        while (at(inner_end).op != Op::end) inner_end = schedule_.next_marker(inner_end);
        if (inner_end + 1 == end) {
          put(' ');
          ++else_ifs_;
          continue;
        }
      }
      open();
      statements(id, end);
    }
    close();
    else_ifs_ -= chained;
    return end + chained;
  }
}

ValueId TextFunction::selection(ValueId id) {
  start("switch (", Term{operands_of(id)[0]}, ')');
  open();
  for (id = schedule_.next_marker(id); at(id).op == Op::case_block; id = schedule_.next_marker(id)) {
    const ValueId last = schedule_.next_marker(id);
    start();
    case_labels(operands_of(id), at(id).immediate != 0);
    open();
    statements(id + 1, last);
    if (cases_fall_through() && !jumps(at(last - 1).op)) line("break;");
    close();
  }
  close();
  return id;
}

TextFunction::Loop TextFunction::loop_at(ValueId id) const {
  const ValueId continuing = schedule_.next_marker(id);
  const ValueId end = schedule_.next_marker(continuing);
  return {id, continuing, end, operands_of(end).empty() ? std::nullopt : std::optional(operands_of(end)[0])};
}

/// Whether its `continuing` is at most one assignment, which needs no name from the body.
bool TextFunction::fits_head(const Loop& loop) const {
  if (loop.break_if) return false;
  const ValueId update = schedule_.next_statement(loop.continuing + 1);
  return update == loop.end || (at(update).op == Op::store && schedule_.next_statement(update + 1) == loop.end &&
                                !names_any_after(update, loop.start));
}

bool TextFunction::names_any_after(ValueId user, ValueId start) const {
  return std::ranges::any_of(operands_of(user), [&](ValueId each) {
    return each > start && (schedule_.form(each) == Form::statement || names_any_after(each, start));
  });
}

void TextFunction::negated(ValueId condition) {
  if (is_inlined(condition, Op::scalar) && static_cast<ScalarOp>(at(condition).immediate) == ScalarOp::logical_not) {
    return put(Term{operands_of(condition)[0]});
  }
  put('!', Term{condition, Level::postfix});
}

ValueId TextFunction::loop(ValueId id, std::optional<ValueId> counter) {
  const Loop whole = loop_at(id);
  if (!fits_head(whole)) {
    general_loop(whole);
    return whole.end;
  }
  const ValueId first = schedule_.next_statement(id + 1);
  const ValueId update = schedule_.next_statement(whole.continuing + 1);
  const bool tests = at(first).op == Op::if_block && at(first + 1).op == Op::break_out && at(first + 2).op == Op::end;
  const bool is_for = counter || update != whole.end;
  start(is_for ? "for (" : tests ? "while (" : endless_loop());
  if (counter) simple_statement(*counter);
  if (is_for) put("; ");
  if (tests) negated(operands_of(first)[0]);
  if (is_for) put("; ");
  if (update != whole.end) simple_statement(update);
  if (is_for || tests) put(')');
  open();
  statements(tests ? first + 3 : first, whole.continuing);
  close();
  return whole.end;
}

}  // namespace limn::back
