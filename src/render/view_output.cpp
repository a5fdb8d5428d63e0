// The pass that runs a chain of effects, and gives a view's output: see std/render/output.limn.

#include <algorithm>

#include "graph/passes.hpp"
#include "render/services.hpp"
#include "render/view.hpp"
#include "rhi/copies.hpp"

namespace limn::render {
namespace {

/// Below this a kernel saves less than its barriers cost.
constexpr uint64_t least_pixels_as_kernel = 128 * 128;

/// What a kernel is to write: the target, or a stand-in to be copied over it. Null if it is better left to fragments.
graph::Texture kernel_target(graph::Graph& graph, graph::Texture target, rhi::Rect area) {
  const rhi::Device& device = graph.engine().device();
  const engine::Shape shape = graph.shape(target);
  const TextureFormat stored = shape.format == TextureFormat::rgba16float ? shape.format : TextureFormat::rgba8unorm;
  if (uint64_t{area.width} * area.height < least_pixels_as_kernel || !device.can_store(stored) ||
      !can_copy(device.adapter(), stored, shape.format) || shape.samples != 1 || shape.is_layered())
    return {};
  const bool covers = shape.size() == rhi::Extent{area.width, area.height};
  if (graph.allows(target, rhi::Usage::storage) && stored == shape.format && (covers || graph.holds(target)))
    return target;
  if (!covers || !graph.allows(target, rhi::Usage::copy_target)) return {};
  return graph.create_texture("finished", engine::texture_shape(shape.size(), stored));
}

Result<std::span<const std::string_view>> link_effects(Services& services, std::span<const EffectCall> effects,
                                                       Inputs& inputs) {
  const std::span<std::string_view> chain = services.graph.arena().make_array<std::string_view>(effects.size());
  for (size_t i = 0; i < effects.size(); ++i) {
    chain[i] = effects[i].function;
    for (const Value& argument : effects[i].arguments) {
      if (!services.programs.is_parameter(chain[i], argument.name.text()))
        return fail("unknown-name", "the effect `{}` has no parameter `{}`", chain[i], argument.name.text());
    }
    inputs.add_link(i, effects[i].arguments);
  }
  return chain;
}

}  // namespace

Result<> View::apply(Target source, Encoding encoding, std::span<const EffectCall> effects, Target target) {
  graph::Graph& graph = services_.graph;
  Programs& programs = services_.programs;
  LIMN_LET(const graph::Texture from, texture(source));
  LIMN_LET(const graph::Texture to, target ? texture(target) : graph.latest(request_->target));
  const engine::Shape shape = graph.shape(to);
  const bool is_part = !target && request_->viewport;
  const rhi::Rect area =
      is_part ? std::bit_cast<rhi::Rect>(*request_->viewport) : rhi::Rect{0, 0, shape.width, shape.height};

  scratch_.clear();
  LIMN_LET(const std::span<const std::string_view> chain, link_effects(services_, effects, scratch_));
  const bool needs_fragments = std::ranges::any_of(chain, std::bind_front(&Programs::needs_fragments, &programs));
  const graph::Texture stored = needs_fragments ? graph::Texture() : kernel_target(graph, to, area);
  const TextureFormat written = graph.shape(stored ? stored : to).format;
  const bool resizes = graph.shape(from).size() != rhi::Extent{area.width, area.height};
  const bool reads_samples = services_.engine().device().adapter().capabilities.has(rhi::Capability::multisample_reads);
  const graph::Texture samples =
      reads_samples && !resizes && !effects.empty() ? graph.samples_of(from) : graph::Texture();

  samples ? scratch_.add("unfinished_samples", samples) : scratch_.add("unfinished", from);
  if (stored) scratch_.add(written == TextureFormat::rgba8unorm ? Name("finished_bytes") : "finished_halves", stored);
  const auto flag = [&](bool holds, std::string_view name) {
    scratch_.variants |= holds ? programs.variant(name) : Variants();
  };
  const FormatInfo& format = format_info(shape.format);
  const bool displays = !target && request_->displays && format.bytes <= format.channels;
  flag(encoding == Encoding::srgb, "from_srgb");
  flag(resizes, "resizes");
  flag(static_cast<bool>(samples), "per_sample");
  flag(needs_fragments, "in_step");
  flag(displays || written != shape.format, "to_display");
  flag(written == TextureFormat::rgb10a2unorm, "ten_bits");
  flag(written == TextureFormat::rgba8unorm, "stores_bytes");
  flag(format_info(written).srgb, "target_encodes");

  Passes& passes = services_.passes;
  const graph::Label label{target ? "effects" : "output"};
  const std::array all{scratch_.values(), fallbacks_, camera_.values()};
  if (stored) {
    passes.dispatch(label, {"std::render::output::finish_as_kernel", scratch_.variants, chain}, stored, area, all);
    if (stored == to) return succeed();
    // The graph would say so too, were the target written directly.
    if (passes.has_bound(to))
      return fail("feedback-loop", "the pass `{}` samples the texture that it fills", label.name);
    add_copy(graph, label, std::array{graph::Strip{graph.latest(stored)}}, to);
    return succeed();
  }
  PassTargets targets{.label = label, .colors = {to}};
  if (is_part && graph.holds(to)) targets.clear = graph::keep;
  passes.open(targets);
  passes.close((is_part ? passes.viewport(area) : succeed()).and_then([&] {
    return passes.cover({"std::render::output::finish", scratch_.variants, chain}, all);
  }));
  return succeed();
}

}  // namespace limn::render
