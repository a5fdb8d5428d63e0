#include "compiler/back/js/needs.hpp"

#include <algorithm>

#include "blueprint/primitive_table.hpp"

namespace limn::back::js {
namespace {

/// Empty for what the core has itself.
std::string_view part_for(Primitive primitive) {
  using enum Primitive;
  switch (primitive) {
    case texture_read:
    case texture_write:
    case layered_read:
    case layered_write:
    case mips_read: return "texels";
    case layered_create:
    case faces_copy:
    case mips_make: return "layers";
    case mesh_create:
    case mesh_counts:
    case shape_create: return "meshes";
    case reports:
    case report_string: return "reports";
    case touches:
    case pinch:
    case calendar: return "senses";
    case ui_control:
    case ui_text:
    case ui_plot: return "ui";
    case paint_shape:
    case paint_curve: return "paint";
    case paint_text:
    case text_size: return "text";
    case file_found:
    case image_load:
    case media_open: return "images";
    default: return primitive >= buffer_create && primitive <= append_header ? "buffers" : "";
  }
}

}  // namespace

Needs needs_of(const Program& program, const Reach& reach) {
  Needs needs{.standard = {{"present", {"present"}}}};
  for (const Primitive primitive : reach.primitives) needs.parts.insert(part_for(primitive));
  needs.parts.erase("");
  bool resamples = reach.primitives.contains(Primitive::mips_make);
  for (const uint32_t site : reach.sites) {
    const Blueprint& blueprint = program.blueprints[site];
    if (blueprint.compute) needs.parts.insert("kernels");
    if (blueprint.draw && blueprint.draw->samples > 1) needs.standard["present"].insert("fill_samples");
    // The format may be one that kernels cannot write, and must then be converted.
    resamples |= std::ranges::count(blueprint.bindings, BindingKind::storage_texture, &Binding::kind) != 0;
  }
  if (resamples) {
    needs.parts.insert("layers");
    needs.standard["resample"] = {"flat"};
    if (reach.primitives.contains(Primitive::layered_create)) needs.standard["resample"].insert({"layers", "volume"});
  }
  if (needs.parts.contains("text")) needs.parts.insert("paint");
  if (needs.parts.contains("paint")) needs.standard["painter"] = {"paint_over"};
  return needs;
}

std::string refusal_of(const Program& program, const Reach& reach) {
  const auto reaches = [&](Primitive first, Primitive last) {
    return reach.primitives.lower_bound(first) != reach.primitives.upper_bound(last);
  };
  if (reaches(Primitive::scene_create, Primitive::node_set_variant)) return "it has a scene";
  if (reaches(Primitive::mesh_load, Primitive::model_load)) return "it loads a glTF file";
  if (reaches(Primitive::material_changed, Primitive::model_parts)) return "it uses a material or a model";
  if (program.features || reaches(Primitive::view_plan, Primitive::view_open)) return "it has a render feature";
  return {};
}

}  // namespace limn::back::js
