#include "render/geometry.hpp"

#include "render/services.hpp"
#include "render/table.hpp"

namespace limn::render {
namespace {

// Pages double in size from the least to the most, in vertices. A larger mesh has one to itself.
constexpr uint64_t least_page = 1 << 11;
constexpr uint64_t most_page = 1 << 18;
constexpr uint64_t indices_per_vertex = 6;

bool has_extras(const scene::Primitive& primitive) {
  return !primitive.influences.empty() || !primitive.more_uvs.empty();
}

void fill_extras(const scene::Primitive& primitive, std::span<VertexExtras> extras) {
  for (size_t i = 0; i < primitive.influences.size(); ++i) {
    extras[i].weights = primitive.influences[i].weights;
    extras[i].joints = primitive.influences[i].joints;
  }
  for (size_t set = 0; set < std::min(primitive.more_uvs.size(), extras[0].more_uvs.size()); ++set) {
    for (size_t i = 0; i < primitive.more_uvs[set].size(); ++i) extras[i].more_uvs[set] = primitive.more_uvs[set][i];
  }
}

Result<> create_morphs(const rhi::Device& device, const scene::Primitive& primitive, OwnedTexture& texture) {
  const size_t vertices = primitive.geometry.vertices.size();
  LIMN_LET(const engine::Shape shape,
           table_shape(device, "morph targets", primitive.targets.size() * vertices * 3 * Table::texel_bytes,
                       TextureFormat::rgba32float));
  auto bytes = std::make_shared<std::vector<std::byte>>(shape.content_bytes());
  for (size_t target = 0; target < primitive.targets.size(); ++target) {
    const scene::MorphTarget& moves = primitive.targets[target];
    size_t part = 0;
    for (const std::vector<glm::vec3>* list : {&moves.positions, &moves.normals, &moves.tangents}) {
      for (size_t i = 0; i < list->size(); ++i)
        std::memcpy(&(*bytes)[((target * vertices + i) * 3 + part) * Table::texel_bytes], &(*list)[i],
                    sizeof(glm::vec3));
      ++part;
    }
  }
  return texture.create({"morph targets", shape, rhi::Usage::sampled | rhi::Usage::copy_target, std::move(bytes)});
}

void give_back(const Geometry::Place& place) {
  place.page->free_vertices.give_back(place.first_vertex, place.vertices);
  place.page->free_indices.give_back(place.first_index, place.indices);
}

}  // namespace

std::vector<VertexLayout> vertex_layouts(VertexStreams streams) {
  using enum VertexFormat;
  using scene::Vertex;
  if (streams == VertexStreams::none) return {VertexLayout()};
  // A mesh with no extras has its first vertex read in their place, and its variant does not look at that.
  return {{sizeof(Vertex),
           {{0, float32x3, offsetof(Vertex, position)},
            {1, float32x3, offsetof(Vertex, normal)},
            {2, float32x4, offsetof(Vertex, tangent)},
            {3, float32x2, offsetof(Vertex, uv)},
            {4, float32x4, offsetof(Vertex, color)}}},
          {sizeof(uint32_t), {{5, uint32}}, Step::instance},
          {streams == VertexStreams::extended ? uint32_t{sizeof(VertexExtras)} : 0,
           {{6, float32x4, offsetof(VertexExtras, more_uvs)},
            {7, float32x4, offsetof(VertexExtras, weights)},
            {8, uint32x2, offsetof(VertexExtras, joints)}}}};
}

Geometry::Page::Page(engine::Engine& engine, uint64_t vertex_room, uint64_t index_room)
    : vertices(engine), extras(engine), indices(engine), free_vertices(vertex_room), free_indices(index_room) {}

Result<std::shared_ptr<Geometry::Page>> Geometry::add_page(uint64_t vertices, uint64_t indices, bool extended) {
  const uint64_t limit = services_.engine().device().adapter().limits.buffer_bytes;
  if (const uint64_t bytes = std::max(vertices * sizeof(scene::Vertex), indices * sizeof(uint32_t)); bytes > limit) {
    return fail("too-large",
                "a mesh of {} vertices and {} indices needs a buffer of {} bytes; this device's limit is {}", vertices,
                indices, bytes, limit);
  }
  const uint64_t usual = std::min(least_page << std::min<size_t>(pages_.size(), 16), most_page);
  vertices = std::max(vertices, usual);
  indices = std::max(indices, usual * indices_per_vertex);
  auto page = std::make_shared<Page>(services_.engine(), vertices, indices);
  page->number = ++pages_made_;
  const auto create = [](OwnedBuffer& buffer, const char* label, uint64_t bytes, rhi::Usage usage) {
    return buffer.create({label, engine::buffer_shape(bytes), usage | rhi::Usage::copy_target});
  };
  LIMN_TRY(create(page->vertices, "vertices", vertices * sizeof(scene::Vertex), rhi::Usage::vertex));
  LIMN_TRY(create(page->indices, "indices", indices * sizeof(uint32_t), rhi::Usage::index));
  if (extended) LIMN_TRY(create(page->extras, "vertex extras", vertices * sizeof(VertexExtras), rhi::Usage::vertex));
  return pages_.emplace_back(std::move(page));
}

Result<Geometry::Place> Geometry::find_room(const std::shared_ptr<const scene::Primitive>& primitive) {
  const auto vertices = static_cast<uint32_t>(primitive->geometry.vertices.size());
  const auto indices = static_cast<uint32_t>(primitive->geometry.indices.size());
  OwnedTexture morphs(services_.engine());
  if (!primitive->targets.empty()) LIMN_TRY(create_morphs(services_.engine().device(), *primitive, morphs));
  for (size_t i = 0;; ++i) {
    if (i == pages_.size()) LIMN_TRY(add_page(vertices, indices, has_extras(*primitive)));
    Page& page = *pages_[i];
    if (static_cast<bool>(page.extras) != has_extras(*primitive)) continue;
    const std::optional<uint64_t> first_vertex = page.free_vertices.take(vertices, 1);
    if (!first_vertex) continue;
    if (const std::optional<uint64_t> first_index = page.free_indices.take(indices, 1)) {
      return Place{primitive,
                   pages_[i],
                   static_cast<uint32_t>(*first_vertex),
                   vertices,
                   static_cast<uint32_t>(*first_index),
                   indices,
                   static_cast<uint32_t>(primitive->targets.size()),
                   std::move(morphs)};
    }
    page.free_vertices.give_back(*first_vertex, vertices);
  }
}

Result<const Geometry::Place*> Geometry::place(const std::shared_ptr<const scene::Primitive>& primitive) {
  auto known = places_.find(primitive.get());
  if (known != places_.end() && known->second.primitive.expired()) {
    replaced_.push_back(std::move(places_.extract(known).mapped()));
    known = places_.end();
  }
  if (known == places_.end()) {
    LIMN_LET(Place room, find_room(primitive));
    known = places_.emplace(primitive.get(), std::move(room)).first;
  }
  Place& place = known->second;
  if (!services_.ledger.stands(place.uploaded)) {
    services_.held.push_back(primitive);
    queue_upload(*primitive, place);
    place.uploaded = services_.ledger.now();
  }
  return &place;
}

void Geometry::queue_upload(const scene::Primitive& primitive, const Place& place) {
  // Not in the graph's arena, which would stay as large as all that one frame ever loaded.
  const auto hold = [&]<class Item>(std::vector<Item> items) {
    const std::span<Item> kept = items;
    services_.held.push_back(std::make_shared<std::vector<Item>>(std::move(items)));
    return kept;
  };
  auto& [vertices, extras, indices] = place.page->unsent;
  vertices.push_back(
      {place.first_vertex * sizeof(scene::Vertex), std::as_bytes(std::span(primitive.geometry.vertices))});
  if (has_extras(primitive)) {
    const std::span<VertexExtras> own = hold(std::vector<VertexExtras>(place.vertices));
    fill_extras(primitive, own);
    extras.push_back({place.first_vertex * sizeof(VertexExtras), std::as_bytes(own)});
  }
  std::span<const uint32_t> placed = primitive.geometry.indices;
  if (place.first_vertex != 0) {
    const std::span<uint32_t> shifted = hold(primitive.geometry.indices);
    for (uint32_t& index : shifted) index += place.first_vertex;
    placed = shifted;
  }
  indices.push_back({place.first_index * sizeof(uint32_t), std::as_bytes(placed)});
}

void Geometry::flush() {
  graph::Graph& graph = services_.graph;
  for (const std::shared_ptr<Page>& page : pages_) {
    const std::array buffers{&page->vertices, &page->extras, &page->indices};
    for (size_t i = 0; i < buffers.size(); ++i) {
      std::vector<graph::BufferPatch>& patches = page->unsent[i];
      if (patches.empty()) continue;
      graph::Buffer buffer = graph.import(buffers[i]->id());
      if (!graph.holds(buffer)) buffer = add_clear(graph, {"meshes"}, buffer);
      add_upload(graph, {"meshes"}, buffer, graph.arena().copy<graph::BufferPatch>(patches));
      patches.clear();
    }
  }
}

void Geometry::clear() {
  places_.clear();
  replaced_.clear();
  pages_.clear();
}

void Geometry::sweep() {
  std::ranges::for_each(replaced_, give_back);
  replaced_.clear();
  std::erase_if(places_, [](const auto& entry) {
    if (!entry.second.primitive.expired()) return false;
    give_back(entry.second);
    return true;
  });
  std::erase_if(pages_, [](const std::shared_ptr<Page>& page) { return page.use_count() == 1; });
}

}  // namespace limn::render
