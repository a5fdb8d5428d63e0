#include "render/pictures.hpp"

#include <glm/gtc/packing.hpp>

#include "render/services.hpp"

namespace limn::render {
namespace {

constexpr graph::Label filling_layers{.name = "material layers", .tag = graph::PassTag::generated};

scene::Image as_halves(scene::Image image) {
  if (image.format != TextureFormat::rgba32float) return image;
  const auto* floats = reinterpret_cast<const float*>(image.pixels->data());
  image.pixels = scene::make_pixels(image.pixels->size() / sizeof(float), [&](size_t i) {
    constexpr float most = 65504;
    return glm::packHalf1x16(std::isnan(floats[i]) ? 0 : std::clamp(floats[i], -most, most));
  });
  image.format = TextureFormat::rgba16float;
  return image;
}

/// Each texel is the mean of four. Bytes are taken as they stand, even if they are sRGB.
template <class Channel>
scene::Image halved(const scene::Image& image) {
  scene::Image half = image;
  half.width = std::max(image.width / 2, 1U);
  half.height = std::max(image.height / 2, 1U);
  const auto* channels = reinterpret_cast<const Channel*>(image.pixels->data());
  half.pixels = scene::make_pixels(size_t{half.width} * half.height * 4, [&](size_t i) {
    float sum = std::is_integral_v<Channel> ? 2 : 0;
    for (size_t corner = 0; corner < 4; ++corner) {
      const size_t x = std::min<size_t>(i / 4 % half.width * 2 + corner % 2, image.width - 1);
      const size_t y = std::min<size_t>(i / 4 / half.width * 2 + corner / 2, image.height - 1);
      sum += static_cast<float>(channels[(y * image.width + x) * 4 + i % 4]);
    }
    return static_cast<Channel>(sum / 4);
  });
  return half;
}

engine::Recipe recipe_for(scene::Image image, uint32_t largest_side) {
  while (std::max(image.width, image.height) > largest_side)
    image = image.format == TextureFormat::rgba32float ? halved<float>(image) : halved<uint8_t>(image);
  image = as_halves(std::move(image));
  return {"picture", engine::texture_shape({image.width, image.height}, image.format).with_mips(),
          rhi::Usage::sampled | rhi::Usage::copy_source | rhi::Usage::copy_target, std::move(image.pixels)};
}

const DevicePicture* on_device(const Picture& picture) {
  const scene::PictureState* state = scene::Access::state(picture).get();
  return state->image.pixels ? nullptr : static_cast<const DevicePicture*>(state);
}

Picture as_still(const Picture& picture) {
  const Picture still = on_device(picture) ? on_device(picture)->still() : Picture();
  return still ? still : picture;
}

}  // namespace

Pictures::Pictures(Services& services) : services_(services), copier_(services.graph, services.programs.targets()) {}

bool Pictures::Entry::expired() const {
  return std::ranges::any_of(sources, [](const auto& source) { return source.expired(); });
}

Pictures::Entry& Pictures::entry_for(std::span<const Picture> pictures, uint64_t seed) {
  uint64_t key = seed;
  for (const Picture& picture : pictures)
    key = hash_mix(key, reinterpret_cast<uintptr_t>(scene::Access::state(picture).get()));
  if (const auto known = entries_.find(key); known != entries_.end()) {
    if (!known->second.expired()) return known->second;
    entries_.erase(known);
  }
  Entry& entry = entries_.emplace(key, Entry{{}, OwnedTexture(services_.engine())}).first->second;
  for (const Picture& picture : pictures) entry.sources.emplace_back(scene::Access::state(picture));
  return entry;
}

Result<graph::Texture> Pictures::texture(const Picture& picture) {
  if (!picture) return fail("null-handle", "a picture is null");
  graph::Graph& graph = services_.graph;
  if (const DevicePicture* device_picture = on_device(picture)) return device_picture->import(graph);

  Entry& entry = entry_for({&picture, 1}, 0);
  const uint32_t largest_side = graph.engine().device().adapter().limits.texture_size;
  if (!entry.texture) LIMN_TRY(entry.texture.create(recipe_for(scene::Access::state(picture)->image, largest_side)));
  const graph::Texture texture = graph.import(entry.texture.id());
  if (services_.ledger.stands(entry.filled) || graph.shape(texture).mips == 1) return texture;
  entry.filled = services_.ledger.now();
  return fill_mips(texture);
}

Result<graph::Texture> Pictures::layers(std::span<const Picture> pictures, TextureFormat format) {
  graph::Graph& graph = services_.graph;
  std::array<Picture, texture_slot_count> settled;
  LIMN_CHECK(pictures.size() <= settled.size());
  std::ranges::transform(pictures, settled.begin(), as_still);
  pictures = std::span(settled).first(pictures.size());
  Entry& entry = entry_for(pictures, 1 + static_cast<uint64_t>(format));
  // What a texture holds may change at any time.
  const bool lasts = entry.filled == services_.ledger.now() || std::ranges::none_of(pictures, on_device);
  if (lasts && services_.ledger.stands(entry.filled)) return graph.import(entry.texture.id());

  const std::span<graph::Strip> strips = graph.arena().make_array<graph::Strip>(pictures.size());
  engine::Shape layer = engine::texture_shape({1, 1}, format);
  for (uint32_t i = 0; i < strips.size(); ++i) {
    LIMN_LET(strips[i].source, texture(pictures[i]));
    layer.width = std::max(layer.width, graph.shape(strips[i].source).width);
    layer.height = std::max(layer.height, graph.shape(strips[i].source).height);
  }
  for (uint32_t i = 0; i < strips.size(); ++i) {
    const graph::Texture stretched = graph.create_texture("layer", layer);
    strips[i] = {.source = services_.chores.fullscreen(filling_layers, {"std::render::screen::stretch"}, stretched,
                                                       {input("stretched", strips[i].source)}),
                 .first_layer = i};
  }
  engine::Shape shape = layer.with_mips();
  shape.dimension = rhi::Dimension::d2_array;
  shape.layers = static_cast<uint32_t>(pictures.size());
  if (entry.texture.shape() != shape)
    LIMN_TRY(entry.texture.create({"material layers", shape, rhi::Usage::sampled | rhi::Usage::copy_target}));
  entry.filled = services_.ledger.now();
  return fill_mips(add_copy(graph, filling_layers, strips, graph.import(entry.texture.id())));
}

void Pictures::sweep() {
  std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
}

}  // namespace limn::render
