#pragma once

#include <array>
#include <string>
#include <vector>

#include "scene/mesh.hpp"

// The work, as plain data: objects on a square grid, under one sun that casts shadows, and a camera that moves.
namespace limn::bench {

enum class Work : uint8_t {
  still,     ///< Only the camera moves, and it sees everything.
  moving,    ///< Every object gets a new position in each frame.
  flight,    ///< The camera flies low, and sees about a fifth.
  distinct,  ///< No two objects share a mesh.
  shaders,   ///< 32 shaders, each with a texture.
  deep,      ///< Chains of 16 objects, whose roots move.
  churn,     ///< A hundredth of the objects are removed and added again in each frame.
  models,    ///< Copies of a glTF file, each at another time of its first animation.
};

struct Field {
  static constexpr uint32_t no_parent = ~0U;
  static constexpr uint32_t texture_side = 64;
  static constexpr float fov = 0.8F;
  static constexpr float near = 0.5F;
  static constexpr float sunlight = 2;
  static constexpr float ambient = 0.2F;  ///< The radiance of an even sky.
  static constexpr glm::vec3 sun_direction{-0.95F, -0.28F, 0.138F};

  struct Paint {
    glm::vec3 color;
    float metallic;
    float roughness;
  };
  struct Object {
    uint32_t mesh;
    uint32_t paint;
    uint32_t parent;     ///< An earlier object.
    glm::vec3 position;  ///< From its parent.
  };
  struct Shot {
    glm::vec3 eye;
    glm::vec3 target;
  };
  /// Half open.
  struct Range {
    uint32_t first;
    uint32_t end;
  };

  /// `file` is for `Work::models`.
  static Result<Field> make(Work work, uint32_t count, const std::string& file = {});

  Shot shot(uint32_t frame) const;
  float far() const { return work == Work::flight ? 0.52F * width : 4 * width; }

  /// Each object whose index is a multiple of this moves in every frame. 0 if none does.
  uint32_t mover_step() const;
  /// From a table, so that the time is the engine's and not that of a sine.
  glm::vec3 position(uint32_t object, uint32_t frame) const {
    const glm::vec3& rest = objects[object].position;
    return {rest.x, heights[(object + frame) % heights.size()], rest.z};
  }
  /// The objects to remove and add again in this frame.
  Range churned(uint32_t frame) const;
  static float animation_time(uint32_t object, uint32_t frame) { return static_cast<float>(object * 7 + frame) / 60; }

  Work work;
  float width;
  std::vector<scene::Geometry> meshes;
  std::vector<Paint> paints;
  /// In sRGB bytes. If there are any, paint `i` has shader and texture `i % size()`.
  std::vector<std::vector<uint32_t>> textures;
  std::vector<Object> objects;
  std::array<float, 256> heights;
  std::string model;
  float model_scale = 1;  ///< Fits it into a cell of the grid.
};

}  // namespace limn::bench
