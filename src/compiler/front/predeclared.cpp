#include "compiler/front/predeclared.hpp"

#include <fmt/core.h>

#include "compiler/ir/constant.hpp"

namespace limn::front {

Predeclared::Predeclared(Symbols& symbols) {
  using enum Builtin::Kind;
  const auto declare = [&](std::string_view name, Builtin builtin) {
    const size_t at = index(names_.emplace_back(symbols.intern(name)));
    builtins_.resize(std::max(builtins_.size(), at + 1));
    builtins_[at] = builtin;
  };
  const auto declare_type = [&](ir::TypeRef named) { declare(ir::to_string(named), {type, named}); };

  for (const ScalarKind scalar : {ScalarKind::i32, ScalarKind::u32, ScalarKind::f32, ScalarKind::f16}) {
    for (uint32_t width = 1; width <= 4; ++width) declare_type(ir::vector_type(scalar, width));
  }
  for (uint32_t rows = 2; rows <= 4; ++rows) {
    declare(fmt::format("vec{}", rows), {.kind = vector, .rows = rows});
    for (uint32_t columns = 2; columns <= 4; ++columns) {
      declare(fmt::format("mat{}x{}", columns, rows), {.kind = matrix, .columns = columns, .rows = rows});
      declare_type(ir::matrix_type(ScalarKind::f32, columns, rows));
    }
  }
  declare_type(ir::bool_type());
  declare_type(ir::scalar_type(ScalarKind::f64));
  for (const ir::TypeKind kind : {ir::TypeKind::string, ir::TypeKind::texture, ir::TypeKind::mesh}) {
    declare_type(ir::simple_type(kind));
  }
  for (uint32_t i = 0; i < host_enums().size(); ++i) declare(host_enums()[i].name, {.kind = host_enum, .index = i});
  for (uint32_t i = 0; i < ir::scalar_ops().size(); ++i) {
    const std::string_view name = ir::scalar_ops()[i].spelling;
    if (!name.empty() && name[0] >= 'a' && name[0] <= 'z') declare(name, {.kind = op, .index = i});
  }
  declare("vec", {vector});
  declare("mat", {matrix});
  declare("array", {array});
  declare("list", {list});
  declare("ptr", {pointer});
  declare("select", {select});
  declare("bitcast", {bitcast});
  declare("print", {print});
}

}  // namespace limn::front
