#include "compiler/passes/cloner.hpp"
#include "compiler/passes/site_inputs.hpp"
#include "compiler/passes/stage_rules.hpp"
#include "compiler/passes/texture_code.hpp"

namespace limn::passes {

using namespace ir;

Cloner::Value Cloner::native(Native which, TypeRef type) {
  const bool on_buffer = !operands_.empty() && operand_type(0)->is(TypeKind::buffer);
  const bool in_kernel = context_.site != nullptr && stage() == ShaderStage::compute;
  if (which == Native::site_stretch)
    return {stage() == ShaderStage::fragment ? emit_stretch(build_, materialize(0)) : build_.number(type, 0)};
  if (which == Native::site_load_face) {  // It has the operands of a load, and then those of a sample.
    operands_ = in_kernel ? operands_.first(2) : operands_.subspan(2);
    which = in_kernel ? Native::site_load : Native::site_sample_level;
  }
  if (on_buffer || which == Native::site_store || which == Native::site_update ||
      (in_kernel && which == Native::site_load)) {
    return access(which, type);
  }
  if (const StageMask allowed = stages_for(which); (allowed & stage_bit(stage())) == 0) {
    return fail_in_stage(fmt::format("'{}'", spelling(which)), allowed);
  }
  context_.shader.differentiates |= needs_derivatives(which);
  if (in_kernel && is_on_image(which)) return on_bound_image(which, type);
  if (!is_on_texture(which)) return copy(Op::native, type, static_cast<uint32_t>(which));
  if (context_.site == nullptr && operand_type(0)->is_layered())
    return fail("host-only", "only sites can read a {}", to_string(operand_type(0)));
  if (in_kernel && !note_access(Native::site_sample, false)) return {};
  const std::optional<uint32_t> bound = context_.inputs.texture(context_.shader, operand(0).path, stage());
  if (!bound) return fail_to_bind("too-many-textures", "textures");
  if (which == Native::site_filters_itself || which == Native::site_has_mips) {
    if (context_.site == nullptr) return {build_.number(type, 0)};
    const uint32_t flag = which == Native::site_has_mips ? Binding::mips_flag : 0;
    return {build_.emit(Op::filters_itself, type, {}, context_.shader.variables[*bound].binding + flag)};
  }
  const ValueId image = variable(*bound);
  if (which == Native::site_size) return {build_.convert(emit_texture_size(build_, image), ScalarKind::i32)};
  if (which != Native::site_load) return sample(which, image, *bound);
  return {emit_texture_load(build_, image, materialize(1))};
}

std::optional<uint32_t> Cloner::note_access(Native which, bool own) {
  Result<uint32_t> noted = context_.inputs.of_site()->accesses().add(operand(0).path, which, own, stage());
  if (noted) return *noted;
  report(noted.error().id, std::move(noted.error().message));
  return std::nullopt;
}

Cloner::Value Cloner::access(Native which, TypeRef type) {
  if (context_.site == nullptr) return fail_host_only("this");
  const bool indexed = operands_.size() > 1 && which != Native::append_push;
  const std::optional<uint32_t> noted = note_access(which, indexed && operand(1).own);
  if (!noted) return {};
  std::vector<ValueId> rest(operands_.size() - 1);
  for (size_t i = 0; i < rest.size(); ++i) rest[i] = materialize(i + 1);
  return {build_.emit(Op::access, type, rest, *noted)};
}

/// One of WGSL's texture functions in a `dispatch`, where textures and samplers are paths.
Cloner::Value Cloner::on_bound_image(Native which, TypeRef type) {
  std::vector<ValueId> given(operands_.size());
  std::optional<uint32_t> texture;
  for (size_t i = 0; i < given.size(); ++i) {
    const PathId path = operand(i).path;
    if (path == 0 || !operand_type(i)->is_handle()) {
      given[i] = materialize(i);
      continue;
    }
    const std::optional<uint32_t> bound = texture
                                              ? context_.inputs.of_site()->raw_sampler(context_.shader, *texture, path)
                                              : texture = context_.inputs.texture(context_.shader, path, stage());
    if (!bound) return fail_to_bind("too-many-textures", "textures or samplers");
    given[i] = variable(*bound);
  }
  return {build_.native(which, type, given)};
}

Cloner::Value Cloner::sample(Native which, ValueId image, uint32_t texture) {
  const PathId filter = path_of(operand(1));
  const PathId wrap = path_of(operand(2));
  if (filter == 0 || wrap == 0) {
    return fail("chosen-on-gpu", "the '{}' of a sample cannot be worked out on the GPU; choose it before the site",
                filter == 0 ? "filter" : "wrap");
  }
  if (context_.site == nullptr && (paths_[filter].op != Op::constant || paths_[wrap].op != Op::constant))
    return fail("chosen-on-gpu", "outside a site, the filter and the wrap of a sample must be constants");
  const std::optional<uint32_t> bound = context_.inputs.sampler(context_.shader, texture, filter, wrap, stage());
  if (!bound) return fail_to_bind("too-many-samplers", "combinations of texture, filter and wrap");
  const ValueId sampler = variable(*bound);
  const ValueId uv = materialize(3);
  std::optional<ValueId> level;
  if (which == Native::site_sample_level) level = materialize(4);
  if (!level && stage() != ShaderStage::fragment) level = build_.number(f32_type(), 0);
  return {emit_texture_sample(build_, image, sampler, uv, level)};
}

}  // namespace limn::passes
