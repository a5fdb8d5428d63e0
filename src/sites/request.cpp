#include "sites/request.hpp"

#include <algorithm>
#include <bit>

#include "engine/build.hpp"

namespace limn::sites {
namespace {

std::string_view name_of(DepthConvention convention) {
  return convention == DepthConvention::reversed ? "reversed" : "standard";
}

Result<> check_state(const DrawState& draw) {
  if (draw.targets == 0 || draw.targets > rhi::max_color_targets) {
    return fail("too-many-targets", "a site draws into 1 to {} targets, and this has {}", rhi::max_color_targets,
                draw.targets);
  }
  if (draw.samples != 1 && draw.samples != 4) return fail("bad-samples", "`samples:` is 1 or 4, not {}", draw.samples);
  if (draw.depth == DepthConvention::none && (draw.writes_depth || draw.compare)) {
    return fail("no-depth", "this draw {} depth but has none; add `depth: .reversed` or `depth: .standard`",
                draw.writes_depth ? "writes" : "compares");
  }
  return {};
}

Result<> read_targets(Store& store, const DrawState& draw, const Word* arguments, Request& request) {
  for (; request.target_count < draw.targets; ++request.target_count) {
    Texture* target = store.texture(arguments[SiteArguments::first_target + request.target_count]);
    if (!target) return no_resource("the target");
    LIMN_TRY(check_writable(*target));
    if (std::ranges::count(request.targets(), target) != 0) {
      return fail("repeated-target", "`into:` names one texture twice; each target must be a texture of its own");
    }
    request.all_targets[request.target_count] = target;
    request.onto_canvas |= target == &store.canvas();
    if (const engine::Shape& first = request.all_targets[0]->shape; first.size() != target->shape.size()) {
      return fail("mismatched-targets", "the targets must be of one size, and these are {} and {}", to_string(first),
                  to_string(target->shape));
    }
  }
  return {};
}

Result<> check_formats(const rhi::Device& device, const DrawState& draw, const Request& request) {
  for (const Texture* target : request.targets()) {
    const FormatInfo& format = format_info(target->shape.format);
    if (request.blend != Blend::replace && !device.can_blend(target->shape.format)) {
      return fail("unblendable-format",
                  "this device cannot blend into `{}`; use `blend: .replace`, or a format such as "
                  "`rgba16float`",
                  format.name);
    }
    if (draw.samples > 1 && !format.multisample) {
      return fail("bad-samples", "`{}` cannot be drawn with {} samples; use a format such as `rgba16float`",
                  format.name, draw.samples);
    }
  }
  return {};
}

Result<> check_depth(const DrawState& draw, const Texture::State& target) {
  if (draw.depth == DepthConvention::none || target.depth == DepthConvention::none) return {};
  if (draw.depth != target.depth) {
    return fail("depth-convention", "the target holds {} depth, and this draw uses {}; clear the target first",
                name_of(target.depth), name_of(draw.depth));
  }
  if (draw.samples != target.depth_samples) {
    return fail("depth-samples",
                "the target's depth was drawn with `samples: {}`, and this draw has {}; give both the "
                "same, or clear the target first",
                target.depth_samples, draw.samples);
  }
  return {};
}

Result<> check_inputs(Store& store, const Blueprint& blueprint, const Word* arguments, const Request& request) {
  for (const Binding& binding : blueprint.bindings) {
    LIMN_TRY(check_binding(store, binding, arguments));
    if (binding.kind != BindingKind::texture) continue;
    const Texture* texture = store.texture(arguments[binding.argument]);
    if (blueprint.kind != SiteKind::feedback && std::ranges::count(request.targets(), texture) != 0) {
      return fail("reads-target",
                  "this site reads `{}`, which is what it draws into; use `feedback` to read the old "
                  "contents while writing new ones",
                  binding.name);
    }
  }
  if (blueprint.kind == SiteKind::feedback && request.all_targets[0]->lent)
    return refuse_loan(*request.all_targets[0], "take `feedback`");
  return {};
}

Result<uint32_t> read_count(std::string_view name, Word word) {
  if (std::bit_cast<int32_t>(word) >= 0) return word;
  return fail("negative-count", "`{}:` cannot be {}", name, std::bit_cast<int32_t>(word));
}

Result<> read_geometry(Store& store, const DrawState& draw, const Word* arguments, Request& request) {
  if (draw.gpu_counts) {
    request.mesh = draw.uses_mesh ? store.mesh(arguments[SiteArguments::geometry]) : nullptr;
    Buffer* const counts = store.buffers().find(arguments[SiteArguments::gpu_counts]);
    const bool known = store.buffers().on_vm();
    request.count = known ? counts->memory.words()[0] : !request.mesh || request.mesh->vertex_count != 0;
    request.instances = known ? counts->memory.words()[1] : 1;
    request.gpu_counts = known ? nullptr : counts;
    return {};
  }
  LIMN_LET(request.instances, read_count("instances", arguments[SiteArguments::instances]));
  if (!draw.uses_mesh) {
    LIMN_LET(request.count, read_count("vertices", arguments[SiteArguments::geometry]));
    return {};
  }
  request.mesh = store.mesh(arguments[SiteArguments::geometry]);
  if (!request.mesh) return no_resource("the mesh");
  request.count = request.mesh->index_count != 0 ? request.mesh->index_count : request.mesh->vertex_count;
  return {};
}

}  // namespace

Failure no_resource(std::string_view what) {
  return fail("no-resource", "{} was never given a value; make one and assign it first", what);
}

Failure expired(std::string_view what) {
  return fail("expired",
              "{} was a view's, and lasted only until its feature or pipeline returned; keep a `history`, "
              "or draw it into a texture of your own",
              what);
}

Failure refuse_loan(const Texture& texture, std::string_view use) {
  if (texture.loan == Loan::surface) return fail("write-only", "the surface can only be drawn onto");
  if (texture.loan == Loan::ended) return expired("this texture");
  return fail("lent-texture", "this texture ({}) is a view's, and cannot {}", to_string(texture.shape), use);
}

Result<> check_writable(const Texture& texture) {
  if (texture.loan == Loan::ended || texture.loan == Loan::readable) return refuse_loan(texture, "be written so");
  return {};
}

Result<> check_binding(Store& store, const Binding& binding, const Word* arguments) {
  const Word* given = arguments + binding.argument;
  if (binding.kind == BindingKind::sampler) {
    if (given[0] <= static_cast<Word>(Filter::nearest) && given[1] <= static_cast<Word>(Wrap::mirror)) return {};
    return fail("bad-sampler", "`{}` is given a filter or a wrap mode that does not exist", binding.name);
  }
  if (*given == 0) return no_resource(fmt::format("`{}`", binding.name));
  if (binding.kind == BindingKind::storage_buffer) return {};
  const Texture& texture = *store.texture(*given);
  if (texture.loan == Loan::ended) return expired(fmt::format("the texture `{}`", binding.name));
  if (texture.loan == Loan::surface || texture.shape.samples > 1)
    return refuse_loan(texture, "be read until a pass resolves it");
  if (binding.is_written()) LIMN_TRY(check_writable(texture));
  const bool as_array =
      texture.shape.dimension == rhi::Dimension::cube && binding.dimension == TextureDimension::d2_array;
  if (as_array || texture.shape.dimension == engine::dimension_of(binding.dimension)) return {};
  return fail("wrong-dimension", "`{}` is given a texture of another dimension: {}", binding.name,
              to_string(texture.shape));
}

Result<Request> check_site(Store& store, const rhi::Device& device, const Blueprint& blueprint, const Word* arguments) {
  LIMN_CHECK(blueprint.draw.has_value());
  const DrawState& draw = *blueprint.draw;
  Request request;
  LIMN_TRY(check_state(draw));
  LIMN_TRY(read_targets(store, draw, arguments, request));
  request.blend = blend_of(blueprint, request.onto_canvas);
  LIMN_TRY(check_formats(device, draw, request));
  LIMN_TRY(check_depth(draw, request.all_targets[0]->staged));
  LIMN_TRY(check_inputs(store, blueprint, arguments, request));
  LIMN_TRY(read_geometry(store, draw, arguments, request));
  return request;
}

}  // namespace limn::sites
