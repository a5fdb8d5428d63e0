#include "render/light_table.hpp"

#include <bit>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/gtc/matrix_access.hpp>

#include "render/finite.hpp"

namespace limn::render {
namespace {

constexpr glm::vec2 all_slabs{0, LightTable::slabs};
constexpr glm::vec2 no_slabs{-2, -1};
constexpr float slack = 0.01F;  // Of a slab, for the GPU's rounding.

/// The least sphere around a cone with a round end.
glm::vec4 sphere_around(glm::vec3 tip, glm::vec3 axis, float length, float angle) {
  const float cosine = std::cos(angle);
  if (angle < std::numbers::pi_v<float> / 4) return {tip + axis * (length / (2 * cosine)), length / (2 * cosine)};
  return cosine > 0 ? glm::vec4(tip + axis * (length * cosine), length * std::sin(angle)) : glm::vec4(tip, length);
}

/// The planes `along = t * w` of clip space turn about the eye, and two of them touch a sphere that is ahead of it.
glm::vec2 slabs_across(glm::dvec4 sphere, glm::dvec4 along, glm::dvec4 w) {
  const glm::dvec4 centre(glm::dvec3(sphere), 1);
  const auto product = [&](glm::dvec4 p, glm::dvec4 q) {
    return glm::dot(p, centre) * glm::dot(q, centre) - sphere.w * sphere.w * glm::dot(glm::dvec3(p), glm::dvec3(q));
  };
  const double ahead = product(w, w);
  if (!(ahead > 0)) return all_slabs;
  if (glm::dot(w, centre) < 0) return no_slabs;
  const double middle = product(along, w) / ahead;
  const double half = std::sqrt(std::max(middle * middle - product(along, along) / ahead, 0.0));
  return (glm::dvec2(middle - half, middle + half) * 0.5 + 0.5) * double{LightTable::slabs};
}

glm::vec2 slabs_in_depth(glm::vec4 sphere, glm::vec4 to_depth, glm::vec4 depths) {
  const float centre = glm::dot(to_depth, glm::vec4(glm::vec3(sphere), 1)) - depths.x;
  const float radius = sphere.w * glm::length(glm::vec3(to_depth));
  return glm::log2(glm::max(glm::vec2(centre - radius, centre + radius), 1e-20F)) * depths.y + depths.z;
}

}  // namespace

bool LightTable::Reach::is_bounded() const { return sphere.w < vast; }

bool LightTable::Reach::is_in_view() const {
  return std::max(across.x, down.x) < slabs + slack && std::min(across.y, down.y) > -slack;
}

void LightTable::clear() {
  rows_.clear();
  reaches_.clear();
  depths_ = glm::vec4(0);
  has_rectangles_ = false;
}

void LightTable::add(const scene::PlacedLight& placed, int32_t shadow) {
  const Light& light = placed.light;
  const bool directional = light.kind == LightKind::directional;
  const glm::vec3 color = within(light.color * light.intensity, 0, vast);
  const glm::vec3 position = directional ? glm::vec3(0) : placed.position;
  const float range = directional ? vast : within(light.range, 0, vast);
  if (color == glm::vec3(0) || range == 0 || position != finite(position)) return;

  glm::vec4 reach(position, range);
  glm::vec4 axis(finite(placed.direction), 0);
  glm::vec4 shape(0, 1, 0, 0);  // A cone that takes in everything.
  if (light.kind == LightKind::spot) {
    const float outer = within(light.outer_angle, 0, std::numbers::pi_v<float>);
    const float scale = 1 / std::max(std::cos(within(light.inner_angle, 0, outer)) - std::cos(outer), 0.001F);
    shape = {scale, -std::cos(outer) * scale, 0, 0};
    if (range < vast) reach = sphere_around(position, axis, range, outer);
  } else if (light.kind == LightKind::rectangle) {
    const glm::vec3 half = within(glm::vec3(light.size / 2.0F, 0), 0, vast);
    if (half.x == 0 || half.y == 0) return;
    shape = {finite(placed.right) * half.x, 0};
    axis.w = half.y;
    has_rectangles_ = true;
  }

  const glm::vec4 place(position, range < vast ? finite(1 / (range * range)) : 0);
  const int32_t shadow_and_kind = (shadow + 1) * 4 + static_cast<int32_t>(light.kind);
  for (const glm::vec4& row : {place, glm::vec4(color, shadow_and_kind), axis, shape}) {
    rows_.push_back(std::bit_cast<glm::uvec4>(row));
  }
  reaches_.push_back({reach});
}

/// The slabs run from the nearest light to the farthest, and the last is 32 times as thick as the first.
void LightTable::choose_depths(glm::vec4 to_depth) {
  float nearest = vast;
  float farthest = -vast;
  for (const Reach& reach : reaches_) {
    if (!reach.is_bounded() || !reach.is_in_view()) continue;
    const float depth = glm::dot(to_depth, glm::vec4(glm::vec3(reach.sphere), 1));
    nearest = std::min(nearest, depth);
    farthest = std::max(farthest, depth);
  }
  constexpr float doublings = 5;
  const float first = std::max({(farthest - nearest) / (std::exp2(doublings) - 1), std::abs(nearest) / 256, 1e-6F});
  depths_ = {nearest - first, slabs / doublings, -std::log2(first) * slabs / doublings, 1};
}

void LightTable::bin(const glm::mat4& view, const glm::mat4& view_projection) {
  // Without bins the shader tries all that fit one word.
  if (count() < 32 && std::ranges::count_if(reaches_, &Reach::is_bounded) < 2) return;
  const glm::vec4 to_depth = -glm::row(view, 2);
  const glm::dmat4 to_clip = glm::transpose(view_projection);
  for (Reach& reach : reaches_) {
    if (!reach.is_bounded()) continue;
    reach.across = slabs_across(reach.sphere, to_clip[0], to_clip[3]);
    reach.down = slabs_across(reach.sphere, to_clip[1], to_clip[3]);
  }
  choose_depths(to_depth);

  const size_t first_mask = rows_.size();
  rows_.resize(first_mask + size_t{(count() + lights_per_mask - 1) / lights_per_mask} * 3 * slabs, glm::uvec4(0));
  // A light flips its bit where its run of slabs starts and just after it ends, and one sweep then fills all the runs.
  for (uint32_t light = 0; light < count(); ++light) {
    const Reach& reach = reaches_[light];
    if (!reach.is_in_view()) continue;
    const auto mark = [&](size_t way, glm::vec2 run) {
      const auto start = static_cast<size_t>(within(run.x - slack, 0, slabs - 1));
      const auto end = static_cast<size_t>(within(run.y + slack, 0, slabs - 1)) + 1;
      glm::uvec4* masks = &rows_[first_mask + (size_t{light / lights_per_mask} * 3 + way) * slabs];
      const auto word = static_cast<int>(light / 32 % 4);
      masks[start][word] ^= 1U << light % 32;
      if (end < slabs) masks[end][word] ^= 1U << light % 32;
    };
    mark(0, reach.across);
    mark(1, reach.down);
    mark(2, reach.is_bounded() ? slabs_in_depth(reach.sphere, to_depth, depths_) : all_slabs);
  }
  for (size_t row = first_mask; row < rows_.size(); ++row) {
    if ((row - first_mask) % slabs != 0) rows_[row] ^= rows_[row - 1];
  }
}

}  // namespace limn::render
