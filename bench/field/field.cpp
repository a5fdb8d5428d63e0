#include "field.hpp"

#include <cmath>
#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>
#include <numbers>

#include "base/fail.hpp"
#include "limn/model.hpp"
#include "scene/shapes.hpp"

namespace limn::bench {
namespace {

constexpr float pitch = 2;
constexpr float turn = 2 * std::numbers::pi_v<float>;
constexpr uint32_t sphere_count = 8;
constexpr uint32_t paint_count = 64;
constexpr uint32_t shader_count = 32;
constexpr uint32_t chain_length = 16;

/// From 24 triangles to 132.
Result<scene::Geometry> sphere(uint32_t index) {
  const int detail = static_cast<int>(index % sphere_count);
  const uint32_t repeat = index / sphere_count;
  return scene::make_sphere(0.8F - 1e-6F * static_cast<float>(repeat), {4 + detail, 4 + detail * 3 / 7});
}

Field::Paint paint(uint32_t index) {
  const float hue = static_cast<float>(index) / paint_count;
  return {0.5F + 0.4F * glm::cos(turn * (hue + glm::vec3(0, 1, 2) / 3.F)), index % 4 == 0 ? 1.F : 0.F,
          0.3F + 0.1F * static_cast<float>(index % 7)};
}

std::vector<uint32_t> stripes(uint32_t index) {
  std::vector<uint32_t> texels(Field::texture_side * Field::texture_side);
  for (uint32_t i = 0; i < texels.size(); ++i) {
    texels[i] = i % Field::texture_side / (index + 1) % 2 == 0 ? 0xFFFFFFFF : 0xFFB0B0B0;
  }
  return texels;
}

}  // namespace

Result<Field> Field::make(Work work, uint32_t count, const std::string& file) {
  const auto side = static_cast<uint32_t>(std::ceil(std::sqrt(count)));
  Field field{.work = work, .width = pitch * static_cast<float>(side)};
  for (uint32_t i = 0; i < (work == Work::distinct ? count : sphere_count); ++i) {
    LIMN_LET(field.meshes.emplace_back(), sphere(i));
  }
  for (uint32_t i = 0; i < paint_count; ++i) field.paints.push_back(paint(i));
  for (uint32_t i = 0; work == Work::shaders && i < shader_count; ++i) field.textures.push_back(stripes(i));
  for (uint32_t i = 0; i < field.heights.size(); ++i) {
    field.heights[i] = 0.5F * std::sin(turn * static_cast<float>(i) / 32);
  }

  const auto cell = [&](uint32_t i) {
    const glm::vec2 place = pitch * (glm::vec2(i % side, i / side) + 0.5F) - field.width / 2;
    return glm::vec3(place.x, 0, place.y);
  };
  for (uint32_t i = 0; i < count; ++i) {
    const bool linked = work == Work::deep && i % chain_length != 0;
    // Each paint meets each mesh.
    field.objects.push_back({i % static_cast<uint32_t>(field.meshes.size()), (i + i / paint_count) % paint_count,
                             linked ? i - 1 : no_parent, linked ? cell(i) - cell(i - 1) : cell(i)});
  }

  if (work == Work::models) {
    LIMN_LET(const Model model, Model::load(file));
    field.model = file;
    field.model_scale = pitch / glm::distance(model.bounds().low, model.bounds().high);
  }
  return field;
}

Field::Shot Field::shot(uint32_t frame) const {
  const float angle = 0.005F * static_cast<float>(frame);
  const glm::vec3 around(std::sin(angle), 0, std::cos(angle));
  if (work != Work::flight) return {width * (1.1F * around + glm::vec3(0, 0.8F, 0)), 0.22F * width * around};
  const glm::vec3 eye = 0.02F * width * around + glm::vec3(0, 4, 0);
  return {eye, eye + glm::vec3(around.z, -0.2F, -around.x)};
}

uint32_t Field::mover_step() const { return work == Work::moving ? 1 : work == Work::deep ? chain_length : 0; }

Field::Range Field::churned(uint32_t frame) const {
  const uint32_t count = work == Work::churn ? static_cast<uint32_t>(objects.size()) / 100 : 0;
  return {frame % 100 * count, (frame % 100 + 1) * count};
}

}  // namespace limn::bench
