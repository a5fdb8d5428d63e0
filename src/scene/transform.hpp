#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/ext/quaternion_float.hpp>
#include <glm/geometric.hpp>
#include <glm/mat4x4.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <optional>

namespace limn::scene {

/// Scales, then rotates, then translates.
struct Transform {
  glm::vec3 translation{0};
  glm::vec4 rotation{0, 0, 0, 1};  ///< A quaternion, as x, y, z, w. Its length does not matter.
  glm::vec3 scale{1};
};

inline glm::quat to_quat(glm::vec4 xyzw) { return {xyzw.w, xyzw.x, xyzw.y, xyzw.z}; }
inline glm::vec4 to_xyzw(glm::quat rotation) { return {rotation.x, rotation.y, rotation.z, rotation.w}; }

struct Sphere {
  glm::vec3 center{0};
  float radius = 0;
};

/// The first three rows of a matrix.
struct Affine {
  std::array<glm::vec4, 3> rows{{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

  glm::vec3 axis(int column) const { return {rows[0][column], rows[1][column], rows[2][column]}; }
  glm::vec3 translation() const { return axis(3); }
  void set_translation(glm::vec3 to) {
    rows[0].w = to.x;
    rows[1].w = to.y;
    rows[2].w = to.z;
  }
  bool mirrors() const { return glm::dot(axis(0), glm::cross(axis(1), axis(2))) < 0; }

  /// No length grows by more than this, and without shear some length grows by just this: Gershgorin's bound.
  float stretch() const {
    const glm::vec3 x = axis(0);
    const glm::vec3 y = axis(1);
    const glm::vec3 z = axis(2);
    const float xy = std::abs(glm::dot(x, y));
    const float yz = std::abs(glm::dot(y, z));
    const float zx = std::abs(glm::dot(z, x));
    // Each of the three has a part of every axis, so all are NaN if any axis is.
    return std::sqrt(std::max(std::max(glm::dot(x, x) + xy + zx, glm::dot(y, y) + xy + yz), glm::dot(z, z) + yz + zx));
  }
};

inline glm::vec3 operator*(const Affine& affine, glm::vec3 point) {
  const auto along = [&](const glm::vec4& row) { return row.x * point.x + row.y * point.y + row.z * point.z + row.w; };
  return {along(affine.rows[0]), along(affine.rows[1]), along(affine.rows[2])};
}

inline Sphere operator*(const Affine& affine, const Sphere& sphere) {
  return {affine * sphere.center, affine.stretch() * sphere.radius};
}

inline Affine operator*(const Affine& outer, const Affine& inner) {
  const auto combined = [&](const glm::vec4& row) {
    return row.x * inner.rows[0] + row.y * inner.rows[1] + row.z * inner.rows[2] + glm::vec4(0, 0, 0, row.w);
  };
  return {{combined(outer.rows[0]), combined(outer.rows[1]), combined(outer.rows[2])}};
}

inline Affine to_affine(const Transform& transform) {
  const auto& [t, q, scale] = transform;
  const float squared = glm::dot(q, q);
  const glm::vec4 d = q * (squared == 0 ? 0 : 2 / squared);
  const glm::vec4 s(scale, 1);
  return {{glm::vec4(1 - d.y * q.y - d.z * q.z, d.x * q.y - d.z * q.w, d.x * q.z + d.y * q.w, t.x) * s,
           glm::vec4(d.x * q.y + d.z * q.w, 1 - d.x * q.x - d.z * q.z, d.y * q.z - d.x * q.w, t.y) * s,
           glm::vec4(d.x * q.z - d.y * q.w, d.y * q.z + d.x * q.w, 1 - d.x * q.x - d.y * q.y, t.z) * s}};
}

Affine to_affine(const glm::mat4& matrix);
glm::mat4 to_matrix(const Affine& affine);
inline glm::mat4 to_matrix(const Transform& transform) { return to_matrix(to_affine(transform)); }

/// The rotation that takes -z to `ahead`, with y as near to `up` as it can be. None if `ahead` has no direction.
std::optional<glm::quat> facing(glm::vec3 ahead, glm::vec3 up);

/// Any shear is lost. A mirror becomes a negative scale in x.
Transform decompose(const glm::mat4& matrix);

}  // namespace limn::scene
