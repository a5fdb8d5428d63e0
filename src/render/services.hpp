#pragma once

#include "base/succeed.hpp"
#include "render/drawer.hpp"
#include "render/geometry.hpp"
#include "render/ledger.hpp"
#include "render/passes.hpp"
#include "render/pictures.hpp"

namespace limn::render {

/// What all the parts of one renderer work with.
struct Services {
  Services(graph::Graph& frame_graph, Programs& shared_programs, const ResourceOf& resource_of)
      : graph(frame_graph),
        programs(shared_programs),
        passes(graph, programs, resource_of),
        chores(graph, programs, resource_of) {}

  engine::Engine& engine() const { return graph.engine(); }
  /// A copy that lasts until the graph's frame ends.
  std::string_view keep(std::string_view text) const {
    return {graph.arena().copy(std::span(text)).data(), text.size()};
  }
  /// Whether the frame can go on. If not, it has the error.
  bool check(Result<> result) const {
    if (!result) graph.refuse(Failure(std::move(result.error())));
    return graph.status().has_value();
  }

  graph::Graph& graph;
  Programs& programs;
  Ledger ledger;
  uint64_t frames = 0;  ///< How many of the application's frames the renderer has had a part in.
  bool has_drawn_motion = false;
  Passes passes;                                  ///< For what a pipeline asks for.
  Passes chores;                                  ///< For what one of those passes turns out to need first.
  std::vector<std::shared_ptr<const void>> held;  ///< Until the graph's frame ends.
  Pictures pictures{*this};
  Geometry geometry{*this};
  Drawer drawer{*this};
};

}  // namespace limn::render
