#include <fmt/format.h>

#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;

bool Checker::resolve(Entity& entity, Span use) {
  using enum Entity::State;
  if (entity.state == resolved || entity.state == failed) return entity.state == resolved;
  if (use.start == 0) use = {entity.decl->name.span.start + entity.module->base, entity.decl->name.span.length};
  if (entity.state == resolving) {
    error(use, "cycle", "'{}' is defined in terms of itself", text(entity.decl->name.symbol));
    return false;
  }
  const Override deeper(depth_, depth_ + 4);
  if (depth_ > max_depth) {
    error(use, "too-deep", "too many declarations each wait on a later one; declare '{}' earlier",
          text(entity.decl->name.symbol));
    return false;
  }
  entity.state = resolving;
  const Locals scope(*this, entity.module, user_span(use));
  const Override<const Instance*> no_instance(instance_, nullptr);
  ir::Function scratch;
  Body body{{module_, scratch}};
  const Override own_body(body_, &body);
  entity.value = resolve_kind(entity);
  entity.state = entity.value.failed() ? failed : resolved;
  return entity.state == resolved;
}

Value Checker::resolve_kind(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  const Value nothing{.type = ir::none_type()};
  const auto named_type = [](TypeRef type) { return Value{.type = type, .form = Value::Form::type}; };
  switch (decl.kind) {
    case ast::DeclKind::import:
      allow_attributes(decl.attributes, "");
      entity.imported = find_path(decl.path.first(decl.path.size() - 1), decl.path.back());
      return entity.imported.failed ? Value() : nothing;
    case ast::DeclKind::function:
      function_attributes(entity);
      return decl.type_parameters.empty() && instantiate(entity, {}, scope_.origin) == nullptr ? Value() : nothing;
    case ast::DeclKind::structure: return named_type(structure(entity));
    case ast::DeclKind::enumeration: return named_type(enumeration(entity));
    case ast::DeclKind::alias: allow_attributes(decl.attributes, ""); return named_type(type(*decl.type));
    case ast::DeclKind::binding:
      if (decl.body->as<ast::Binding>().keyword != Symbol::kw_const) return variable(entity);
      allow_attributes(decl.attributes, "");
      return constant_binding(decl.body->as<ast::Binding>());
    case ast::DeclKind::assertion: assertion(decl.body->as<ast::Assertion>()); return nothing;
  }
  LIMN_UNREACHABLE();
}

const ast::Attribute* Checker::attribute(const ast::Decl& decl, std::string_view name) const {
  for (const ast::Attribute& each : decl.attributes) {
    if (text(each.name.symbol) == name) return &each;
  }
  return nullptr;
}

/// Each list is a run of words with a space after each.
void Checker::allow_attributes(ast::List<ast::Attribute> attributes, std::string_view anywhere,
                               std::string_view in_std) {
  constexpr std::string_view of_entry_points =
      "vertex fragment compute workgroup_size location builtin interpolate invariant group binding id align size ";
  for (const ast::Attribute& each : attributes) {
    const std::string_view name = text(each.name.symbol);
    const auto listed = [&](std::string_view words) {
      for (size_t end = 0; !words.empty(); words.remove_prefix(end + 1)) {
        end = words.find(' ');
        if (words.substr(0, end) == name) return true;
      }
      return false;
    };
    if (listed("if diagnostic ") || listed(anywhere) || (scope_.module->standard() && listed(in_std))) continue;
    if (listed(of_entry_points)) {
      error(at(each.name.span), "unsupported", "this version of Limn does not have @{}; GPU code goes in a site", name);
    } else {
      error(at(each.name.span), "bad-attribute", "there is no attribute @{} for this", name);
    }
  }
}

/// The one word in the parentheses of an attribute in `std/`.
std::string_view Checker::attribute_word(const ast::Attribute& attribute) {
  return text(attribute.arguments.front().value->as<ast::Name>().symbol);
}

/// The declared type, or else that of the default value.
TypeRef Checker::field_type(const ast::Field& field) {
  if (field.type == nullptr && field.value == nullptr) {
    return error(at(field.name.span), "missing-type", "'{}' needs a type", text(field.name.symbol)).type;
  }
  if (field.type == nullptr) return concretize(detached(*field.value)).type;
  const TypeRef declared = type(*field.type);
  if (field.value != nullptr && !scope_.module->standard()) convert(detached(*field.value), declared);
  return declared;
}

TypeRef Checker::structure(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  allow_attributes(decl.attributes, "reference ", "constructor ");
  std::vector<ir::Member> members;
  uint64_t words = 0;
  bool failed = false;
  for (const ast::Field& field : decl.fields) {
    allow_attributes(field.attributes, "");
    if (!enabled(field.attributes)) continue;
    const std::string_view name = text(field.name.symbol);
    if (members.size() > 1023) return error(at(field.name.span), "too-large", "a struct has at most 1023 members").type;
    if (std::ranges::count(members, name, &ir::Member::name) != 0) {
      error(at(field.name.span), "redeclared", "this struct already has a member '{}'", name);
    }
    members.push_back({name, storable(field_type(field), at(field.name.span))});
    failed |= members.back().type->is(TypeKind::error);
    words += members.back().type->words;
  }
  if (failed) return Value().type;
  if (members.empty()) return error(at(decl.name.span), "empty-type", "a struct needs at least one member").type;
  if (words > ir::Types::max_words) {
    return error(at(decl.name.span), "too-large", "a value may take at most {} bytes", ir::Types::max_words * 4).type;
  }
  TypeRef result = module_.types.structure(text(decl.name.symbol), members);
  if (attribute(decl, "reference") != nullptr) result = module_.types.box(result);
  type_entities_[result] = &entity;
  return result;
}

TypeRef Checker::enumeration(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  allow_attributes(decl.attributes, "");
  std::vector<std::string_view> names;
  for (const ast::Field& field : decl.fields) {
    if (field.type != nullptr || field.value != nullptr)
      error(at(field.name.span), "syntax", "an enum lists only names");
    if (std::ranges::count(names, text(field.name.symbol)) != 0) {
      error(at(field.name.span), "redeclared", "this enum already has '{}'", text(field.name.symbol));
    }
    if (enabled(field.attributes)) names.push_back(text(field.name.symbol));
  }
  if (names.empty()) return error(at(decl.name.span), "empty-type", "an enum needs at least one value").type;
  const TypeRef result = module_.types.enumeration(text(decl.name.symbol), names);
  type_entities_[result] = &entity;
  return result;
}

Value Checker::variable(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  const auto& node = decl.body->as<ast::Binding>();
  const Span span = at(decl.name.span);
  allow_attributes(decl.attributes, "slider toggle color uniform ", "environment ");
  ir::Global global{.name = std::string(text(decl.name.symbol)), .kind = ir::GlobalKind::state, .span = span};
  if (entity.module != entry_) global.name = fmt::format("{}::{}", fmt::join(entity.module->path, "::"), global.name);
  if (node.space) {
    if (text(node.space.symbol) != "private") {
      return error(at(node.space.span), "unsupported", "this version of Limn does not have var<{}> at module scope",
                   text(node.space.symbol));
    }
    global.kind = ir::GlobalKind::per_invocation;
  }
  if (attribute(decl, "environment") != nullptr) {
    global.kind = ir::GlobalKind::environment;
    global.type = type(*node.type);
    LIMN_CHECK(global.type->words == words_of<Environment>);
  } else {
    global.initializer = new_function(text(decl.name.symbol));
    Body body{{module_, module_.functions[global.initializer]}};
    const Override own_body(body_, &body);
    Value first = initial_value(node, node.value != nullptr ? value(*node.value) : Value());
    if (global.kind == ir::GlobalKind::per_invocation && node.value != nullptr) {
      first = require_constant(first);
      global.gpu.first_value = first.constant();
    }
    global.type = storable(first.type, span);
    if (global.type->is(TypeKind::error)) return {};
    global.widget = widget(decl, global.type);
    const ValueId stored = emit(first);
    ir::Builder& b = build(span);
    const auto own_index = static_cast<uint32_t>(module_.globals.size());
    b.statement(Op::store, {b.emit(Op::global, b.pointer_to(global.type), {}, own_index), stored});
  }
  global.gpu.name = text(decl.name.symbol);
  global.gpu.type = global.type;
  const bool writable = node.keyword == Symbol::kw_var && global.kind != ir::GlobalKind::environment;
  module_.globals.push_back(global);
  return {.type = global.type,
          .id = static_cast<uint32_t>(module_.globals.size() - 1),
          .form = Value::Form::place,
          .access = writable ? Value::Access::write : Value::Access::read};
}

std::optional<Widget> Checker::widget(const ast::Decl& decl, TypeRef type) {
  const auto need = [&](const ast::Attribute& given, size_t arguments, bool fits, std::string_view form) {
    fits &= given.arguments.size() == arguments && decl.body->as<ast::Binding>().keyword == Symbol::kw_var;
    if (!fits) error(at(given.name.span), "bad-attribute", "this widget is written {}", form);
    return fits;
  };
  if (const ast::Attribute* slider = attribute(decl, "slider")) {
    const bool number = type == ir::f32_type() || type == ir::i32_type();
    if (!need(*slider, 2, number, "@slider(low, high) on a var that is an f32 or an i32")) return std::nullopt;
    Widget result{WidgetKind::slider, type == ir::i32_type()};
    for (size_t i = 0; i < 2; ++i) {
      const Value bound = convert(constant_value(*slider->arguments[i].value), type);
      if (bound.failed()) return std::nullopt;
      result.range[i] = static_cast<float>(cast(bound, ScalarKind::f32, bound.span).scalars->real);
    }
    return result;
  }
  if (const ast::Attribute* toggle = attribute(decl, "toggle")) {
    if (need(*toggle, 0, type == ir::bool_type(), "@toggle on a var that is a bool")) return Widget{WidgetKind::toggle};
  }
  if (const ast::Attribute* color = attribute(decl, "color")) {
    const bool fits = type->is(TypeKind::vector) && type->scalar == ScalarKind::f32 && type->count > 2;
    if (need(*color, 0, fits, "@color on a var that is a vec3f or a vec4f")) return Widget{WidgetKind::color};
  }
  return std::nullopt;
}

void Checker::function_attributes(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  if (!entity.module->standard()) allow_attributes(decl.attributes, "export property must_use ");
  for (const ast::Attribute& each : decl.attributes) {
    const std::string_view name = text(each.name.symbol);
    entity.property |= name == "property";
    if (!entity.module->standard()) continue;
    entity.evaluable |= name == "const";
    entity.appends_parts |= name == "appends_parts";
    if (name == "intrinsic") entity.intrinsic = ir::find_op(attribute_word(each));
    if (name == "host") entity.primitive = find_primitive(attribute_word(each));
    if (name == "gpu") entity.native = ir::find_native(attribute_word(each));
  }
}

Instance* Checker::instantiate(Entity& entity, std::span<const TemplateArgument> arguments, Span origin) {
  for (Instance* known = entity.instances; known != nullptr; known = known->next) {
    if (std::ranges::equal(known->arguments, arguments)) return known;
  }
  const ast::Decl& decl = *entity.decl;
  const Locals scope(*this, entity.module, origin);
  bind_templates(entity, arguments);
  const std::span<TypeRef> parameters = arena_.make_array<TypeRef>(decl.fields.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    allow_attributes(decl.fields[i].attributes, "");
    parameters[i] = field_type(decl.fields[i]);
  }
  const TypeRef result = decl.type != nullptr ? storable(type(*decl.type), at(decl.type->span)) : ir::none_type();
  for (Entity* other = entity.module->names.at(decl.name.symbol); arguments.empty() && other != nullptr;
       other = other->next_overload) {
    if (other->instances == nullptr || !other->decl->type_parameters.empty()) continue;
    if (!std::ranges::equal(other->instances->parameters, parameters)) continue;
    error(at(decl.name.span), "redeclared", "'{}' is already declared with these parameters", text(decl.name.symbol));
    diagnostics_.note(at(other->decl->name.span), "declared here");
    return nullptr;
  }
  return entity.instances = arena_.make<Instance>(&entity, arena_.copy(arguments), parameters, result, origin,
                                                  std::nullopt, false, entity.instances);
}

void Checker::bind_templates(const Entity& entity, std::span<const TemplateArgument> arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const Value bound = arguments[i].type != nullptr
                            ? Value{.type = arguments[i].type, .form = Value::Form::type}
                            : integer(ir::scalar_type(ScalarKind::abstract_int), arguments[i].size, {});
    declare(entity.decl->type_parameters[i].name, bound);
  }
}

ir::FunctionId Checker::new_function(std::string_view name) {
  module_.functions.emplace_back().name = name;
  instances_.push_back(nullptr);
  return static_cast<ir::FunctionId>(module_.functions.size() - 1);
}

ir::FunctionId Checker::function_of(Instance& instance) {
  if (instance.function) return *instance.function;
  const Entity& entity = *instance.entity;
  instance.function = new_function(text(entity.decl->name.symbol));
  instances_.back() = &instance;
  ir::Function& function = module_.functions.back();
  function.parameters.assign(instance.parameters.begin(), instance.parameters.end());
  function.result = instance.result;
  function.primitive = entity.primitive;
  function.native = entity.native;
  if (entity.primitive) {
    uint32_t words = 0;
    for (const TypeRef parameter : instance.parameters) words += parameter->words;
    const PrimitiveInfo& info = primitive_info(*entity.primitive);
    LIMN_CHECK(words == info.argument_words && instance.result->words == info.result_words);
  }
  if (!instance.arguments.empty() && ++generic_functions_ > max_instances) {
    error(instance.origin, "too-large", "this makes more than {} versions of generic functions", max_instances);
  } else if (!entity.native) {
    pending_.push_back(&instance);
  }
  return *instance.function;
}

void Checker::lower(Instance& instance) {
  const ast::Decl& decl = *instance.entity->decl;
  if (std::exchange(instance.lowered, true) || decl.body == nullptr) return;
  ir::Function& function = module_.functions[*instance.function];
  function.code.reserve(decl.body->span.length / 4 + 8);
  function.operands.reserve(decl.body->span.length / 3 + 8);
  Body body{{module_, function}};
  const Override own_body(body_, &body);
  const Override<const Instance*> own_instance(instance_, &instance);
  const Locals scope(*this, instance.entity->module, instance.origin);
  bind_templates(*instance.entity, instance.arguments);
  for (uint32_t i = 0; i < decl.fields.size(); ++i) {
    const Span span = at(decl.fields[i].name.span);
    declare(decl.fields[i].name, computed(build(span).emit(Op::parameter, instance.parameters[i], {}, i), span));
  }
  if ((statements(decl.body->as<ast::Block>().statements) & exits_next) != 0 && decl.type != nullptr) {
    error(at(decl.name.span), "missing-return", "'{}' can reach its end without returning a value", function.name);
  }
}

}  // namespace limn::front
