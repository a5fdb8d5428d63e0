#pragma once

#include <array>
#include <vector>

#include "base/arena.hpp"
#include "base/fail.hpp"
#include "engine/resources.hpp"
#include "graph/outline.hpp"

namespace limn::graph {

using Color = std::array<float, 4>;

/// A resource as one pass of one frame left it. Each write gives a new version.
struct Version {
  uint32_t frame = 0;
  uint32_t resource = 0;
  uint32_t writer = none;

  explicit operator bool() const { return frame != 0; }
  bool operator==(const Version&) const = default;
};
struct Texture : Version {};
struct Buffer : Version {};

class Preparer;
class Execution;

/// What a pass does, as an object in the frame's arena and the two functions that take it.
struct Work {
  void* object = nullptr;
  Result<> (*prepare)(void*, Preparer&) = nullptr;
  void (*execute)(const void*, Execution&) = nullptr;
};

/// All that has been declared since the last submission. Only the graph's own files use it.
struct Frame {
  struct Resource {
    std::string_view name;
    uint32_t last_writer = none;
    uint32_t import = none;
  };
  struct Import {
    engine::Allocation allocation;
    engine::ResourceId id;  ///< Null if the engine does not hold it.
    uint32_t resource;
    bool flips = false;  ///< Writing it makes it the front.
  };
  struct Pass {
    Label label;
    Work work;
    uint32_t first_clear;  ///< There is one for each attachment that it overwrites, but none for a resolve.
    bool raster;
  };

  uint32_t id = 0;  ///< No two frames have the same, in any graph.
  uint32_t open_pass = none;
  Outline outline;
  std::vector<Resource> resources;
  std::vector<Import> imports;
  std::vector<Pass> passes;
  std::vector<Color> clears;
  Arena arena;
  Result<> status;  ///< The first mistake in a declaration.

  Version add_resource(std::string_view name, const ResourceOutline& resource) {
    const auto index = static_cast<uint32_t>(resources.size());
    outline.resources.push_back(resource);
    resources.push_back({name});
    return {id, index};
  }

  uint32_t add_pass(Label label, bool raster) {
    outline.passes.push_back(
        {static_cast<uint32_t>(outline.accesses.size()), static_cast<uint32_t>(outline.dependencies.size()), 0});
    passes.push_back({label, {}, static_cast<uint32_t>(clears.size()), raster});
    return ++open_pass;
  }

  uint64_t ticket(uint32_t pass) const { return uint64_t{id} << 32U | pass; }

  void refuse(Failure failure);
  /// The failure, with the pass's name before its message and with the pass's place if it has none.
  Failure in_pass(uint32_t pass, Failure failure) const;
};

}  // namespace limn::graph
