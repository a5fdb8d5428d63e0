#include <gtest/gtest.h>

#include <bit>
#include <random>

#include "limn/camera.hpp"
#include "render/light_table.hpp"
#include "render/material_records.hpp"
#include "support/allocations.hpp"

namespace limn::render {
namespace {

/// The bits of the lights that the shader would try at a point in view.
std::vector<uint32_t> lights_at(const LightTable& table, glm::vec2 ndc, float depth) {
  constexpr uint32_t slabs = LightTable::slabs;
  const glm::vec4 depths = table.depths();
  const glm::vec3 place((ndc * 0.5F + 0.5F) * float{slabs},
                        std::log2(std::max(depth - depths.x, 1e-20F)) * depths.y + depths.z);
  const glm::uvec3 slab(glm::clamp(place, 0.0F, slabs - 1.0F));
  std::vector<uint32_t> words;
  for (auto masks = table.rows().subspan(size_t{table.count()} * LightTable::light_rows); !masks.empty();
       masks = masks.subspan(size_t{3} * slabs)) {
    const glm::uvec4 mask = masks[slab.x] & masks[slabs + slab.y] & masks[2 * slabs + slab.z];
    words.insert(words.end(), {mask.x, mask.y, mask.z, mask.w});
  }
  return words;
}

TEST(LightTable, BinsMissNoLightAndLeaveOutMost) {
  std::mt19937 random(11);
  const auto between = [&](float low, float high) { return std::uniform_real_distribution(low, high)(random); };
  const auto point = [&](float reach) { return glm::vec3{between(-1, 1), between(-1, 1), between(-1, 1)} * reach; };
  LightTable table;
  for (int round = 0; round < 16; ++round) {
    Camera camera = Camera::looking_at(point(15), point(2));
    camera.height = round % 2 == 0 ? 0 : 20;
    camera.far = 100;
    const glm::mat4 to_clip = camera.projection_for(1.5F) * camera.view;
    std::vector<scene::PlacedLight> lights(256);
    for (scene::PlacedLight& placed : lights) {
      placed = {{.kind = random() % 2 == 0 ? LightKind::point : LightKind::spot,
                 .range = between(0.5F, 3),
                 .outer_angle = between(0.1F, 2)},
                point(10),
                glm::normalize(point(1))};
    }
    const auto fill = [&] {
      table.clear();
      for (const scene::PlacedLight& placed : lights) table.add(placed);
      table.bin(camera.view, to_clip);
    };
    fill();
    EXPECT_EQ(test::count_allocations(fill), 0U);

    int points = 0;
    int tried = 0;
    for (int attempt = 0; attempt < 400; ++attempt) {
      const glm::vec4 position(point(11), 1);
      const glm::vec4 clip = to_clip * position;
      if (std::max(std::abs(clip.x), std::abs(clip.y)) >= clip.w) continue;
      const std::vector<uint32_t> words = lights_at(table, glm::vec2(clip) / clip.w, -(camera.view * position).z);
      ++points;
      for (const uint32_t word : words) tried += std::popcount(word);
      for (size_t i = 0; i < lights.size(); ++i) {
        const scene::PlacedLight& placed = lights[i];
        const glm::vec3 offset = glm::vec3(position) - placed.position;
        const bool in_cone = placed.light.kind == LightKind::point ||
                             glm::dot(glm::normalize(offset), placed.direction) > std::cos(placed.light.outer_angle);
        const bool reaches = in_cone && glm::length(offset) < placed.light.range;
        ASSERT_TRUE(!reaches || (words[i / 32] >> i % 32 & 1U) != 0) << "light " << i << " in round " << round;
      }
    }
    EXPECT_LT(tried, 6 * points);
  }
}

TEST(MaterialRecords, FlagsFollowWhatShowsAndNotTheNumbers) {
  const auto names_of = [](const scene::MaterialState& material) {
    std::string names;
    for (size_t bit = 0; bit < material_flag_names().size(); ++bit) {
      if ((material_flags(material) >> bit & 1U) != 0) names.append(material_flag_names()[bit]).append(" ");
    }
    return names;
  };
  scene::MaterialState material;
  material.pbr = {
      .color = glm::vec4(0.3F), .emissive = glm::vec3(4), .metallic = 1, .roughness = 0, .double_sided = true};
  const Picture picture = scene::Access::wrap<Picture>(std::make_shared<scene::PictureState>());
  material.textures[static_cast<size_t>(TextureSlot::clearcoat_normal)] = {picture, 1};
  EXPECT_EQ(names_of(material), "");
  material.pbr.clearcoat = 0.1F;
  EXPECT_EQ(names_of(material), "has_clearcoat_normal_map placed_maps has_clearcoat ");
  material.pbr.unlit = true;
  EXPECT_EQ(names_of(material), "unlit ");
}

}  // namespace
}  // namespace limn::render
