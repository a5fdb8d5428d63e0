#pragma once

#include <unordered_map>

#include "base/free_ranges.hpp"
#include "graph/passes.hpp"
#include "render/ledger.hpp"
#include "render/owned.hpp"
#include "render/programs.hpp"
#include "scene/primitive.hpp"

namespace limn::render {

struct Services;

/// What only some meshes have for each vertex.
struct VertexExtras {
  std::array<glm::vec2, 2> more_uvs;
  glm::vec4 weights;
  glm::u16vec4 joints;
};

/// The slots of the vertex buffers.
enum VertexSlot : uint8_t { vertex_slot, object_slot, extras_slot };

/// How those feed `MeshVertex` in `std/render/mesh.limn`.
std::vector<VertexLayout> vertex_layouts(VertexStreams streams);

/// Keeps primitives on the device, many to a buffer, so that drawing one after another binds nothing.
class Geometry {
 public:
  struct Page {
    Page(engine::Engine& engine, uint64_t vertex_room, uint64_t index_room);

    uint64_t number = 0;
    OwnedBuffer vertices;
    OwnedBuffer extras;
    OwnedBuffer indices;  ///< They count from the page's first vertex, because WebGL2 has no base vertex.
    FreeRanges free_vertices;
    FreeRanges free_indices;
    std::array<std::vector<graph::BufferPatch>, 3> unsent;  ///< For each of the buffers.
  };

  /// Its address lasts as long as the primitive does.
  struct Place {
    std::weak_ptr<const scene::Primitive> primitive;
    std::shared_ptr<Page> page;
    uint32_t first_vertex;
    uint32_t vertices;
    uint32_t first_index;
    uint32_t indices;
    uint32_t targets;
    OwnedTexture morphs;
    Stamp uploaded = 0;
  };

  explicit Geometry(Services& services) : services_(services) {}

  /// The primitive has indices. It is on the device after the next `flush`.
  Result<const Place*> place(const std::shared_ptr<const scene::Primitive>& primitive);
  void flush();
  /// For between frames: frees the room of primitives that are gone.
  void sweep();
  void clear();

 private:
  Result<Place> find_room(const std::shared_ptr<const scene::Primitive>& primitive);
  Result<std::shared_ptr<Page>> add_page(uint64_t vertices, uint64_t indices, bool extended);
  void queue_upload(const scene::Primitive& primitive, const Place& place);

  Services& services_;
  std::vector<std::shared_ptr<Page>> pages_;
  uint64_t pages_made_ = 0;
  std::unordered_map<const scene::Primitive*, Place, SpreadBits> places_;
  std::vector<Place> replaced_;  ///< Their addresses have gone to other primitives.
};

}  // namespace limn::render
