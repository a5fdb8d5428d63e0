#include <fmt/format.h>

#include <algorithm>

#include <bit>

#include "compiler/front/checker.hpp"

namespace limn::front {

using ir::Op;

bool Checker::resolve(Entity& entity, Span use) {
  if (entity.state != Entity::State::resolved && !resolve_now(entity, use)) return false;
  if (!entity.unset.empty() && body_ != nullptr) {
    std::vector<uint32_t>& unset = body_->build.function().unset;
    for (const uint32_t each : entity.unset) {
      if (std::ranges::count(unset, each) == 0) unset.push_back(each);
    }
  }
  return true;
}

bool Checker::resolve_now(Entity& entity, Span use) {
  using enum Entity::State;
  if (entity.state == failed) return false;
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
  const Override not_folding(folding_overrides_, false);
  const Override evaluated(never_evaluated_, false);
  const Override<const Entity*> no_override(last_override_, nullptr);
  entity.value = resolve_kind(entity);
  if (!scratch.unset.empty()) entity.unset = arena_.copy<uint32_t>(scratch.unset);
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
      if (decl.body->as<ast::Binding>().keyword == Symbol::kw_override) return override_binding(entity);
      if (decl.body->as<ast::Binding>().keyword != Symbol::kw_const) return variable(entity);
      allow_attributes(decl.attributes, "");
      return constant_binding(decl.body->as<ast::Binding>());
    case ast::DeclKind::program: return program(entity);
    case ast::DeclKind::assertion:
      allow_attributes(decl.attributes, "");
      assertion(decl.body->as<ast::Assertion>());
      return nothing;
  }
  LIMN_UNREACHABLE();
}

/// The declared type, or else that of the default value.
TypeRef Checker::field_type(const ast::Field& field) {
  if (field.type == nullptr && field.value == nullptr) {
    return error(at(field.name.span), "missing-type", "'{}' needs a type", text(field.name.symbol)).type;
  }
  if (field.type == nullptr) return concretize(detached(*field.value)).type;
  const TypeRef declared = type(*field.type);
  if (field.value != nullptr && !scope_.module->embedded()) convert(detached(*field.value), declared);
  return declared;
}

TypeRef Checker::structure(Entity& entity) {
  constexpr size_t max_members = 1023;
  const ast::Decl& decl = *entity.decl;
  const Span span = at(decl.name.span);
  allow_attributes(decl.attributes, strict() ? "" : "reference ", "constructor numeric watched ");
  std::vector<ir::Member> members;
  std::vector<std::optional<ir::Varying>> ports;
  uint64_t bytes = 0;
  bool failed = false;
  for (const ast::Field& field : decl.fields) {
    if (!enabled(field.attributes)) continue;
    if (members.size() == max_members) {
      return error(at(field.name.span), "too-large", "a struct has at most {} members", max_members).type;
    }
    if (std::ranges::count(members, text(field.name.symbol), &ir::Member::name) != 0) {
      error(at(field.name.span), "redeclared", "this struct already has a member '{}'", text(field.name.symbol));
    }
    const std::optional<ir::Member> member = struct_member(field, &field == &decl.fields.back());
    failed |= !member;
    if (!member) continue;
    members.push_back(*member);
    bytes = align_up(bytes, member->alignment) + member->size;
    if (field.attributes.empty()) continue;
    ports.resize(members.size() - 1);
    ports.push_back(port_of(field.attributes, member->type, field.name));
  }
  if (failed) return Value().type;
  if (members.empty()) return error(span, "empty-type", "a struct needs at least one member").type;
  const uint32_t alignment = std::ranges::max(members, {}, &ir::Member::alignment).alignment;
  if (align_up(bytes, alignment) > ir::Types::max_bytes)
    return error(span, "too-large", "a type must be under 4 GiB").type;
  TypeRef result = module_.types.structure(text(decl.name.symbol), members);
  if (attribute(decl, "reference") != nullptr) {
    if (storable(result, span) != result) return Value().type;
    result = module_.types.box(result);
  }
  if (!ports.empty()) {
    ports.resize(members.size());
    entity.ports = arena_.copy<std::optional<ir::Varying>>(ports);
    check_member_ports(entity.ports);
  }
  type_entities_[result] = &entity;
  return result;
}

std::optional<ir::Member> Checker::struct_member(const ast::Field& field, bool is_last) {
  allow_attributes(field.attributes, "align size location builtin interpolate invariant blend_src ");
  TypeRef type = field_type(field);
  if (!is_last || !type->unsized || !type->is(TypeKind::array)) type = nestable(type, at(field.name.span));
  if (type->is(TypeKind::error)) return std::nullopt;
  ir::Member member{text(field.name.symbol), type, type->alignment, type->size};
  if (const ast::Attribute* align = attribute(field.attributes, "align")) {
    member.alignment = attribute_number(*align, type->alignment).value_or(type->alignment);
    if (!std::has_single_bit(member.alignment)) {
      error(at(align->name.span), "bad-attribute", "an alignment is a power of two");
      return std::nullopt;
    }
  }
  if (const ast::Attribute* size = attribute(field.attributes, "size")) {
    if (type->unsized) error(at(size->name.span), "bad-attribute", "an array with no length cannot have a @size");
    member.size = attribute_number(*size, type->size).value_or(type->size);
  }
  return member;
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

void Checker::function_attributes(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  if (!entity.module->embedded()) {
    allow_attributes(decl.attributes,
                     strict() ? "must_use diagnostic vertex fragment compute workgroup_size "
                              : "must_use diagnostic vertex fragment compute workgroup_size tess_control tess_eval "
                                "geometry export property operator surface pixel_effect feature pipeline ",
                     "internal hook unrolled ");
  }
  if (decl.body != nullptr) filter_diagnostics(decl.attributes, decl.body->span);
  for (const ast::Attribute& each : decl.attributes) {
    const std::string_view name = text(each.name.symbol);
    entity.property |= name == "property";
    if (name == "must_use" && decl.type == nullptr)
      error(at(each.name.span), "bad-attribute", "this has no result to use");
    for (auto stage = ShaderStage::vertex; stage <= ShaderStage::geometry;
         stage = static_cast<ShaderStage>(static_cast<int>(stage) + 1)) {
      if (name != name_of(stage)) continue;
      if (entity.stage || (!decl.type_parameters.empty() && stage != ShaderStage::compute)) {
        error(at(each.name.span), "bad-attribute",
              "an entry point has one stage, and only a compute stage has type parameters");
      }
      entity.stage = stage;
    }
    if (const auto kind = std::ranges::find(call_attributes, name); kind != call_attributes.end()) {
      if (entity.call_kind) error(at(each.name.span), "bad-attribute", "a renderer calls a function in one way only");
      entity.call_kind = static_cast<CallKind>(kind - call_attributes.begin());
    }
    if (name == "hook") entity.linked = ir::Linked::hook;
    if (!entity.module->embedded()) continue;
    entity.evaluable |= name == "const";
    entity.takes_bit_range |= name == "bit_range";
    entity.appends_parts |= name == "appends_parts";
    entity.gives_layout |= name == "gives_layout";
    if (name == "intrinsic") entity.intrinsic = ir::find_op(attribute_word(each));
    if (name == "host") entity.primitive = find_primitive(attribute_word(each));
    if (name == "gpu") entity.native = ir::find_native(attribute_word(each));
  }
  const ast::Attribute* size = attribute(decl, "workgroup_size");
  if ((size != nullptr) != (entity.stage == ShaderStage::compute)) {
    error(at(decl.name.span), "bad-attribute", "@compute and @workgroup_size go together");
  }
}

Instance* Checker::instantiate(Entity& entity, std::span<const TemplateArgument> arguments, Span origin) {
  for (Instance* known = entity.instances; known != nullptr; known = known->next) {
    if (std::ranges::equal(known->arguments, arguments)) return known;
  }
  const ast::Decl& decl = *entity.decl;
  const Locals scope(*this, entity.module, origin);
  bind_templates(entity, arguments);
  const std::string_view of_ports = entity.stage ? "location builtin interpolate invariant " : "";
  const std::span<TypeRef> parameters = arena_.make_array<TypeRef>(decl.fields.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    allow_attributes(decl.fields[i].attributes, of_ports);
    const TypeRef given = field_type(decl.fields[i]);
    parameters[i] =
        given->is(TypeKind::pointer) || given->is_handle() ? given : storable(given, at(decl.fields[i].name.span));
  }
  allow_attributes(decl.result_attributes, of_ports);
  const TypeRef result = decl.type != nullptr ? storable(type(*decl.type), at(decl.type->span)) : ir::none_type();
  for (Entity* other = entity.module->home->names.at(decl.name.symbol); arguments.empty() && other != nullptr;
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
  function.linked = entity.linked;
  function.strict = entity.module->file->strict;
  if (entity.primitive) {
    uint32_t words = 0;
    for (const TypeRef parameter : instance.parameters) words += parameter->words;
    const PrimitiveInfo& info = primitive_info(*entity.primitive);
    LIMN_CHECK((words == info.argument_words || info.argument_words == PrimitiveInfo::any) &&
               instance.result->words == info.result_words);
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
  if ((block(decl.body->as<ast::Block>()) & exits_next) != 0 && decl.type != nullptr) {
    error(at(decl.name.span), "missing-return", "'{}' can reach its end without returning a value", function.name);
  }
}

}  // namespace limn::front
