#include "app/export/usage.hpp"

#include <algorithm>
#include <set>

#include "blueprint/opcodes.hpp"
#include "blueprint/primitive_table.hpp"

namespace limn::app {
namespace {

constexpr std::array<std::pair<ShaderFeature, std::string_view>, 5> optional_features{
    {{ShaderFeature::f16, "shader-f16"},
     {ShaderFeature::subgroups, "subgroups"},
     {ShaderFeature::clip_distances, "clip-distances"},
     {ShaderFeature::dual_source_blending, "dual-source-blending"},
     {ShaderFeature::primitive_index, "primitive-index"}}};

}  // namespace

Usage Usage::of(const ShaderFile& file) {
  std::set<Primitive> called;
  for (const Instruction& each : file.program->bytecode.code) {
    if (each.op == Opcode::primitive) called.insert(static_cast<Primitive>(each.b));
  }
  const auto calls = [&](auto... primitives) { return (called.contains(primitives) || ...); };
  const auto is_widget = [](const Variable& each) { return each.widget.has_value(); };
  using enum Primitive;
  Usage usage{.widgets = calls(ui_control, ui_text, ui_plot) || std::ranges::any_of(file.program->variables, is_widget),
              .media = calls(media_open),
              .images = calls(image_load, model_load),
              .text = calls(paint_text, text_size),
              .files = calls(file_found, image_load, media_open, mesh_load, model_load),
              .whole_models = calls(model_load)};
  for (const auto& feature : optional_features) {
    const auto needs_it = [&](const NamedBlueprint& each) { return each.blueprint.features.has(feature.first); };
    if (std::ranges::any_of(file.blueprints, needs_it)) usage.features.push_back(feature.second);
  }
  return usage;
}

}  // namespace limn::app
