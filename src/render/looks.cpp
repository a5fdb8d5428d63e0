#include "render/looks.hpp"

#include "render/services.hpp"

namespace limn::render {
namespace {

/// Of the base slots.
constexpr std::array<std::array<Name, 2>, base_slot_count> map_names{
    {{"color_map", "color_sampler"},
     {"metallic_roughness_map", "metallic_roughness_sampler"},
     {"normal_map", "normal_sampler"},
     {"occlusion_map", "occlusion_sampler"},
     {"emissive_map", "emissive_sampler"}}};

/// The pictures of the extensions' slots, as layers of two array textures. That is how all of them fit a stage.
struct Extras {
  struct Array {
    std::array<Picture, texture_slot_count - base_slot_count> pictures;
    uint8_t count = 0;
  };

  explicit Extras(const scene::MaterialState& material) {
    for (size_t slot = base_slot_count; slot < texture_slot_count; ++slot) {
      const Picture& picture = material.textures[slot].picture;
      if (!picture) continue;
      const bool is_color =
          TextureSlot(slot) == TextureSlot::specular_color || TextureSlot(slot) == TextureSlot::sheen_color;
      Array& array = is_color ? colors : data;
      array.pictures[array.count] = picture;
      layers[slot] = static_cast<uint8_t>(std::ranges::find(array.pictures, picture) - array.pictures.begin());
      if (layers[slot] == array.count) ++array.count;
    }
  }

  Array colors;
  Array data;
  ExtraLayers layers{};
};

uint64_t hash_of(const MaterialTexture& texture, uint64_t hash) {
  const Sampler& sampler = texture.sampler;
  const std::array<uint8_t, 8> settings{static_cast<uint8_t>(sampler.filter),
                                        static_cast<uint8_t>(sampler.minify.value_or(sampler.filter)),
                                        static_cast<uint8_t>(sampler.between_mips.value_or(sampler.filter)),
                                        static_cast<uint8_t>(sampler.wrap),
                                        static_cast<uint8_t>(sampler.wrap_v.value_or(sampler.wrap)),
                                        static_cast<uint8_t>(sampler.anisotropy),
                                        sampler.mips};
  hash = hash_mix(hash, reinterpret_cast<uintptr_t>(scene::Access::state(texture.picture).get()));
  return texture.picture ? hash_mix(hash, std::bit_cast<uint64_t>(settings)) : hash;
}

Queue queue_of(const Pbr& pbr) {
  if (pbr.alpha_mode == AlphaMode::blend) return Queue::transparent;
  return pbr.transmission > 0 && !pbr.unlit ? Queue::transmissive : Queue::opaque;
}

}  // namespace

Look::Look(std::shared_ptr<const scene::MaterialState> state)
    : material(std::move(state)), flags(material_flags(*material)), queue(queue_of(material->pbr)) {
  key = hash_text(material->surface, hash_mix(flags, static_cast<uint64_t>(queue) << 1U | material->pbr.double_sided));
  for (const MaterialTexture& texture : material->textures) key = hash_of(texture, key);
  for (const auto& [role, program] : material->programs) key = hash_text(program, hash_text(role, key));
  if (!material->arguments.empty()) key = hash_mix(key, reinterpret_cast<uintptr_t>(material.get()));
}

std::string_view Look::program_for(std::string_view role) const {
  for (const auto& [own_role, program] : material->programs) {
    if (own_role == role) return program;
  }
  return role;
}

Result<> Look::supply(Services& services, Inputs& inputs) const {
  for (size_t slot = 0; slot < base_slot_count; ++slot) {
    const MaterialTexture& texture = material->textures[slot];
    if (!texture.picture) continue;
    LIMN_LET(const graph::Texture map, services.pictures.texture(texture.picture));
    Sampler sampler = texture.sampler;
    // With no smaller level to fall back on, llvmpipe's anisotropic filter reads every texel that a pixel covers.
    if (services.graph.shape(map).mips == 1) sampler.anisotropy = 1;
    inputs.add(map_names[slot][0], map);
    inputs.add(map_names[slot][1], sampler);
  }
  for (const Value& value : material->arguments.values()) {
    if (!services.programs.is_parameter(material->surface, value.name.text()))
      LIMN_TRY(services.programs.check_name(value));
    inputs.add(value);
  }
  if (!material->surface.empty()) inputs.add_link(0, material->arguments.values());

  const auto has_picture = [](const MaterialTexture& texture) { return static_cast<bool>(texture.picture); };
  if (std::ranges::none_of(std::span(material->textures).subspan(base_slot_count), has_picture)) return succeed();
  const Extras extras(*material);
  const auto add_array = [&](Name name, const Extras::Array& array, TextureFormat format) -> Result<> {
    if (array.count == 0) return succeed();
    return services.pictures.layers({array.pictures.data(), array.count}, format).map([&](graph::Texture texture) {
      inputs.add(name, texture);
    });
  };
  inputs.add("extra_sampler", MaterialTexture().sampler);
  LIMN_TRY(add_array("extra_colors", extras.colors, TextureFormat::rgba8unorm_srgb));
  return add_array("extra_data", extras.data, TextureFormat::rgba8unorm);
}

MaterialRecord record_of(const scene::MaterialState& material) {
  MaterialRecord record{};
  pack_material(material, Extras(material).layers, record);
  return record;
}

}  // namespace limn::render
