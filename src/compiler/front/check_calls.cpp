#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;
using ir::to_string;

namespace {

bool is_function(const Entity* entity) { return entity != nullptr && entity->decl->kind == ast::DeclKind::function; }

/// Whether `x` in `x.f()` is passed by its address.
bool takes_address(const Argument& argument, TypeRef parameter) {
  return argument.receiver != nullptr && parameter->is(TypeKind::pointer) && parameter->element == argument.value.type;
}

}  // namespace

std::string_view Checker::home_of(TypeRef type) {
  switch (type->kind) {
    case TypeKind::texture: return type->is_layered() ? "layered" : "texture";
    case TypeKind::mesh: return "mesh";
    case TypeKind::string: return "text";
    case TypeKind::list:
    case TypeKind::array: return "list";
    case TypeKind::buffer:
      return type->is(BufferKind::atomics) ? "atomics" : type->is(BufferKind::append_list) ? "append_list" : "buffer";
    default: return "math";
  }
}

Value Checker::call(const ast::Call& node) {
  const ast::Name& name = *node.callee;
  if (name.symbol == Symbol::dispatch && node.receiver == nullptr && name.qualifiers.empty() &&
      find_local(name.symbol) == nullptr && find_global(name.symbol).builtin != nullptr) {
    return dispatch(node);
  }
  Value receiver;
  if (node.receiver != nullptr) {
    receiver = operand(*node.receiver);
    if (receiver.type->is(TypeKind::pointer)) receiver = through_pointer(receiver);
  }
  Call call{text(name.symbol), at(node.span),
            arguments(node.arguments, node.receiver != nullptr ? &receiver : nullptr)};
  const bool failed = std::ranges::any_of(call.arguments, [](const Argument& each) { return each.value.failed(); });
  if (node.receiver != nullptr) {
    body_->awaits += name.symbol == Symbol::awaited ? 1 : 0;
    if (failed) return {};
    if (std::optional<Value> result = call_method({name.symbol, name.span}, call, false)) return *result;
    if (name.symbol == Symbol::awaited)
      return error(call.span, "not-awaitable", "{} cannot be waited for", to_string(receiver.type));
    return error(at(name.span), "unknown-member", "there is no function '{}' for {}", call.name,
                 to_string(receiver.type));
  }

  if (const Local* local = name.qualifiers.empty() ? find_local(name.symbol) : nullptr) {
    if (failed || local->value.failed()) return {};
    if (local->value.form == Value::Form::type) return construct(local->value.type, call);
    return error(at(name.span), "not-a-function", "'{}' here is a variable, not a function", call.name);
  }
  const Meaning meaning = resolve_name(name);
  if (failed || meaning.failed) return {};
  if (meaning.builtin != nullptr) return call_builtin(*meaning.builtin, name, call);
  if (!is_function(meaning.entity)) {
    if (names_type(name)) return construct(type(name), call);
    return error(at(name.span), "not-a-function", "'{}' is not a function", call.name);
  }
  if (strict() && !name.templates.empty())
    return error(at(name.span), "no-overload", "'{}' takes no type arguments", call.name);
  const std::optional<std::span<const TemplateArgument>> templates = template_arguments(name);
  if (!templates) return {};
  call.templates = *templates;
  if (const std::optional<Value> held = partial_call(*meaning.entity, call)) return *held;
  return call_overloads(*meaning.entity, call);
}

std::optional<std::span<const TemplateArgument>> Checker::template_arguments(const ast::Name& name) {
  const std::span<TemplateArgument> templates = arena_.make_array<TemplateArgument>(name.templates.size());
  for (size_t i = 0; i < templates.size(); ++i) {
    if (names_type(*name.templates[i])) {
      templates[i].type = type(*name.templates[i]);
    } else {
      templates[i].size = constant_size(*name.templates[i], 1, INT32_MAX).value_or(0);
    }
    if (templates[i].type != nullptr ? templates[i].type->is(TypeKind::error) : templates[i].size == 0)
      return std::nullopt;
  }
  return templates;
}

std::span<const Argument> Checker::arguments(ast::List<ast::Argument> list, const Value* receiver) {
  const std::span<Argument> result = arena_.make_array<Argument>(list.size() + (receiver != nullptr ? 1 : 0));
  Argument* next = result.data();
  if (receiver != nullptr) *next++ = {load(*receiver), Symbol::none, receiver};
  for (const ast::Argument& each : list) *next++ = {value(*each.value), each.label.symbol};
  return result;
}

std::optional<std::span<const Value>> Checker::positional(const Call& call) {
  const std::span<Value> values = arena_.make_array<Value>(call.arguments.size());
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = call.arguments[i].value;
    if (call.arguments[i].label != Symbol::none) {
      values[i] = error(values[i].span, "unknown-argument", "'{}' takes no named arguments", call.name);
    }
    if (values[i].failed()) return std::nullopt;
  }
  return values;
}

/// Looks in the module that declares the receiver's type, then where the call is. Gives nothing if neither has the
/// name.
std::optional<Value> Checker::call_method(ast::Identifier name, const Call& call, bool property) {
  const TypeRef receiver = call.arguments[0].value.type;
  Meaning home;
  if (const auto declared = type_entities_.find(receiver); declared != type_entities_.end()) {
    home = find_in(*declared->second->module->home, name.symbol);
  } else {
    const auto look_in = [&](std::string_view module) {
      return find_in(*open_module(std::array<std::string_view, 2>{"std", module}), name.symbol);
    };
    home = look_in(home_of(receiver));
    if (home.entity == nullptr && receiver->is(TypeKind::buffer)) home = look_in("buffer");
  }
  const auto attempt = [&](const Meaning& meaning) -> std::optional<Value> {
    const std::optional<Match> found = is_function(meaning.entity) ? choose(*meaning.entity, call) : std::nullopt;
    if (!found) return std::nullopt;
    if (!property || found->instance == nullptr || found->instance->entity->property) return invoke(*found, call.span);
    return error(at(name.span), "not-a-value", "'{0}' is a function; call it as '.{0}()'", call.name);
  };
  if (std::optional<Value> result = attempt(home)) return result;
  const Meaning here = find_global(name.symbol);
  if (std::optional<Value> result = attempt(here)) return result;
  if (home.failed || here.failed) return Value();
  if (property) return std::nullopt;
  if (here.builtin != nullptr && !here.builtin->names_type() && !is_function(home.entity)) {
    return call_builtin(*here.builtin, {{{ast::ExprKind::name, name.span}}, name.symbol}, call);
  }
  Entity* nearest = is_function(home.entity) ? home.entity : here.entity;
  if (!is_function(nearest)) return std::nullopt;
  return explain_mismatch(*nearest, call);
}

Value Checker::call_standard(std::string_view module, std::string_view name, std::initializer_list<Value> values,
                             Span span) {
  if (std::ranges::any_of(values, &Value::failed)) return {};
  const std::span<Argument> list = arena_.make_array<Argument>(values.size());
  std::ranges::transform(values, list.begin(), [](const Value& each) { return Argument{each}; });
  return call_overloads(*standard(module, name), {name, span, list});
}

Value Checker::call_overloads(Entity& first, const Call& call) {
  const std::optional<Match> found = choose(first, call);
  return found ? invoke(*found, call.span) : explain_mismatch(first, call);
}

/// The overload that needs the cheapest conversions. The match has no instance if an error has been reported.
std::optional<Checker::Match> Checker::choose(Entity& first, const Call& call) {
  std::optional<Match> best;
  bool tied = false;
  for (Entity* entity = &first; entity != nullptr; entity = entity->next_overload) {
    if (!resolve(*entity, call.span)) return Match();
    const std::optional<Match> found = match(*entity, call, false);
    if (!found || (best && found->cost > best->cost)) continue;
    tied = best && found->cost == best->cost;
    best = found;
  }
  if (!tied) return best;
  error(call.span, "ambiguous-call", "more than one '{}' fits these arguments equally well", call.name);
  return Match();
}

Value Checker::explain_mismatch(Entity& first, const Call& call) {
  // If the arguments line up with just one overload, say what is wrong with that one.
  Entity* likely = &first;
  size_t candidates = first.next_overload == nullptr ? 1 : 0;
  for (Entity* entity = &first; first.next_overload != nullptr && entity != nullptr; entity = entity->next_overload) {
    const ast::List<ast::Field> fields = entity->decl->fields;
    const std::span<const Argument*> slots = arena_.make_array<const Argument*>(fields.size());
    bool lines_up = assign_slots(fields, call, slots, false);
    for (size_t i = 0; i < fields.size(); ++i) {
      lines_up &= slots[i] != nullptr || fields[i].value != nullptr;
      if (slots[i] != nullptr && slots[i]->value.type->is(TypeKind::enumerator) &&
          entity->decl->type_parameters.empty())
        lines_up &= entity->instances->parameters[i]->is(TypeKind::enumeration);
    }
    if (lines_up && ++candidates == 1) likely = entity;
  }
  if (candidates == 1 && likely->decl->type_parameters.empty()) {
    match(*likely, call, true);
    return {};
  }
  std::string types;
  for (const Argument& each : call.arguments) {
    const std::string label = each.label == Symbol::none ? "" : fmt::format("{}: ", text(each.label));
    types += (types.empty() ? "" : ", ") + label + to_string(each.value.type);
  }
  error(call.span, "no-overload", "no '{}' takes ({})", call.name, types);
  size_t shown = 0;
  for (const Entity* entity = &first; entity != nullptr && shown++ < 4; entity = entity->next_overload) {
    diagnostics_.note({entity->decl->name.span.start + entity->module->base, entity->decl->name.span.length},
                      "there is this one");
  }
  return {};
}

bool Checker::assign_slots(ast::List<ast::Field> fields, const Call& call, std::span<const Argument*> slots,
                           bool explain) {
  bool labelled = false;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Argument& argument = call.arguments[i];
    const Span span = argument.value.span;
    size_t slot = i;
    if (argument.label != Symbol::none) {
      labelled = true;
      slot = std::ranges::find(fields, argument.label, [](const ast::Field& each) { return each.name.symbol; }) -
             fields.begin();
    }
    const bool in_order = !labelled || argument.label != Symbol::none;
    if (in_order && slot < slots.size() && slots[slot] == nullptr) {
      slots[slot] = &argument;
      continue;
    }
    if (!explain) return false;
    if (!in_order) {
      error(span, "unknown-argument", "an argument after a named one needs a name too");
    } else if (slot < slots.size()) {
      error(span, "unknown-argument", "'{}' is given twice", text(argument.label));
    } else if (labelled) {
      std::vector<std::string_view> known;
      for (const ast::Field& field : fields) known.push_back(text(field.name.symbol));
      error(span, "unknown-argument", "'{}' takes no '{}'{}", call.name, text(argument.label),
            suggest(text(argument.label), known));
    } else {
      error(span, "argument-count", "'{}' takes {} argument{}, but got {}", call.name, slots.size(),
            slots.size() == 1 ? "" : "s", call.arguments.size());
    }
    return false;
  }
  return true;
}

std::optional<Checker::Match> Checker::match(Entity& entity, const Call& call, bool explain) {
  const ast::Decl& decl = *entity.decl;
  Match result{entity.instances, arena_.make_array<const Argument*>(decl.fields.size())};
  if (!assign_slots(decl.fields, call, result.slots, explain)) return std::nullopt;
  for (size_t i = 0; i < decl.fields.size(); ++i) {
    if (result.slots[i] != nullptr || decl.fields[i].value != nullptr) continue;
    if (explain)
      error(call.span, "argument-count", "'{}' also needs a value for '{}'", call.name,
            text(decl.fields[i].name.symbol));
    return std::nullopt;
  }
  if (call.templates.size() > decl.type_parameters.size()) {
    if (explain) error(call.span, "no-overload", "'{}' takes no type arguments", call.name);
    return std::nullopt;
  }
  if (!decl.type_parameters.empty()) {
    const std::optional<std::span<const TemplateArgument>> bound = deduce(entity, call, result.slots);
    if (!bound) return std::nullopt;
    result.instance = instantiate(entity, *bound, user_span(call.span));
    result.cost = 1;  // Between equals, the one that is not generic wins.
  }
  for (size_t i = 0; i < decl.fields.size(); ++i) {
    const TypeRef parameter = result.instance->parameters[i];
    if (result.slots[i] == nullptr || takes_address(*result.slots[i], parameter)) continue;
    const int cost = conversion_cost(result.slots[i]->value, parameter);
    if (cost < 0) {
      if (explain) convert(result.slots[i]->value, parameter);
      return std::nullopt;
    }
    result.cost += 2 * cost;
  }
  return result;
}

Value Checker::invoke(const Match& match, Span span) {
  if (match.instance == nullptr) return {};
  Instance& instance = *match.instance;
  const Entity& entity = *instance.entity;
  if (entity.stage)
    return error(span, "calls-entry-point", "an entry point cannot be called; {}",
                 entity.stage == ShaderStage::compute ? "run it with 'dispatch'" : "move its work into a function");
  const std::span<Value> values = arena_.make_array<Value>(match.slots.size());
  for (size_t i = 0; i < values.size(); ++i) {
    const Argument* given = match.slots[i];
    if (given == nullptr) {
      values[i] = default_value(entity.module, entity.decl->fields[i], instance.parameters[i], span, &instance);
    } else if (!takes_address(*given, instance.parameters[i])) {
      values[i] = convert(given->value, instance.parameters[i]);
    } else if (require_addressable(*given->receiver)) {
      values[i] = convert(computed(given->receiver->id, given->value.span), instance.parameters[i]);
    }
    if (values[i].failed()) return {};
  }
  if (entity.takes_bit_range && all_constant(values.last(2)) &&
      values.last(2)[0].scalars->integer + values.back().scalars->integer > 32) {
    return error(span, "out-of-range", "this offset and count go past bit 32");
  }
  if (entity.evaluable && all_constant(values)) return evaluate(instance, values, span);
  if (entity.gives_layout) return layout_of(instance.arguments[0].type, span);
  if (entity.appends_parts) {
    append_parts(values[0], values[1]);
    return {.type = ir::none_type(), .span = span};
  }
  const std::span<ValueId> ids = emit_all(values);
  if (entity.intrinsic) return computed(build(span).emit(*entity.intrinsic, instance.result, ids), span);
  return computed(build(span).emit(Op::call, instance.result, ids, function_of(instance)), span);
}

/// A default is evaluated at each call, with the names of the module that declares it.
Value Checker::default_value(SourceModule* module, const ast::Field& field, TypeRef type, Span span,
                             const Instance* of) {
  const Locals scope(*this, module, user_span(span));
  if (of != nullptr) bind_templates(*of->entity, of->arguments);
  Value result = value(*field.value, type);
  result.span = span;
  return result;
}

/// Folds a call of a `@const` function, whose body is some `let`s and a `return`.
Value Checker::evaluate(Instance& instance, std::span<const Value> values, Span span) {
  const ast::Decl& decl = *instance.entity->decl;
  const Locals scope(*this, instance.entity->module, user_span(span));
  bind_templates(*instance.entity, instance.arguments);
  for (size_t i = 0; i < values.size(); ++i) declare(decl.fields[i].name, values[i]);
  const ast::List<const ast::Stmt*> body = decl.body->as<ast::Block>().statements;
  for (const ast::Stmt* each : body.first(body.size() - 1)) {
    declare(each->as<ast::Binding>().name, value(*each->as<ast::Binding>().value));
  }
  Value result = value(*body.back()->as<ast::Jump>().value, instance.result);
  result.span = span;
  return result;
}

}  // namespace limn::front
