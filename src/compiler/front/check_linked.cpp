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
    if (entity.call_kind) callable(entity);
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

}  // namespace limn::front
