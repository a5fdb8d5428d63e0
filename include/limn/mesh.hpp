#pragma once

#include <cstdint>
#include <glm/common.hpp>
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>
#include <glm/vec4.hpp>
#include <limits>
#include <memory>
#include <span>

#include "limn/result.hpp"

namespace limn {

namespace scene {
struct Access;
struct Primitive;
}  // namespace scene

/// It starts empty.
struct Box {
  glm::vec3 low{std::numeric_limits<float>::infinity()};
  glm::vec3 high{-std::numeric_limits<float>::infinity()};

  void include(glm::vec3 point) {
    low = glm::min(low, point);
    high = glm::max(high, point);
  }
  void include(const Box& other) {
    low = glm::min(low, other.low);
    high = glm::max(high, other.high);
  }
  bool empty() const { return low.x > high.x; }
  glm::vec3 center() const { return 0.5F * low + 0.5F * high; }
};

/// As in glTF, the origin of `uv` is an image's top left. The tangent points to the image's right, and
/// `cross(normal, tangent.xyz) * tangent.w` to its top.
struct Vertex {
  glm::vec3 position{0};
  glm::vec3 normal{0};
  glm::vec4 tangent{0};
  glm::vec2 uv{0};
  glm::vec4 color{1};
};

/// Triangles that never change. Copies are the same mesh, and any number of nodes and scenes can share it.
class Mesh {
 public:
  /// No mesh: a node that is given it shows nothing.
  Mesh() = default;

  /// Front faces wind counter-clockwise. Normals and tangents that are zero are derived.
  static Result<Mesh> create(std::span<const Vertex> vertices, std::span<const uint32_t> indices);

  /// Shapes are centred on the origin, with y up.
  static Result<Mesh> cube(glm::vec3 size = glm::vec3(1));
  static Result<Mesh> sphere(float radius = 1, int segments = 48, int rings = 24);
  /// Lies in x and z, and faces up.
  static Result<Mesh> plane(float size = 1, int segments = 1);
  static Result<Mesh> torus(float radius = 0.75F, float tube = 0.25F, int segments = 64, int sides = 32);

  explicit operator bool() const { return state_ != nullptr; }
  bool operator==(const Mesh&) const = default;
  Box bounds() const;

 private:
  friend struct scene::Access;
  explicit Mesh(std::shared_ptr<const scene::Primitive> state) : state_(std::move(state)) {}

  std::shared_ptr<const scene::Primitive> state_;
};

}  // namespace limn
