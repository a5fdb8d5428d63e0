#include "compiler/front/predeclared.hpp"

#include <fmt/core.h>

#include <bit>

#include "compiler/ir/images.hpp"

namespace limn::front {

using Kind = Builtin::Kind;

Predeclared::Predeclared(Symbols& symbols) : symbols_(symbols) {
  declare_types();
  declare_images();
  declare_functions();
  const size_t of_wgsl = names_.size();
  declare_additions();
  for (const Symbol name : std::span(names_).subspan(of_wgsl)) builtins_[index(name)].in_wgsl = false;
}

void Predeclared::declare(std::string_view name, Builtin builtin) {
  const size_t at = index(names_.emplace_back(symbols_.intern(name)));
  builtins_.resize(std::max(builtins_.size(), at + 1));
  builtins_[at] = builtin;
}

void Predeclared::declare(ir::TypeRef named) { declare(ir::to_string(named), {Kind::type, named}); }

void Predeclared::declare_types() {
  declare(ir::bool_type());
  for (const ScalarKind scalar : {ScalarKind::i32, ScalarKind::u32, ScalarKind::f32, ScalarKind::f16}) {
    for (uint32_t width = 1; width <= 4; ++width) declare(ir::vector_type(scalar, width));
  }
  for (uint32_t rows = 2; rows <= 4; ++rows) {
    declare(fmt::format("vec{}", rows), {.kind = Kind::vector, .rows = rows});
    for (uint32_t columns = 2; columns <= 4; ++columns) {
      declare(fmt::format("mat{}x{}", columns, rows), {.kind = Kind::matrix, .columns = columns, .rows = rows});
      declare(ir::matrix_type(ScalarKind::f32, columns, rows));
      declare(ir::matrix_type(ScalarKind::f16, columns, rows));
    }
  }
  declare("array", {Kind::array});
  declare("atomic", {Kind::atomic});
  declare("ptr", {Kind::pointer});
}

void Predeclared::declare_images() {
  using enum ir::ImageClass;
  using enum TextureDimension;
  const auto add = [&](ir::Image shape) {
    declare(generator_name(shape), {.kind = Kind::image, .index = std::bit_cast<uint32_t>(shape)});
  };
  for (const TextureDimension each : {d1, d2, d2_array, cube, cube_array, d3}) add({sampled, each});
  for (const TextureDimension each : {d2, d2_array, cube, cube_array}) add({depth, each});
  for (const TextureDimension each : {d1, d2, d2_array, d3}) add({storage, each});
  add({sampled, d2, true});
  add({depth, d2, true});
  add({external});
  declare(ir::sampler_type(false));
  declare(ir::sampler_type(true));
}

void Predeclared::declare_functions() {
  for (uint32_t i = 0; i < ir::scalar_ops().size(); ++i) {
    const std::string_view name = ir::scalar_ops()[i].spelling;
    if (!name.empty() && name[0] >= 'a' && name[0] <= 'z') declare(name, {.kind = Kind::op, .index = i});
  }
  for (auto i = static_cast<uint32_t>(ir::Native::subgroup_add); i <= static_cast<uint32_t>(ir::Native::end_strip);
       ++i) {
    const std::string_view name = spelling(static_cast<ir::Native>(i));
    if (!name.empty()) declare(name, {.kind = Kind::native, .index = i});
  }
  declare("select", {Kind::select});
  declare("bitcast", {Kind::bitcast});
  declare("modf", {Kind::modf});
  declare("frexp", {Kind::frexp});
  declare("ldexp", {Kind::ldexp});
}

void Predeclared::declare_additions() {
  declare(ir::scalar_type(ScalarKind::f64));
  for (const ir::TypeKind kind : {ir::TypeKind::string, ir::TypeKind::texture, ir::TypeKind::mesh}) {
    declare(ir::simple_type(kind));
  }
  for (const TextureDimension each : {TextureDimension::d2_array, TextureDimension::cube, TextureDimension::d3}) {
    declare(ir::texture_type(each));
  }
  for (uint32_t i = 0; i < host_enums().size(); ++i)
    declare(host_enums()[i].name, {.kind = Kind::host_enum, .index = i});
  declare("vec", {Kind::vector});
  declare("mat", {Kind::matrix});
  declare("list", {Kind::list});
  for (uint32_t i = 0; i < buffer_kind_names.size(); ++i)
    declare(buffer_kind_names[i], {.kind = Kind::buffer, .index = i});
  declare("print", {Kind::print});
  declare("dispatch", {Kind::dispatch});
}

}  // namespace limn::front
