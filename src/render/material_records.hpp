#pragma once

#include <array>
#include <cstdint>
#include <glm/vec4.hpp>
#include <span>
#include <string_view>

#include "limn/material.hpp"

// A material as `std/render/material.limn` reads it.
namespace limn::render {

inline constexpr uint32_t factor_rows = 9;
/// The factors, and then two for each texture.
inline constexpr uint32_t material_rows = factor_rows + 2 * texture_slot_count;

/// For each slot of an extension, its layer in `extra_colors` if it holds colour, and otherwise in `extra_data`.
using ExtraLayers = std::array<uint8_t, texture_slot_count>;

/// Factors that are out of range are brought into it, and every number is finite.
void pack_material(const scene::MaterialState& material, const ExtraLayers& layers,
                   std::span<glm::vec4, material_rows> rows);

/// The `@variant`s that it needs. A texture that could not show has no flag.
uint64_t material_flags(const scene::MaterialState& material);
/// By bit. Those of the textures come first, in the order of `TextureSlot`.
std::span<const std::string_view> material_flag_names();

}  // namespace limn::render
