#include "render/environment.hpp"

#include <bit>
#include <glm/vec2.hpp>

#include "render/finite.hpp"
#include "render/services.hpp"

namespace limn::render {
namespace {

constexpr std::string_view fold_program = "std::render::environment::sky_fold";
constexpr std::string_view filter_program = "std::render::environment::sky_filter";
constexpr graph::Label filtering{.name = "filter the sky", .tag = graph::PassTag::generated};
constexpr TextureFormat halves = TextureFormat::rgba16float;
constexpr Sampler around{.wrap = Wrap::repeat, .wrap_v = Wrap::clamp};

// As in the shaders.
constexpr uint32_t tiles = 10;
constexpr uint32_t smallest_side = 32;
constexpr uint32_t folded_side = 256;

constexpr uint32_t studio_side = 256;
constexpr uint32_t largest_side = 512;

engine::Shape atlas_shape(uint32_t sharpest) {
  uint32_t width = 0;
  for (uint32_t tile = 0; tile < tiles; ++tile) width += std::max(sharpest >> tile, smallest_side);
  return engine::texture_shape({width, 2 * sharpest}, halves);
}

std::span<const float> floats_of(const scene::Image& image) {
  if (!image.pixels || image.format != TextureFormat::rgba32float) return {};
  return {reinterpret_cast<const float*>(image.pixels->data()), image.pixels->size() / sizeof(float)};
}

/// A sun is often brighter than a half can hold, and to clip it would lose much of the sky's light.
float gain_for(const scene::Image& image) {
  constexpr float brightest_half = 65504;
  constexpr float most = 1024;  // Any more, and the rest of the sky would lose its precision.
  float peak = 0;
  for (const float value : floats_of(image)) peak = std::max(peak, std::isinf(value) ? 0 : value);
  return std::clamp(peak / brightest_half, 1.0F, most);
}

Picture dimmed(const scene::Image& image, float gain) {
  const std::span<const float> values = floats_of(image);
  auto state = std::make_shared<scene::PictureState>();
  state->image = image;
  state->image.pixels = scene::make_pixels(values.size(), [&](size_t i) { return values[i] / gain; });
  return scene::Access::wrap<Picture>(std::move(state));
}

}  // namespace

Environment::Filtered& Environment::filtered_for(const Picture& picture) {
  skies_.remove_if([](const Filtered& sky) { return sky.source && sky.source->expired(); });
  for (Filtered& sky : skies_) {
    if ((sky.source ? sky.source->lock() : nullptr) == scene::Access::state(picture)) return sky;
  }
  Filtered& sky = skies_.emplace_back(Filtered{.atlas = OwnedTexture(services_.engine())});
  if (picture) {
    const scene::Image& image = scene::Access::state(picture)->image;
    sky.source = scene::Access::state(picture);
    sky.gain = gain_for(image);
    if (sky.gain > 1) sky.dimmed = dimmed(image, sky.gain);
  }
  return sky;
}

ProgramRequest Environment::request(std::string_view program, const Picture& picture) const {
  return {program, picture ? services_.programs.variant("has_sky_picture") : Variants()};
}

Result<uint64_t> Environment::code_for(const Picture& picture) const {
  uint64_t code = 0;
  for (const std::string_view program : {filter_program, fold_program}) {
    LIMN_LET(const engine::Build* build, services_.programs.pipeline(request(program, picture), {{halves}, 1}, {}));
    code = hash_mix(code, build->program->blueprint.hash);
    if (!picture) break;
  }
  return code;
}

Result<> Environment::filter(const Picture& picture, OwnedTexture& atlas) const {
  graph::Graph& graph = services_.graph;
  Inputs inputs(graph);
  uint32_t sharpest = studio_side;
  if (picture) {
    LIMN_LET(const graph::Texture source, services_.pictures.texture(picture));
    sharpest = std::clamp(std::bit_ceil(graph.shape(source).height), smallest_side, largest_side);
    inputs.add("sky_picture", source);
    inputs.add("sky_picture_sampler", around);
    const engine::Shape shape = engine::texture_shape({folded_side, folded_side}, halves);
    const graph::Texture folded = services_.chores.fullscreen(
        filtering, request(fold_program, picture), graph.create_texture("folded sky", shape), inputs.values());
    const graph::Texture levels =
        add_copy(graph, filtering, folded, graph.create_texture("sky levels", shape.with_mips()));
    inputs.add("sky_folded", services_.pictures.fill_mips(levels));
  }
  inputs.add("sky_sharpest", static_cast<float>(sharpest));
  if (const engine::Shape shape = atlas_shape(sharpest); atlas.shape() != shape) {
    LIMN_TRY(atlas.create({"sky", shape, rhi::Usage::sampled | rhi::Usage::attachment}));
  }
  services_.chores.fullscreen(filtering, request(filter_program, picture), graph.import(atlas.id()), inputs.values());
  return succeed();
}

Result<> Environment::supply(const Sky& sky, Inputs& inputs) {
  Filtered& filtered = filtered_for(sky.picture);
  const Picture& picture = filtered.dimmed ? filtered.dimmed : sky.picture;
  const Ledger& ledger = services_.ledger;

  if (filtered.code == 0 || filtered.revision != services_.programs.revision()) {
    LIMN_LET(const uint64_t code, code_for(picture));
    filtered.revision = services_.programs.revision();
    if (std::exchange(filtered.code, code) != code) filtered.stamp = 0;
  }
  // What a texture holds may change at any time.
  const bool on_device = picture && !scene::Access::state(picture)->image.pixels;
  if (on_device ? filtered.stamp != ledger.now() : !ledger.stands(filtered.stamp)) {
    LIMN_TRY(filter(picture, filtered.atlas));
    filtered.stamp = ledger.now();
  }

  const float turn = finite(sky.rotation);
  inputs.add("sky_atlas", services_.graph.import(filtered.atlas.id()));
  inputs.add("sky_sampler", Sampler());
  inputs.add("sky_intensity", within(sky.intensity * filtered.gain, 0, vast));
  inputs.add("sky_turn", glm::vec2(std::cos(turn), std::sin(turn)));
  if (picture && sky.visible) {
    LIMN_LET(const graph::Texture source, services_.pictures.texture(picture));
    inputs.add("sky_picture", source);
    inputs.add("sky_picture_sampler", around);
  }
  return succeed();
}

}  // namespace limn::render
