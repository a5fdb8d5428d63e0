// MikkTSpace, from Morten Mikkelsen's "Simulation of Wrinkled Surfaces Revisited". Vertices that are equal count as
// one. Around each, the triangles that share an edge and show the image the same way round form a fan. The tangent of a
// fan is the mean of its triangles', by their angles at the vertex.

#include "scene/tangents.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>

#include "base/fail.hpp"
#include "base/hash.hpp"
#include "scene/directions.hpp"

namespace limn::scene {
namespace {

bool lacks_tangent(const Vertex& vertex) { return vertex.tangent.w == 0; }

/// Floats are quicker than `direction_of`, and serve for all but extreme lengths.
[[gnu::always_inline]] inline glm::vec3 unit_or_zero(glm::vec3 vector) {
  const float squared = glm::dot(vector, vector);
  return std::isnormal(squared) ? vector * (1 / std::sqrt(squared)) : direction_of(vector).value_or(glm::vec3(0));
}

/// For each vertex, the first with the same position, normal and uv.
std::vector<uint32_t> weld(const std::vector<Vertex>& vertices) {
  const auto key_of = [&](uint32_t index) {
    const Vertex& vertex = vertices[index];
    // Adding zero turns -0 into 0.
    return std::bit_cast<std::array<uint32_t, 8>>(
        std::array{glm::vec4(vertex.position, vertex.uv.x) + 0.F, glm::vec4(vertex.normal, vertex.uv.y) + 0.F});
  };
  constexpr uint32_t vacant = ~0U;
  std::vector<uint32_t> table(std::bit_ceil(2 * vertices.size()), vacant);
  const size_t mask = table.size() - 1;
  std::vector<uint32_t> firsts(vertices.size());
  for (uint32_t i = 0; i < firsts.size(); ++i) {
    const auto key = key_of(i);
    size_t slot = hash_bytes(std::as_bytes(std::span(key))) & mask;
    while (table[slot] != vacant && key_of(table[slot]) != key) slot = (slot + 1) & mask;
    if (table[slot] == vacant) table[slot] = i;
    firsts[i] = table[slot];
  }
  return firsts;
}

/// Which way the image's right lies on a triangle, and in w the tangent's sign. Zero if the uvs do not tell.
glm::vec4 face_tangent(const Vertex& a, const Vertex& b, const Vertex& c) {
  if (a.position == b.position || b.position == c.position || c.position == a.position) return glm::vec4(0);
  const glm::vec2 step_b = b.uv - a.uv;
  const glm::vec2 step_c = c.uv - a.uv;
  const float area = step_b.x * step_c.y - step_c.x * step_b.y;
  const auto right = direction_of((b.position - a.position) * step_c.y - (c.position - a.position) * step_b.y);
  if (!std::isnormal(area) || !right) return glm::vec4(0);
  // v points down, so an image that is the right way round has a negative area.
  return area < 0 ? glm::vec4(-*right, 1) : glm::vec4(*right, -1);
}

class TangentDeriver {
 public:
  explicit TangentDeriver(Geometry& mesh) : mesh_(mesh), welded_(weld(mesh.vertices)), wedge_at_(2 * welded_.size()) {}

  Result<std::vector<uint32_t>> run() && {
    find_faces();
    gather_corners();
    for (uint32_t hub = 0; hub < welded_.size(); ++hub) {
      if (starts_[hub] == starts_[hub + 1]) continue;
      find_fans(std::span(corners_).subspan(starts_[hub], starts_[hub + 1] - starts_[hub]));
      sum_fans(mesh_.vertices[hub]);
      give_tangents(mesh_.vertices[hub]);
    }
    for (size_t i = 0; i < welded_.size(); ++i) {
      if (lacks_tangent(mesh_.vertices[i])) mesh_.vertices[i].tangent = mesh_.vertices[welded_[i]].tangent;
    }
    return add_copies();
  }

 private:
  /// A triangle's corner at the vertex in hand.
  struct Wedge {
    uint32_t corner;
    uint32_t first_edge;  ///< Twice the welded vertex at its far end, and 1 more if the image is mirrored.
    uint32_t last_edge;
    uint32_t fan;                  ///< A wedge nearer to the one that stands for its fan, or itself if it is that one.
    std::optional<uint32_t> next;  ///< The wedge whose first edge is its last.
    glm::vec3 first_direction{0};
    glm::vec3 sum{0};  ///< Of a whole fan, in the wedge that stands for it.
  };

  /// A corner whose vertex has no tangent yet.
  struct Use {
    uint32_t vertex;
    uint32_t fan;
    uint32_t corner;
  };

  /// A corner that needs a tangent other than its vertex's.
  struct Move {
    uint32_t corner;
    uint32_t copy;
  };

  uint32_t vertex_after(uint32_t corner, uint32_t steps) const {
    return mesh_.indices[corner - corner % 3 + (corner + steps) % 3];
  }

  void find_faces() {
    faces_.resize(mesh_.indices.size() / 3);
    for (size_t i = 0; i < faces_.size(); ++i) {
      const uint32_t* corners = &mesh_.indices[3 * i];
      faces_[i] = face_tangent(mesh_.vertices[corners[0]], mesh_.vertices[corners[1]], mesh_.vertices[corners[2]]);
    }
  }

  /// Sorts the corners of the faces that have a tangent by their welded vertices.
  void gather_corners() {
    const auto for_each_corner = [&](auto visit) {
      for (uint32_t corner = 0; corner < mesh_.indices.size(); ++corner) {
        if (faces_[corner / 3].w != 0) visit(corner, starts_[welded_[mesh_.indices[corner]]]);
      }
    };
    starts_.resize(welded_.size() + 1);
    for_each_corner([](uint32_t, uint32_t& count) { ++count; });
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    corners_.resize(starts_.back());
    for_each_corner([&](uint32_t corner, uint32_t& end) { corners_[--end] = corner; });
  }

  uint32_t fan_of(uint32_t wedge) {
    while (wedges_[wedge].fan != wedge) wedge = wedges_[wedge].fan = wedges_[wedges_[wedge].fan].fan;
    return wedge;
  }

  void find_fans(std::span<const uint32_t> corners) {
    wedges_.clear();
    for (const uint32_t corner : corners) {
      const uint32_t mirrored = faces_[corner / 3].w < 0;
      const uint32_t first_edge = 2 * welded_[vertex_after(corner, 1)] + mirrored;
      const uint32_t index = wedge_at_[first_edge] = wedges_.size();
      wedges_.push_back({corner, first_edge, 2 * welded_[vertex_after(corner, 2)] + mirrored, index});
    }
    for (uint32_t i = 0; i < wedges_.size(); ++i) {
      const uint32_t next = wedge_at_[wedges_[i].last_edge];
      if (next >= wedges_.size() || wedges_[next].first_edge != wedges_[i].last_edge) continue;
      wedges_[i].next = next;
      const uint32_t fan = fan_of(next);
      wedges_[fan_of(i)].fan = fan;
    }
    for (uint32_t i = 0; i < wedges_.size(); ++i) wedges_[i].fan = fan_of(i);
  }

  void sum_fans(const Vertex& hub) {
    const auto across = [&](glm::vec3 vector) {
      return unit_or_zero(vector - hub.normal * glm::dot(hub.normal, vector));
    };
    const auto along = [&](uint32_t edge) { return across(mesh_.vertices[edge / 2].position - hub.position); };
    for (Wedge& wedge : wedges_) wedge.first_direction = along(wedge.first_edge);
    for (const Wedge& wedge : wedges_) {
      const glm::vec3 last_direction = wedge.next ? wedges_[*wedge.next].first_direction : along(wedge.last_edge);
      const float angle = std::acos(std::clamp(glm::dot(wedge.first_direction, last_direction), -1.F, 1.F));
      wedges_[wedge.fan].sum += angle * across(faces_[wedge.corner / 3]);
    }
  }

  /// Most hubs are one vertex with one fan.
  void give_tangents(Vertex& hub) {
    const auto is_like_the_first = [&](const Wedge& wedge) {
      return wedge.fan == wedges_.front().fan && &mesh_.vertices[mesh_.indices[wedge.corner]] == &hub;
    };
    if (!std::ranges::all_of(wedges_, is_like_the_first)) share_out(hub);
    if (lacks_tangent(hub)) hub.tangent = tangent_of(wedges_.front().fan, hub);
  }

  /// A vertex takes the tangent of its first fan, and is copied for each other.
  void share_out(const Vertex& hub) {
    uses_.clear();
    for (const Wedge& wedge : wedges_) {
      const uint32_t vertex = mesh_.indices[wedge.corner];
      if (lacks_tangent(mesh_.vertices[vertex])) uses_.push_back({vertex, wedge.fan, wedge.corner});
    }
    std::ranges::sort(uses_, {}, [](const Use& use) { return uint64_t{use.vertex} << 32U | use.fan; });
    bool copied = false;
    for (size_t i = 0; i < uses_.size(); ++i) {
      const Use& use = uses_[i];
      if (i == 0 || use.vertex != uses_[i - 1].vertex) {
        mesh_.vertices[use.vertex].tangent = tangent_of(use.fan, hub);
        copied = false;
      } else if (use.fan != uses_[i - 1].fan) {
        sources_.push_back(use.vertex);
        copied_tangents_.push_back(tangent_of(use.fan, hub));
        copied = true;
      }
      if (copied) moves_.push_back({use.corner, static_cast<uint32_t>(welded_.size() + sources_.size() - 1)});
    }
  }

  glm::vec4 tangent_of(uint32_t fan, const Vertex& hub) const {
    const std::optional<glm::vec3> right = direction_across(wedges_[fan].sum, hub.normal);
    return {right ? *right : any_direction_across(hub.normal), faces_[wedges_[fan].corner / 3].w};
  }

  Result<std::vector<uint32_t>> add_copies() {
    LIMN_TRY(check_mesh_size(welded_.size() + sources_.size(), mesh_.indices.size()));
    mesh_.vertices.reserve(welded_.size() + sources_.size());
    for (size_t i = 0; i < sources_.size(); ++i) {
      mesh_.vertices.push_back(mesh_.vertices[sources_[i]]);
      mesh_.vertices.back().tangent = copied_tangents_[i];
    }
    for (const Move& move : moves_) mesh_.indices[move.corner] = move.copy;
    return std::move(sources_);
  }

  Geometry& mesh_;
  std::vector<uint32_t> welded_;
  std::vector<uint32_t> wedge_at_;  ///< By first edge. What earlier hubs left in it is not cleared.
  std::vector<glm::vec4> faces_;
  std::vector<uint32_t> starts_;  ///< Into `corners_`, for each welded vertex.
  std::vector<uint32_t> corners_;
  std::vector<Wedge> wedges_;
  std::vector<Use> uses_;
  std::vector<uint32_t> sources_;
  std::vector<glm::vec4> copied_tangents_;
  std::vector<Move> moves_;
};

}  // namespace

Result<std::vector<uint32_t>> complete_tangents(Geometry& mesh) {
  bool any_lacking = false;
  bool any_uvs = false;
  for (Vertex& vertex : mesh.vertices) {
    const std::optional<glm::vec3> given = direction_across(vertex.tangent, vertex.normal);
    vertex.tangent = given ? glm::vec4(*given, vertex.tangent.w < 0 ? -1 : 1) : glm::vec4(0);
    any_lacking |= !given;
    any_uvs |= vertex.uv != glm::vec2(0);
  }
  std::vector<uint32_t> sources;
  if (any_lacking && any_uvs) {
    LIMN_LET(sources, TangentDeriver(mesh).run());
  }
  for (Vertex& vertex : mesh.vertices) {
    if (lacks_tangent(vertex)) vertex.tangent = {any_direction_across(vertex.normal), 1};
  }
  return sources;
}

}  // namespace limn::scene
