#include "render/shadow_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <glm/ext/matrix_transform.hpp>
#include <glm/matrix.hpp>
#include <numbers>

#include "render/shadow_atlas.hpp"

namespace limn::render {
namespace {

/// Up to so many chunks, a scene is measured by its objects. Past that, its box is quicker and nearly as tight.
constexpr size_t most_measured_chunks = 8;
/// A wider spot has better texels as part of a cube.
constexpr float widest_spot = 1.05F;
constexpr std::array<glm::vec2, 4> corners{{{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};

/// The least whole power of `ratio` that is no less than `value`, give or take a rounding.
float round_up(float value, float ratio) {
  return std::pow(ratio, std::ceil(std::log(value) / std::log(ratio) - 1e-4F));
}

glm::vec3 divided(glm::vec4 point) { return glm::vec3(point) / point.w; }

float farthest(const scene::Box& box, glm::vec3 from) { return glm::length(glm::max(box.high - from, from - box.low)); }
float nearest(const scene::Box& box, glm::vec3 from) {
  return glm::distance(from, glm::clamp(from, box.low, box.high));
}

/// From its sides and not its middle, so that one which is very far away does not blur the other.
scene::Box rotated(const scene::Box& box, const glm::mat3& rotation) {
  scene::Box result{glm::vec3(0), glm::vec3(0)};
  for (int axis = 0; axis < 3; ++axis) {
    result.low += glm::min(rotation[axis] * box.low[axis], rotation[axis] * box.high[axis]);
    result.high += glm::max(rotation[axis] * box.low[axis], rotation[axis] * box.high[axis]);
  }
  return result;
}

/// To a space that looks along its -z, as a camera does.
glm::mat3 looking_along(glm::vec3 direction) {
  const glm::vec3 up = std::abs(direction.y) < 0.99F ? glm::vec3(0, 1, 0) : glm::vec3(0, 0, 1);
  return {glm::lookAtRH(glm::vec3(0), direction, up)};
}

/// Covers as much of the square around `middle` as holds casters, and their depth from a little beyond it to the light.
glm::mat4 cascade(const glm::mat3& to_light, const scene::Box& casters, glm::vec3 middle, float radius) {
  constexpr auto steps = static_cast<float>(ShadowFit::steps);
  const glm::vec2 half = glm::vec2(casters.high - casters.low) / 2.0F;
  const float reach = 256 * radius;
  radius = std::min(radius, std::max(half.x, half.y));
  const glm::vec2 inset = glm::min(half, radius);
  const float width = round_up(2 * radius * steps / (steps - 1), std::exp2(0.25F));
  const glm::vec2 inside =
      glm::clamp(glm::vec2(middle), glm::vec2(casters.low) + inset, glm::vec2(casters.high) - inset);
  const glm::vec2 centre = glm::round(inside / (width / steps)) * (width / steps);

  // Floats are finest near 0, so depth starts close to what is shaded, and a caster may then be at any distance towards
  // the light. What is to spare at each end is for surfaces that move their vertices.
  const float low = std::max(casters.low.z, std::min(middle.z, casters.high.z) - reach);
  const float step = round_up(std::min(casters.high.z - low, reach), 2) / 2;
  const float start = (std::floor(low / step) - 0.5F) * step;
  const float depth = round_up(1.25F * (casters.high.z - start), 2);
  const glm::mat4 to_clip = glm::scale(glm::mat4(1), 1.0F / glm::vec3(width / 2, width / 2, depth));
  return glm::translate(to_clip, -glm::vec3(centre, start)) * glm::mat4(to_light);
}

glm::mat4 pyramid(glm::vec3 apex, glm::vec3 direction, float tangent, float near, float far) {
  glm::mat4 projection(0);
  projection[0].x = projection[1].y = 1 / tangent;
  projection[2] = {0, 0, near / (far - near), -1};
  projection[3].z = near + near * projection[2].z;
  return projection * glm::translate(glm::mat4(looking_along(direction)), -apex);
}

bool beside_view(const glm::mat4& view_projection, glm::vec3 centre, float radius) {
  const glm::mat4 rows = glm::transpose(view_projection);
  return std::ranges::any_of(
      std::array{rows[3] + rows[0], rows[3] - rows[0], rows[3] + rows[1], rows[3] - rows[1]},
      [&](glm::vec4 plane) { return dot(plane, glm::vec4(centre, 1)) < -radius * length(glm::vec3(plane)); });
}

}  // namespace

ShadowFitter::ShadowFitter(const scene::Tables& tables, const ShadowView& view)
    : tables_(tables),
      layers_(view.layers),
      full_size_(std::clamp(std::bit_ceil(std::max(view.size.x, view.size.y) * 3 / 2), 512U, 2048U)),
      view_projection_(view.projection * view.view),
      camera_(glm::inverse(view.view)),
      unproject_(glm::inverse(view.projection)),
      perspective_(view.projection[2].w != 0),
      eye_(camera_[3]),
      near_(std::abs(divided(unproject_ * glm::vec4(0, 0, 1, 1)).z)) {
  if (!perspective_) return;
  // From x and y alone, because a mirror's projection has a slanted depth.
  const glm::mat4 rows = glm::transpose(view.projection);
  const glm::mat3 to_ray = glm::inverse(glm::transpose(glm::mat3(rows[0], rows[1], rows[3])));
  const auto ray = [&](glm::vec2 corner) { return glm::normalize(to_ray * glm::vec3(corner, 1)); };
  const glm::vec3 axis = ray({0, 0});
  for (const glm::vec2 corner : corners) cosine_ = std::min(cosine_, glm::dot(axis, ray(corner)));
  axis_ = glm::normalize(glm::mat3(camera_) * axis);
}

ShadowFit ShadowFitter::fit(const scene::PlacedLight& light) const {
  const float reach = farthest(tables_.bounds, eye_);
  const bool has_size = glm::all(glm::lessThan(tables_.bounds.low, tables_.bounds.high)) && std::isfinite(reach);
  if (!has_size || (light.layers & layers_) == 0 || !(light.light.intensity > 0)) return {};
  return light.light.kind == LightKind::directional ? fit_cascades(light.direction) : fit_local(light);
}

scene::Box ShadowFitter::caster_bounds(const glm::mat3& to_light) const {
  if (tables_.chunks.size() > most_measured_chunks) return rotated(tables_.bounds, to_light);
  scene::Box bounds;
  for (const scene::Chunk& chunk : tables_.chunks) {
    for (uint64_t left = chunk.shown & chunk.casts; left != 0; left &= left - 1) {
      const int i = std::countr_zero(left);
      if ((chunk.layers[i] & layers_) == 0) continue;
      const glm::vec3 centre = to_light * glm::vec3(chunk.x[i], chunk.y[i], chunk.z[i]);
      bounds = {glm::min(bounds.low, centre - chunk.radius[i]), glm::max(bounds.high, centre + chunk.radius[i])};
    }
  }
  return bounds;
}

/// Around as much of the view's box as the scene's depth reaches.
scene::Box ShadowFitter::seen_without_perspective(const glm::mat3& to_light) const {
  const scene::Box depths =
      rotated({tables_.bounds.low - eye_, tables_.bounds.high - eye_}, glm::inverse(glm::mat3(camera_)));
  scene::Box seen;
  for (const glm::vec2 corner : corners) {
    for (const float depth : {0.0F, 1.0F}) {
      glm::vec3 point = divided(unproject_ * glm::vec4(corner, depth, 1));
      point.z = std::clamp(point.z, depths.low.z, depths.high.z);
      seen.include(to_light * glm::vec3(camera_ * glm::vec4(point, 1)));
    }
  }
  return seen;
}

// Cascades end at distances from the eye that are whole powers of the ratio, so their sizes depend neither on where the
// camera is nor on where it looks. The scene only chooses which of them are needed.
ShadowFit ShadowFitter::fit_cascades(glm::vec3 direction) const {
  const glm::mat3 to_light = looking_along(direction);
  const scene::Box casters = caster_bounds(to_light);
  if (!glm::all(glm::lessThan(casters.low, casters.high))) return {};
  ShadowFit fit;
  const auto add = [&](glm::vec3 middle, float radius) {
    fit.tiles[fit.count++] = {cascade(to_light, casters, middle, radius), full_size_};
  };
  if (!perspective_) {
    const scene::Box seen = seen_without_perspective(to_light);
    const glm::vec2 half = glm::vec2(seen.high - seen.low) / 2.0F;
    add({glm::vec2(seen.low) + half, seen.low.z}, std::max(half.x, half.y));
    return fit;
  }

  // The least sphere around the view's cone, as far as 1 from the eye.
  const bool wide = cosine_ < std::numbers::sqrt2_v<float> / 2;
  const float ahead = wide ? std::max(cosine_, 0.0F) : 0.5F / cosine_;
  const float radius = wide ? std::sqrt(1 - ahead * ahead) : ahead;

  const float far = farthest(tables_.bounds, eye_);
  const float whole = std::max(casters.high.x - casters.low.x, casters.high.y - casters.low.y) / 2;
  // The near plane is the best hint there is of how close things come.
  const float hint = std::isfinite(near_) ? 30 * near_ : 0;
  // It may be far too near, but one distant object must not stretch the first cascade either.
  const float least = std::min(far / 1000, std::max(hint, 1.0F));
  const float closest = std::max(nearest(tables_.bounds, eye_), std::clamp(hint, least, far / 16));
  fit.first_split = round_up(closest, ShadowFit::cascade_ratio);
  for (float end = fit.first_split;; end *= ShadowFit::cascade_ratio) {
    if (fit.count + 1 == ShadowFit::most_tiles) end = std::max(end, round_up(far, ShadowFit::cascade_ratio));
    add(to_light * (eye_ + axis_ * (ahead * end)), radius * end);
    if (end >= far || radius * end >= whole || fit.count == ShadowFit::most_tiles) return fit;
  }
}

ShadowFit ShadowFitter::fit_local(const scene::PlacedLight& placed) const {
  const Light& light = placed.light;
  const float reach = std::min(light.range, round_up(2 * farthest(tables_.bounds, placed.position), 4));
  if (!(reach > 0) || beside_view(view_projection_, placed.position, reach)) return {};
  // Depth is reversed, so the near plane can be very near. Only a scene of small things needs it nearer than a hand.
  // A vast one has it further off, but no further than the camera has, in case only one distant object makes it vast.
  const float near = std::clamp(0.03F, std::min(reach / 65536, near_), reach / 1024);

  const float half_view = perspective_ ? glm::distance(eye_, placed.position) * std::sqrt(1 - cosine_ * cosine_)
                                       : std::abs(unproject_[0].x);
  const float share = reach < half_view ? reach / half_view : 1;
  const auto size_for = [&](uint32_t full) {
    return std::max(std::bit_ceil(static_cast<uint32_t>(share * static_cast<float>(full))), ShadowAtlas::least_size);
  };

  ShadowFit fit;
  if (light.kind == LightKind::spot && light.outer_angle <= widest_spot) {
    const float tangent = std::tan(std::max(light.outer_angle, 1e-3F));
    fit.tiles[fit.count++] = {pyramid(placed.position, placed.direction, tangent, near, reach), size_for(full_size_)};
    return fit;
  }
  constexpr float pi = std::numbers::pi_v<float>;
  const float to_face_corner = std::acos(std::numbers::inv_sqrt3_v<float>);
  const float spread = light.kind == LightKind::point ? pi : light.kind == LightKind::spot ? light.outer_angle : pi / 2;
  const float least_cosine = spread + to_face_corner < pi ? std::cos(spread + to_face_corner) : -2;
  fit.is_cube = true;
  for (; fit.count < ShadowFit::most_tiles; ++fit.count) {
    glm::vec3 face(0);
    face[static_cast<int>(fit.count / 2)] = fit.count % 2 == 0 ? 1 : -1;
    const bool shines = glm::dot(face, placed.direction) > least_cosine;
    fit.tiles[fit.count] = {pyramid(placed.position, face, 1, near, reach), shines ? size_for(full_size_ / 2) : 0};
  }
  return fit;
}

}  // namespace limn::render
