#include <fmt/format.h>

#include <cmath>

#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

using ir::AddressSpace;
using ir::GlobalKind;
using ir::Op;
using ir::to_string;

constexpr uint32_t max_id = 65535;

}  // namespace

Value Checker::variable(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  if (!strict() && attribute(decl, "variant") != nullptr) return variant_flag(entity);
  const auto& node = decl.body->as<ast::Binding>();
  ir::Global global{.name = std::string(full_name(entity)),
                    .kind = GlobalKind::state,
                    .span = at(decl.name.span),
                    .gpu = {text(decl.name.symbol)}};
  if (const ast::Attribute* called = attribute(decl, "called"); called != nullptr && scope_.module->file->translated) {
    const std::string_view name = called->arguments[0].value->as<ast::String>().texts[0];
    global.name.replace(global.name.size() - global.gpu.name.size(), global.gpu.name.size(), name);
    global.gpu.name = {module_.arena.copy<char>(name).data(), name.size()};
  }
  if (node.space) {
    const std::optional<Memory> where = memory(node.space, node.access);
    if (!where) return {};
    if (where->space == AddressSpace::function) {
      return error(at(node.space.span), "bad-type", "var<function> belongs in a function");
    }
    global.kind = where->space == AddressSpace::per_invocation ? GlobalKind::per_invocation : GlobalKind::gpu;
    global.gpu.space = where->space;
    global.gpu.access = where->access;
  }
  const TypeRef declared = node.type != nullptr ? type(*node.type) : nullptr;
  if (declared != nullptr && declared->is(TypeKind::error)) return {};
  if (!node.space && declared != nullptr && declared->is_handle() && node.keyword == Symbol::kw_var) {
    global.kind = GlobalKind::gpu;
    global.gpu.space = AddressSpace::handle;
    global.gpu.access = declared->is(TypeKind::image) ? declared->access : BindingAccess::read;
  }
  if (!(global.kind == GlobalKind::gpu ? gpu_variable(decl, declared, global) : host_variable(decl, global))) return {};
  if (!named_group(decl, global)) return {};
  global.gpu.type = global.type;
  global.first_declared = entity.first_declared;
  const bool writable = node.keyword == Symbol::kw_var && global.kind != GlobalKind::environment &&
                        global.gpu.access != BindingAccess::read;
  module_.globals.push_back(global);
  return {.type = global.type,
          .id = static_cast<uint32_t>(module_.globals.size() - 1),
          .form = Value::Form::place,
          .access = writable ? Value::Access::write : Value::Access::read};
}

/// CPU state, or a `var<private>`, of which the CPU has a copy too.
bool Checker::host_variable(const ast::Decl& decl, ir::Global& global) {
  const auto& node = decl.body->as<ast::Binding>();
  const bool is_state = global.kind == GlobalKind::state;
  if (is_state && (strict() || attribute(decl, "binding") != nullptr)) {
    error(global.span, "bad-type", "this variable needs an address space, as in var<uniform> or var<private>");
    return false;
  }
  allow_attributes(decl.attributes, is_state ? "slider toggle color uniform " : "", "environment ");
  if (attribute(decl, "environment") != nullptr) {
    global.kind = GlobalKind::environment;
    global.type = type(*node.type);
    LIMN_CHECK(global.type->words == words_of<Environment>);
    return true;
  }
  global.initializer = new_function(global.gpu.name);
  std::vector<uint32_t>& unset = body_->build.function().unset;
  Body body{{module_, module_.functions[global.initializer]}};
  const Override own_body(body_, &body);
  const Override folding(folding_overrides_, !is_state || attribute(decl, "uniform") != nullptr);
  Value first = initial_value(node, node.value != nullptr ? value(*node.value) : Value());
  if (node.value != nullptr && !first.type->holds_references) {
    if (folding_overrides_) first = require_constant(first);
    if (first.is_constant()) global.gpu.first_value = first.constant();
  }
  global.type = storable(first.type, global.span);
  if (global.type->is(TypeKind::error)) return false;
  global.widget = widget(decl, global.type);
  const ValueId stored = emit(first);
  ir::Builder& b = build(global.span);
  const auto own_index = static_cast<uint32_t>(module_.globals.size());
  b.statement(Op::store, {b.emit(Op::global, b.pointer_to(global.type), {}, own_index), stored});
  unset = b.function().unset;
  return is_state || fits_memory(global.type, {global.gpu.space, global.gpu.access}, global.span);
}

bool Checker::gpu_variable(const ast::Decl& decl, TypeRef declared, ir::Global& global) {
  ir::GpuVariable& variable = global.gpu;
  const bool may_be_named = variable.is_bound() && !strict();
  allow_attributes(decl.attributes, may_be_named          ? "group binding uniform "
                                    : variable.is_bound() ? "group binding "
                                                          : "");
  if (const ast::Expr* given = decl.body->as<ast::Binding>().value) {
    error(at(given->span), "bad-type", "a variable in {} memory cannot have a first value", to_string(variable.space));
    return false;
  }
  global.type = declared;
  if (!declared->is_handle() || variable.space != AddressSpace::handle) {
    if (!fits_memory(declared, {variable.space, variable.access}, global.span)) return false;
  }
  if (!variable.is_bound()) return true;
  const ast::Attribute* group = attribute(decl, "group");
  const ast::Attribute* binding = attribute(decl, "binding");
  if (attribute(decl, "uniform") != nullptr ? group != nullptr || binding != nullptr
                                            : group == nullptr || binding == nullptr) {
    error(global.span, "bad-attribute", "'{}' needs @group and @binding{}", variable.name,
          may_be_named ? ", or else @uniform(frame), @uniform(material) or @uniform(draw)" : "");
  } else if (group != nullptr) {
    variable.group = attribute_number(*group, 0).value_or(0);
    variable.binding = attribute_number(*binding, 0).value_or(0);
  }
  return true;
}

bool Checker::named_group(const ast::Decl& decl, ir::Global& global) {
  const ast::Attribute* uniform = attribute(decl, "uniform");
  if (uniform == nullptr) return true;
  if (global.type->is_layered()) {
    error(global.span, "bad-type", "only sites take a {}; here, use WGSL's '{}<f32>' and a sampler",
          to_string(global.type), generator_name(global.type->image));
    return false;
  }
  const bool is_struct = global.type->is(TypeKind::structure) || global.type->is(TypeKind::box);
  if (global.type->holds_references && !global.type->is(TypeKind::texture) && !is_struct) {
    error(global.span, "bad-type", "a uniform is plain data, a texture, a sampler or a struct, not {}",
          to_string(global.type));
    return false;
  }
  global.in_named_group = true;
  global.gpu.group = attribute_choice(*uniform, 0, named_groups).value_or(0);
  return true;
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

/// The value is settled now: by the options, else by the default, else by a stand-in.
Value Checker::override_binding(Entity& entity) {
  const auto& node = entity.decl->body->as<ast::Binding>();
  const std::string_view name = text(node.name.symbol);
  const Span span = at(node.name.span);
  allow_attributes(entity.decl->attributes, "id ");
  const ast::Attribute* numbered = attribute(*entity.decl, "id");
  const std::optional<uint32_t> given_id = numbered != nullptr ? attribute_number(*numbered, 0, max_id) : std::nullopt;
  const std::string id = given_id ? std::to_string(*given_id) : std::string(name);
  override_keys_.emplace(name);
  if (given_id && !override_keys_.insert(id).second) error(span, "redeclared", "another override has this @id too");

  const Value given = node.value != nullptr ? override_value(*node.value) : Value();
  const TypeRef declared = node.type != nullptr ? type(*node.type) : concrete(given.type);
  if (declared->is(TypeKind::error)) return {};
  if (!declared->is(TypeKind::scalar)) {
    return error(span, "bad-type", "an override is a number or a bool, not {}", to_string(declared));
  }
  const Value usual = node.value != nullptr ? convert(given, declared) : Value();
  for (const auto& [key, number] : inputs_.options.overrides) {
    if (key != name && key != id) continue;
    body_->build.function().unset.clear();
    const bool whole = ir::is_integer(declared->scalar);
    if (!std::isfinite(number) || (whole && (number != std::trunc(number) || std::abs(number) > UINT32_MAX))) {
      return error(span, "bad-override", "'{}' is {}, and cannot be set to {}", name, to_string(declared), number);
    }
    const TypeRef abstract = ir::scalar_type(whole ? ScalarKind::abstract_int : ScalarKind::abstract_float);
    const ir::Scalar scalar = whole ? ir::Scalar{static_cast<int64_t>(number)} : ir::Scalar{.real = number};
    return cast(constant({abstract, arena_.make<ir::Scalar>(scalar)}, span), declared->scalar, span);
  }
  if (node.value != nullptr) return usual;
  note_unset(name);
  return cast(integer(ir::i32_type(), 1, span), declared->scalar, span);
}

/// A constant that may depend on overrides. It leaves one of those in `last_override_`, or else null.
Value Checker::override_value(const ast::Expr& expr) {
  const Override folding(folding_overrides_, true);
  last_override_ = nullptr;
  return require_constant(detached(expr));
}

/// A size that `override_value` has just given. If overrides make it too small, they count as not yet set.
std::optional<uint32_t> Checker::override_count(const ast::Expr& expr, const Value& count) {
  if (whole_numbers(count, 1).failed()) return std::nullopt;
  if (count.scalars->integer > 0) return static_cast<uint32_t>(count.scalars->integer);
  if (last_override_ == nullptr) {
    error(at(expr.span), "bad-type", "this size must be above zero");
    return std::nullopt;
  }
  note_unset(text(last_override_->decl->name.symbol));
  return 1;
}

void Checker::note_unset(std::string_view name) {
  std::vector<std::string_view>& all = module_.unset_overrides;
  const auto which = static_cast<uint32_t>(std::ranges::find(all, name) - all.begin());
  if (which == all.size()) all.push_back(name);
  body_->build.function().unset.push_back(which);
}

void Checker::check_override_names() {
  for (const auto& [key, number] : inputs_.options.overrides) {
    if (override_keys_.contains(key)) continue;
    const std::vector<std::string_view> known(override_keys_.begin(), override_keys_.end());
    Diagnostic unknown{"unknown-override",
                       fmt::format("there is no override '{}'{}", key, suggest(key, known)),
                       {entry_->file->source->name()}};
    if (inputs_.options.open_ended) unknown.severity = Severity::warning;
    diagnostics_.add(std::move(unknown));
  }
}

}  // namespace limn::front
