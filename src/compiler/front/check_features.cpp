#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

struct Signature {
  size_t leading;         ///< How many parameters the renderer gives.
  std::string_view last;  ///< The struct of `std/` that the last of those is, or points to.
  std::string_view text;
  std::string_view held_as;
};

/// By `CallKind`.
constexpr std::array<Signature, 4> signatures{{
    {1, "Surface", "(s: ptr<function, Surface>, ...)", "SurfaceFunction"},
    {2, "Pixel", "(color: vec4f, p: Pixel, ...) -> vec4f", "Feature"},
    {1, "View", "(view: View, ...)", "Feature"},
    {1, "View", "(view: View, ...)", "Pipeline"},
}};

const Signature& signature_of(const Entity& entity) { return signatures[static_cast<size_t>(*entity.call_kind)]; }
std::string_view attribute_of(const Entity& entity) { return call_attributes[static_cast<size_t>(*entity.call_kind)]; }

}  // namespace

bool Checker::has_signature(const Entity& entity, Span span) {
  if (!entity.decl->type_parameters.empty() || entity.stage) {
    error(span, "bad-attribute", "a @{} function has no type parameters and no stage", attribute_of(entity));
    return false;
  }
  const std::span<const TypeRef> types = entity.instances->parameters;
  if (std::ranges::count(types, TypeKind::error, &ir::Type::kind) != 0) return false;
  const Signature& signature = signature_of(entity);
  const TypeRef color = ir::vector_type(ScalarKind::f32, 4);
  const bool is_effect = entity.call_kind == CallKind::pixel_effect;
  if (types.size() >= signature.leading && entity.instances->result == (is_effect ? color : ir::none_type())) {
    const TypeRef last = types[signature.leading - 1];
    const bool points = last->is(TypeKind::pointer) && last->space == ir::AddressSpace::function;
    const auto declared = type_entities_.find(points ? last->element : last);
    if (declared != type_entities_.end() && declared->second->module->standard() &&
        declared->first->name == signature.last && points == (entity.call_kind == CallKind::surface) &&
        (!is_effect || types[0] == color)) {
      return true;
    }
  }
  error(span, "bad-signature", "a @{} function is written 'fn {}{}'", attribute_of(entity),
        text(entity.decl->name.symbol), signature.text);
  return false;
}

uint32_t Checker::hook_of(const Entity& entity) {
  const ast::Attribute& marker = *attribute(*entity.decl, attribute_of(entity));
  if (entity.call_kind == CallKind::feature)
    return attribute_choice(marker, 0, hook_names).value_or(first_hook_after_scene);
  const auto later = attribute_choice(marker, 0, std::span(hook_names).subspan(first_hook_after_scene));
  return later ? first_hook_after_scene + *later : hook_of_effects;
}

void Checker::callable(Entity& entity) {
  if (std::exchange(entity.listed, true)) return;
  const ast::Decl& decl = *entity.decl;
  const Locals scope(*this, entity.module, {});
  const Override<const Instance*> no_instance(instance_, nullptr);
  ir::Function scratch;
  Body body{{module_, scratch}};
  const Override own_body(body_, &body);
  const Span span = at(decl.name.span);
  require_own_name(entity, fmt::format("a @{} function", attribute_of(entity)));
  if (!has_signature(entity, span)) return;

  Instance& instance = *entity.instances;
  const bool on_gpu = *entity.call_kind <= CallKind::pixel_effect;
  ir::Callable made{.kind = *entity.call_kind,
                    .function = function_of(instance),
                    .name = text(decl.name.symbol),
                    .span = span,
                    .full_name = full_name(entity),
                    .standard = entity.module->standard(),
                    .hook = hook_of(entity)};
  std::vector<ir::Member> members;
  uint64_t words = 0;
  for (size_t i = signature_of(entity).leading; i < decl.fields.size(); ++i) {
    const ast::Field& field = decl.fields[i];
    const TypeRef type = instance.parameters[i];
    words += type->words;
    if (!type->is_constructible() || words > ir::Types::max_words ||
        (on_gpu && type->holds_references && type != ir::texture_type(TextureDimension::d2))) {
      error(at(field.name.span), "bad-type", "a @{} function cannot take {}{}", attribute_of(entity), to_string(type),
            on_gpu ? ", only plain data and Textures" : "");
      return;
    }
    members.push_back({text(field.name.symbol), type});
    ir::Callable::Parameter& parameter = made.parameters.emplace_back(text(field.name.symbol), type);
    if (field.value == nullptr || type->holds_references) continue;
    if (const Value usual = value(*field.value, type); usual.is_constant()) parameter.usual = usual.constant();
  }
  entity.held = members.empty() ? ir::none_type() : module_.types.structure("Arguments", members);
  made.shape = static_cast<uint32_t>(entity.held->hash);
  if (!on_gpu) module_.exports.push_back({fmt::format("{}{}", Callable::export_mark, made.full_name), made.function});
  (on_gpu ? module_.chainables : module_.features).push_back(std::move(made));
}

/// No edit changes it but one that adds a call of the same function, earlier in the same caller.
uint32_t Checker::call_site(const Entity& callee) {
  const std::string_view caller = instance_ != nullptr ? full_name(*instance_->entity) : body_->build.function().name;
  const uint64_t pair = hash_text(caller, hash_text(text(callee.decl->name.symbol)));
  return static_cast<uint32_t>(hash_mix(pair, partial_calls_[pair]++));
}

/// Gives nothing unless the function is one that a renderer calls, and the call lacks what a renderer would give.
std::optional<Value> Checker::partial_call(Entity& entity, const Call& call) {
  if (entity.decl->attributes.empty()) return std::nullopt;
  if (!resolve(entity, call.span)) return Value();
  if (!entity.call_kind) return std::nullopt;
  callable(entity);
  if (entity.held == nullptr) return Value();
  const Signature& signature = signature_of(entity);
  const std::span<const TypeRef> types = entity.instances->parameters;
  const auto is_leading = [&](const Argument& each) { return each.value.type == types[signature.leading - 1]; };
  if (std::ranges::any_of(call.arguments, is_leading)) return std::nullopt;

  const ast::List<ast::Field> fields = entity.decl->fields.subspan(signature.leading);
  const std::span<const Argument*> slots = arena_.make_array<const Argument*>(fields.size());
  if (!assign_slots(fields, call, slots, true)) return Value();
  std::vector<Value> values;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (slots[i] == nullptr && fields[i].value == nullptr) {
      return error(call.span, "argument-count", "'{}' also needs a value for '{}'", call.name,
                   text(fields[i].name.symbol));
    }
    values.push_back(slots[i] != nullptr
                         ? slots[i]->value
                         : default_value(entity.module, fields[i], types[signature.leading + i], call.span));
  }
  Value arguments = string_constant("", call.span);
  if (!values.empty()) {
    const Value whole = assemble(entity.held, values, call.span);
    if (whole.failed()) return whole;
    const ValueId contents = emit(whole);
    ir::Builder& b = build(call.span);
    // It passes for a string, since code can neither look into one nor change it.
    const ValueId box = b.emit(ir::Op::box_new, module_.types.box(entity.held), {contents});
    arguments = computed(b.emit(ir::Op::bitcast, arguments.type, {box}), call.span);
  }
  Entity& record = *standard("features", signature.held_as);
  if (!resolve(record, call.span)) return Value();
  const std::array parts{string_constant(full_name(entity), call.span),
                         integer(ir::u32_type(), static_cast<uint32_t>(entity.held->hash), call.span),
                         integer(ir::u32_type(), call_site(entity), call.span), arguments};
  return assemble(record.value.type, parts, call.span);
}

}  // namespace limn::front
