#include <algorithm>

#include "compiler/front/checker.hpp"

namespace limn::front {
namespace {

constexpr std::array<std::string_view, 7> shader_attributes{"vertex",   "fragment", "tess_control", "tess_eval",
                                                            "geometry", "surface",  "pixel_effect"};

}  // namespace

/// Of `std/`, only what is used gets checked, but nothing uses a shader. An import of a whole module of `std/render/`
/// or of `std/effects` brings in the shaders of that too. Kernels wait for a `dispatch` or a program.
void Checker::find_shaders(SourceModule& module) {
  if (std::exchange(module.checked, true)) return;
  const auto marks_shader = [&](const ast::Attribute& each) {
    return std::ranges::count(shader_attributes, text(each.name.symbol)) != 0;
  };
  const auto imports_shaders = [&](const ast::Decl& decl) {
    return (decl.path.size() == 3 && text(decl.path[1].symbol) == "render") ||
           (decl.path.size() == 2 && text(decl.path[1].symbol) == "effects");
  };
  for (Entity& entity : module.entities) {
    const ast::Decl& decl = *entity.decl;
    const bool wanted = decl.kind == ast::DeclKind::program || imports_shaders(decl) ||
                        std::ranges::any_of(decl.attributes, marks_shader);
    if (!wanted || !resolve(entity, {})) continue;
    if (entity.stage) entry_point(entity);
    if (entity.chain) chainable(entity);
  }
}

Value Checker::variant_flag(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  const auto& node = decl.body->as<ast::Binding>();
  allow_attributes(decl.attributes, "variant ");
  if (node.keyword != Symbol::kw_var || node.space || node.value != nullptr || type(*node.type) != ir::bool_type()) {
    return error(at(decl.name.span), "bad-attribute", "this is written '@variant var {}: bool;'",
                 text(decl.name.symbol));
  }
  const ir::FunctionId id = new_function(text(decl.name.symbol));
  ir::Function& function = module_.functions[id];
  function.result = ir::bool_type();
  function.linked = entity.linked = ir::Linked::flag;
  ir::Builder b(module_, function);
  b.span = at(decl.name.span);
  b.statement(ir::Op::return_from, {b.number(ir::bool_type(), 0)});
  return {.type = ir::bool_type(), .id = id};
}

void Checker::require_own_name(const Entity& entity, std::string_view what) {
  const ast::Identifier name = entity.decl->name;
  if (entity.next_overload != nullptr || entity.module->home->names.at(name.symbol) != &entity) {
    error(at(name.span), "redeclared", "{} cannot share its name with another function", what);
  }
}

void Checker::chainable(Entity& entity) {
  const ast::Decl& decl = *entity.decl;
  const Locals scope(*this, entity.module, {});
  const Span span = at(decl.name.span);
  const bool is_surface = entity.chain == ChainKind::surface;
  const std::string_view what = is_surface ? "a @surface function" : "a @pixel_effect";
  require_own_name(entity, what);
  if (!decl.type_parameters.empty() || entity.stage) {
    error(span, "bad-attribute", "{} has no type parameters and no stage", what);
    return;
  }
  Instance& instance = *entity.instances;
  const std::span<const TypeRef> types = instance.parameters;
  if (std::ranges::count(types, TypeKind::error, &ir::Type::kind) != 0) return;
  const auto is_standard = [&](TypeRef type, std::string_view name) {
    const auto declared = type_entities_.find(type);
    return declared != type_entities_.end() && declared->second->module->standard() && type->name == name;
  };
  const TypeRef color = ir::vector_type(ScalarKind::f32, 4);
  const size_t leading = is_surface ? 1 : 2;
  const bool fits = types.size() >= leading &&
                    (is_surface ? types[0]->is(TypeKind::pointer) && types[0]->space == ir::AddressSpace::function &&
                                      is_standard(types[0]->element, "Surface") && decl.type == nullptr
                                : types[0] == color && is_standard(types[1], "Pixel") && instance.result == color);
  if (!fits) {
    error(span, "bad-signature", "{} is written 'fn {}{}'", what, text(decl.name.symbol),
          is_surface ? "(s: ptr<function, Surface>, ...)" : "(color: vec4f, p: Pixel, ...) -> vec4f");
    return;
  }
  ir::Chainable made{*entity.chain, function_of(instance), text(decl.name.symbol),
                     span,          full_name(entity),     entity.module->standard()};
  ir::Function scratch;
  Body body{{module_, scratch}};
  const Override own_body(body_, &body);
  for (size_t i = leading; i < types.size(); ++i) {
    const ast::Field& field = decl.fields[i];
    const TypeRef type = types[i];
    if (!type->is_constructible() || (type->holds_references && type != ir::texture_type(TextureDimension::d2))) {
      error(at(field.name.span), "bad-type", "{} takes plain data and Textures, not {}", what, to_string(type));
    }
    ir::Chainable::Parameter& parameter = made.parameters.emplace_back(text(field.name.symbol), type);
    if (field.value == nullptr || type->holds_references) continue;
    if (const Value usual = value(*field.value, type); usual.is_constant()) parameter.usual = usual.constant();
  }
  module_.chainables.push_back(std::move(made));
}

}  // namespace limn::front
