#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

namespace {

Exits operator|(Exits a, Exits b) { return static_cast<Exits>(static_cast<unsigned>(a) | b); }
Exits without(Exits exits, Exits removed) { return static_cast<Exits>(exits & ~static_cast<unsigned>(removed)); }

/// How control leaves a loop or a switch, given how it leaves the body.
Exits after_breaks(Exits exits) {
  return (exits & exits_break) != 0 ? without(exits, exits_break) | exits_next : exits;
}

}  // namespace

/// Statements that cannot be reached are checked, and then their code is dropped.
Exits Checker::statements(ast::List<const ast::Stmt*> list, bool is_loop_body) {
  Exits exits = exits_next;
  std::optional<ValueId> first_dead;
  for (const ast::Stmt* each : list) {
    const Exits own = statement(*each);
    if (!first_dead) exits = without(exits, exits_next) | own;
    if (!first_dead && (own & exits_next) == 0) first_dead = body_->build.size();
    if (is_loop_body && (first_dead || (own & exits_continue) != 0)) {
      uint32_t& bypassed = body_->breakables.back().first_bypassed;
      bypassed = std::min(bypassed, static_cast<uint32_t>(locals_.size()));
    }
  }
  if (first_dead) body_->build.truncate(*first_dead);
  return exits;
}

Exits Checker::statement(const ast::Stmt& stmt) {
  switch (stmt.kind) {
    case ast::StmtKind::block: {
      const Locals scope(*this);
      return block(stmt.as<ast::Block>());
    }
    case ast::StmtKind::attributed: {
      const auto& node = stmt.as<ast::Attributed>();
      const ast::StmtKind kind = node.statement->kind;
      const bool compound =
          kind == ast::StmtKind::block || (kind >= ast::StmtKind::branch && kind <= ast::StmtKind::for_in);
      allow_attributes(node.attributes, compound ? "diagnostic " : "");
      filter_diagnostics(node.attributes, node.span);
      return enabled(node.attributes) ? statement(*node.statement) : exits_next;
    }
    case ast::StmtKind::branch: return branch(stmt.as<ast::Branch>());
    case ast::StmtKind::selection: return selection(stmt.as<ast::Selection>());
    case ast::StmtKind::loop: return loop(stmt.as<ast::Loop>());
    case ast::StmtKind::for_in: return for_in(stmt.as<ast::ForIn>());
    case ast::StmtKind::jump: return jump(stmt.as<ast::Jump>());
    case ast::StmtKind::binding: binding(stmt.as<ast::Binding>()); break;
    case ast::StmtKind::assignment: assignment(stmt.as<ast::Assignment>()); break;
    case ast::StmtKind::call: call_statement(stmt.as<ast::CallStatement>().call->as<ast::Call>()); break;
    case ast::StmtKind::assertion: assertion(stmt.as<ast::Assertion>()); break;
    case ast::StmtKind::site: site(stmt.as<ast::Site>()); break;
    case ast::StmtKind::kernel: kernel(stmt.as<ast::Kernel>()); break;
    case ast::StmtKind::profile: return profile(stmt.as<ast::Profile>());
  }
  return exits_next;
}

void Checker::mark_block(ast::List<ast::Attribute> attributes, Span range) {
  if (attributes.empty()) return;
  allow_attributes(attributes, "diagnostic ");
  filter_diagnostics(attributes, range);
}

/// The caller opens its scope.
Exits Checker::block(const ast::Block& node, bool is_loop_body) {
  mark_block(node.attributes, node.span);
  return statements(node.statements, is_loop_body);
}

void Checker::call_statement(const ast::Call& node) {
  const Value result = operand(node);
  if (result.failed() || result.type->is(TypeKind::none)) return;
  if (const auto declared = type_entities_.find(result.type);
      declared != type_entities_.end() && declared->second->module->standard() &&
      declared->second->module->names.contains(Symbol::awaited)) {
    error(result.span, "unused-result", "this does nothing unless it is waited for; write 'await' before it");
  }
  if (node.receiver != nullptr) return;
  if (node.callee->qualifiers.empty() && find_local(node.callee->symbol) != nullptr) return;
  const Meaning callee = resolve_name(*node.callee);
  const Entity* entity = callee.entity;
  if (entity != nullptr && entity->call_kind && result.type != entity->instances->result) {
    error(result.span, "unused-result", "this {} does nothing until it is given to {}", to_string(result.type),
          entity->call_kind == CallKind::surface ? "a material" : "'render'");
  }
  const bool own = entity != nullptr && entity->decl->kind == ast::DeclKind::function && !entity->module->standard();
  const bool atomic = callee.builtin != nullptr && callee.builtin->kind == Builtin::Kind::native &&
                      is_atomic(static_cast<ir::Native>(callee.builtin->index));
  if (own ? attribute(*entity->decl, "must_use") != nullptr : strict() && !atomic) {
    error(result.span, "unused-result", "this result must be used; write '_ = ' before the call to drop it");
  }
}

/// What a `var` or a `let` starts with. If only the value is at fault, the result still has the declared type.
Value Checker::initial_value(const ast::Binding& node, const Value& given) {
  if (node.type == nullptr) return concretize(given);
  const TypeRef declared = type(*node.type);
  if (node.value == nullptr) return zero_value(storable(declared, at(node.type->span)), at(node.name.span));
  const Value result = convert(given, declared);
  return result.failed() ? computed(build(given.span).emit(Op::zero, declared), given.span) : result;
}

Value Checker::constant_binding(const ast::Binding& node) {
  const Value given = constant_value(*node.value);
  return node.type != nullptr ? convert(given, type(*node.type)) : given;
}

void Checker::binding(const ast::Binding& node) {
  if (node.keyword == Symbol::kw_const) return declare(node.name, constant_binding(node));
  const Span span = at(node.name.span);
  const ir::AddressSpace space = (node.space ? memory(node.space, node.access) : std::nullopt).value_or(Memory{}).space;
  if (space == ir::AddressSpace::workgroup && !strict()) return declare(node.name, workgroup_variable(node));
  if (space != ir::AddressSpace::function) {
    error(at(node.space.span), "bad-type", "var<{}> belongs at module scope", text(node.space.symbol));
  }
  const Value first = initial_value(node, node.value != nullptr ? value(*node.value) : Value());
  if (first.failed() && node.keyword != Symbol::out) return declare(node.name, {});
  if (node.keyword != Symbol::kw_var) {
    const Value bound = computed(emit(first), span);
    if (node.keyword == Symbol::out) stage_output(node.name, bound);
    return declare(node.name, bound);
  }
  if (storable(first.type, span) != first.type) return declare(node.name, {});
  const bool plain_zero = node.value == nullptr && !first.type->holds_lists;
  const ValueId variable = plain_zero ? build(span).emit(Op::variable, module_.types.pointer(first.type))
                                      : body_->build.variable(emit(first));
  declare(node.name, place(variable, Value::Access::write, span));
}

Exits Checker::branch(const ast::Branch& node) {
  const Span span = at(node.span);
  const ValueId condition = emit(value(*node.condition, ir::bool_type()));
  build(span).statement(Op::if_block, {condition});
  const Exits yes = statement(*node.yes);
  if (node.no != nullptr) build(span).statement(Op::else_block);
  const Exits no = node.no != nullptr ? statement(*node.no) : exits_next;
  build(span).statement(Op::end);
  return yes | no;
}

Exits Checker::selection(const ast::Selection& node) {
  const Span span = at(node.span);
  mark_block(node.attributes, node.body);
  Value selector = value(*node.selector);
  TypeRef type = selector.type;
  std::vector<Value> labels;
  size_t defaults = 0;
  for (const ast::Case& each : node.cases) {
    for (const ast::Expr* label : each.selectors) {
      defaults += label == nullptr ? 1 : 0;
      if (label == nullptr) continue;
      labels.push_back(constant_value(*label));
      if (const TypeRef common = common_type(type, labels.back().type)) type = common;
    }
  }
  selector = concretize(convert(selector, type));
  type = selector.type;
  if (type != ir::i32_type() && type != ir::u32_type() && !type->is(TypeKind::enumeration) && !selector.failed()) {
    type = error(selector.span, "type-mismatch", "a switch takes an integer or an enum, not {}", to_string(type)).type;
  }
  tsl::robin_map<int64_t, bool, SpreadBits> seen;
  for (Value& label : labels) {
    label = convert(label, type);
    if (label.failed()) defaults = 1;
    if (!label.failed() && !seen.emplace(label.scalars->integer, true).second)
      error(label.span, "redeclared", "this case is repeated");
  }
  const bool exhaustive = type->is(TypeKind::enumeration) && seen.size() == type->enumerators.size();
  if (defaults > 1 || (defaults == 0 && !exhaustive && !selector.failed())) {
    error(span, "missing-default", "a switch needs exactly one 'default', unless it lists every value of an enum");
  }

  const std::span<ValueId> label_ids = emit_all(labels);
  const ValueId chosen = emit(selector);
  build(span).statement(Op::switch_block, {chosen});
  body_->breakables.push_back({.is_loop = false});
  Exits exits = node.cases.empty() ? exits_next : exits_never;
  size_t first = 0;
  for (const ast::Case& each : node.cases) {
    const size_t count = each.selectors.size() - std::ranges::count(each.selectors, nullptr);
    const bool is_default = count < each.selectors.size() || (defaults == 0 && &each == &node.cases.back());
    build(span).emit(Op::case_block, ir::none_type(), label_ids.subspan(first, count), is_default ? 1 : 0);
    first += count;
    exits = exits | statement(*each.body);
  }
  body_->breakables.pop_back();
  build(span).statement(Op::end);
  return after_breaks(exits);
}

Exits Checker::loop(const ast::Loop& node) {
  const Span span = at(node.span);
  const Locals header(*this);
  const uint32_t awaits_before = body_->awaits;
  if (node.start != nullptr) statement(*node.start);
  build(span).statement(Op::loop_block);
  Exits exits = exits_never;
  if (node.condition != nullptr) {
    const ValueId condition = emit(value(*node.condition, ir::bool_type()));
    build(span).break_unless(condition);
    exits = exits_break;
  }
  body_->breakables.push_back({.is_loop = true});
  std::optional<ValueId> break_if;
  ValueId first_continuing = 0;
  {
    const Locals body(*this);
    exits = exits | block(*node.body, true);
    build(span).statement(Op::continuing);
    first_continuing = body_->build.size();
    body_->breakables.back().in_continuing = true;
    body_->breakables.back().body_locals = static_cast<uint32_t>(locals_.size());
    if (node.continuing != nullptr) {
      const Locals continuing(*this);
      mark_block(node.continuing->attributes, node.continuing->span);
      ast::List<const ast::Stmt*> list = node.continuing->statements;
      const ast::Jump* last = list.empty() ? nullptr : list.back()->as_if<ast::Jump>();
      const bool breaks = last != nullptr && last->keyword == Tok::kw_break && last->value != nullptr;
      statements(list.first(list.size() - (breaks ? 1 : 0)));
      if (breaks) break_if = emit(value(*last->value, ir::bool_type()));
    }
  }
  if (node.update != nullptr) statement(*node.update);
  body_->breakables.pop_back();
  if ((exits & (exits_next | exits_continue)) == 0) {
    body_->build.truncate(first_continuing);
    break_if.reset();
  }
  build(span).emit(Op::end, ir::none_type(), break_if ? std::span(&*break_if, 1) : std::span<ValueId>());
  exits = after_breaks(without(exits, exits_next | exits_continue) | (break_if ? exits_break : exits_never));
  if (exits != exits_never) return exits;
  if (body_->awaits == awaits_before) error(span, "endless-loop", "nothing ends this loop");
  return exits_return;
}

Exits Checker::for_in(const ast::ForIn& node) {
  const Span span = at(node.span);
  Value source = value(*node.first);
  Value first = integer(ir::i32_type(), 0, span);
  Value last;
  if (node.last != nullptr) {
    last = value(*node.last);
    const TypeRef common = common_type(source.type, last.type);
    const TypeRef type = concrete(common != nullptr ? common : source.type);
    const bool counts = type->is(TypeKind::scalar) && type->scalar != ScalarKind::boolean;
    first = source = convert(source, counts ? type : ir::i32_type());
    last = convert(last, first.type);
  } else if (source.type->is(TypeKind::array)) {
    last = integer(ir::i32_type(), source.type->count, span);
  } else if (source.type->is(TypeKind::buffer)) {
    const bool is_list = source.type->is(BufferKind::append_list);
    last = call_standard(is_list ? "append_list" : "buffer", is_list ? "count" : "len", {source}, span);
  } else if (!source.type->is(TypeKind::list) && !source.failed()) {
    source = error(source.span, "type-mismatch", "'for' goes over a range 'a..b', an array, a list or a buffer, not {}",
                   to_string(source.type));
  }
  // Some of `std/` keeps arrays in registers, which needs constant indices. A hint to the driver gave slower code.
  if (instance_ != nullptr && scope_.module->standard() && attribute(*instance_->entity->decl, "unrolled") != nullptr) {
    for (int64_t index = first.scalars->integer; index < last.scalars->integer; ++index) {
      const Locals scope(*this);
      declare(node.name, integer(first.type, index, span));
      statement(*node.body);
    }
    return exits_next;
  }
  ir::Builder& b = body_->build;
  const bool over_list = source.type->is(TypeKind::list);
  const ValueId limit = over_list ? 0 : emit(last);
  const ValueId start = emit(first);
  Exits exits = exits_never;
  body_->breakables.push_back({.is_loop = true});
  build(span).count(
      start, [&] { return over_list ? b.emit(Op::list_length, ir::i32_type(), {source.id}) : limit; },
      [&](ValueId index) {
        const Locals scope(*this);
        const Value position = computed(index, span);
        declare(node.name, node.last != nullptr ? position : load(index_of(source, position, span)));
        exits = statement(*node.body);
      });
  body_->breakables.pop_back();
  return without(exits, exits_break | exits_continue) | exits_next;
}

Exits Checker::profile(const ast::Profile& node) {
  const Span span = at(node.span);
  call_standard("profile", "begin", {value(*node.name, ir::simple_type(TypeKind::string))}, span);
  body_->profiles.push_back(body_->breakables.size());
  const Exits exits = statement(*node.body);
  body_->profiles.pop_back();
  if ((exits & exits_next) != 0) call_standard("profile", "end", {}, span);
  return exits;
}

/// For a jump out of all but the outermost `kept` loops and switches.
void Checker::leave_profiles(size_t kept, Span span) {
  for (const size_t around : body_->profiles) {
    if (around >= kept) call_standard("profile", "end", {}, span);
  }
}

Exits Checker::jump(const ast::Jump& node) {
  const Span span = at(node.span);
  const std::vector<Breakable>& around = body_->breakables;
  const auto misplaced = [&](std::string_view where) {
    error(span, "misplaced-jump", "'{}' {}", spelling(node.keyword), where);
    return exits_next;
  };
  if (node.keyword == Tok::kw_discard) {
    build(span).statement(Op::discard);
    return exits_next;
  }
  const bool in_kernel = body_->site != nullptr && body_->stage == ShaderStage::compute;
  if (node.keyword == Tok::kw_return) {
    if (in_kernel) return misplaced("cannot leave a 'parallel for'; 'continue' ends this item");
    if (std::ranges::any_of(around, &Breakable::in_continuing)) return misplaced("cannot leave a 'continuing' block");
    const Value given = node.value != nullptr ? value(*node.value) : Value{.type = ir::none_type(), .span = span};
    leave_profiles(0, span);
    if (body_->site != nullptr) {
      stage_return(given);
    } else if (const Value result = convert(given, body_->build.function().result); node.value != nullptr) {
      const ValueId id = emit(result);
      build(span).statement(Op::return_from, {id});
      return exits_return;
    }
    build(span).statement(Op::return_from);
    return exits_return;
  }
  if (node.value != nullptr) return misplaced("with 'if' must end a 'continuing' block");
  const bool is_break = node.keyword == Tok::kw_break;
  const auto target =
      std::find_if(around.rbegin(), around.rend(), [&](const Breakable& each) { return is_break || each.is_loop; });
  if (target == around.rend() && in_kernel) {
    if (is_break) return misplaced("cannot stop a 'parallel for'; 'continue' ends this item");
    build(span).statement(Op::return_from);
    return exits_return;
  }
  if (target == around.rend())
    return misplaced(is_break ? "needs a loop or a switch around it" : "needs a loop around it");
  if (target->in_continuing) return misplaced("cannot leave a 'continuing' block");
  leave_profiles(around.rend() - target, span);
  build(span).statement(is_break ? Op::break_out : Op::continue_loop);
  return is_break ? exits_break : exits_continue;
}

void Checker::assertion(const ast::Assertion& node) {
  const Value holds = convert(constant_value(*node.condition), ir::bool_type());
  if (!holds.failed() && holds.scalars->integer == 0) error(at(node.condition->span), "assertion", "this is false");
}

}  // namespace limn::front
