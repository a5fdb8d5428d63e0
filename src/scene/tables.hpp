#pragma once

#include <array>
#include <glm/vec4.hpp>
#include <memory>
#include <vector>

#include "limn/arguments.hpp"
#include "limn/light.hpp"
#include "limn/material.hpp"
#include "limn/render_hooks.hpp"
#include "scene/image.hpp"
#include "scene/marks.hpp"
#include "scene/primitive.hpp"

// A scene as renderers read it. Each part has the revision at which it last changed, so that any number of them can
// keep up with it at a cost that follows the change.
namespace limn::scene {

/// Advances with each update that changes anything. The first is 1.
using Revision = uint64_t;

inline constexpr uint32_t none = ~0U;
inline constexpr uint32_t chunk_size = 64;
/// What one costs a scene and a renderer, at most.
inline constexpr uint64_t bytes_per_object = 300;

constexpr size_t chunks_for(size_t items) { return (items + chunk_size - 1) / chunk_size; }

/// The one friend of the public classes.
struct Access {
  template <class Public>
  static const auto& state(const Public& handle) {
    return handle.state_;
  }
  template <class Public, class... State>
  static Public wrap(State... state) {
    return Public(std::move(state)...);
  }
};

/// Pixels, unless it is a `render::DevicePicture`.
struct PictureState {
  virtual ~PictureState() = default;

  Image image;
};

Picture make_picture(Image image);

struct MaterialState {
  /// A scene that uses it, and where.
  struct Watcher {
    Marks* edited;
    uint32_t slot;
  };

  Pbr pbr;
  std::array<MaterialTexture, texture_slot_count> textures;
  std::string surface;
  std::vector<std::pair<std::string, std::string>> programs;  ///< Role, then program.
  Arguments arguments;
  uint64_t edits = 0;  ///< Counts all changes, except those to arguments once there are some.
  mutable std::vector<Watcher> watchers;
};

/// An array that is mirrored on the GPU as it is.
template <class Item>
struct Tracked {
  std::vector<Item> items;
  std::vector<Revision> changed;  ///< For each `chunk_size` items.

  void lengthen(size_t size) {
    scene::lengthen(items, size);
    scene::lengthen(changed, chunks_for(size));
  }
  Item& edit(uint32_t index, Revision now) {
    changed[index / chunk_size] = now;
    return items[index];
  }
  std::span<Item> edit(uint32_t first, uint32_t count, Revision now) {
    std::fill(changed.begin() + first / chunk_size, changed.begin() + chunks_for(first + count), now);
    return std::span(items).subspan(first, count);
  }
};

/// One primitive in one place.
struct Object {
  uint32_t transform;  ///< In `Tables::transforms`. For a skinned one it is not read.
  uint32_t material;
  /// In `Tables::poses`, if it is morphed or skinned: a weight for each target, four to an item, and then an `Affine`
  /// for each joint, from the mesh's space to the world.
  uint32_t pose;
  uint32_t node : 26;   ///< The index of its node, which picking gives back.
  uint32_t tenant : 6;  ///< Tells it from the last object that had its place.
};

/// Objects that are drawn alike. A slot with no objects has no primitive.
struct Group {
  std::shared_ptr<const Primitive> primitive;
  uint32_t material = 0;
  bool mirrored = false;  ///< Their transforms turn the winding round.
  bool skinned = false;
  uint32_t objects = 0;
};

/// What culling reads of `chunk_size` objects. A mask has a bit for each.
struct Chunk {
  /// Spheres in the world that hold them as they are posed.
  alignas(16) std::array<float, chunk_size> x, y, z, radius;
  std::array<uint32_t, chunk_size> layers;
  std::array<uint32_t, chunk_size> group;  ///< `none` where there is no object.
  std::array<uint32_t, chunk_size> moved;  ///< The low bits of the revision of its last move, pose or change of group.
  uint64_t shown = 0;                      ///< It exists, is in the scene, and neither it nor an ancestor is hidden.
  uint64_t casts = 0;                      ///< Shadows.
  uint64_t hooked = 0;                     ///< Its node has a `DrawHook`.
  uint32_t common_layers = 0;              ///< Those that all that are shown are in.
  Box bounds;                              ///< Around the spheres of all that are shown.
  Revision changed = 0;                    ///< Any of the above.
};

/// A light that is in the scene and not hidden.
struct PlacedLight {
  Light light;
  glm::vec3 position;
  glm::vec3 direction;  ///< Unit, as is the next.
  glm::vec3 right;
  uint32_t layers;
  uint64_t id;  ///< No other light of the scene has ever had it.
  Revision changed;
};

/// Of a node that is in the scene and not hidden.
struct PlacedPrepass {
  std::shared_ptr<const Prepass> prepass;
  uint32_t layers;
};

struct Tables {
  Revision revision = 0;

  Tracked<Affine> transforms;  ///< To the world.
  /// For each `chunk_size` of them, the last change to more than a translation.
  std::vector<Revision> turned;
  Tracked<Object> objects;  ///< With gaps, which chunks tell of.
  Tracked<glm::vec4> poses;
  std::vector<Chunk> chunks;  ///< Of `objects`.
  Box bounds;                 ///< Around those of the chunks.

  std::vector<Group> groups;
  Revision groups_changed = 0;   ///< A slot was filled or emptied.
  Revision members_changed = 0;  ///< An object joined a group or left one.
  /// Those that groups use. A free slot is null, and a slot changes when its material is edited.
  Tracked<std::shared_ptr<const MaterialState>> materials;
  Revision materials_changed = 0;

  std::vector<PlacedLight> lights;
  Revision lights_changed = 0;
  std::vector<PlacedPrepass> prepasses;
  Sky sky;
  glm::vec4 background{0, 0, 0, 1};  ///< Linear, with straight alpha.
};

/// Where a renderer puts a vertex of an object, before its material's surface moves it.
glm::vec3 drawn_position(const Tables& tables, const Object& object, const Group& group, size_t vertex);

}  // namespace limn::scene
