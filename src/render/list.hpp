#pragma once

#include "render/drawer.hpp"
#include "render/sight.hpp"

namespace limn::scene {
class World;
}

namespace limn::render {

/// What lies behind a `DrawList`. Its memory is kept from frame to frame.
class List {
 public:
  explicit List(Services& services);

  void take_queue(Sight& sight, Queue queue, const ListOptions& options);
  Result<> take_nodes(Sight& sight, const scene::World& world, std::span<const Node> nodes, const ListOptions& options);

  uint32_t count() const { return draws_.count(); }
  void call_hooks(const scene::World& world) const;
  /// Into the open pass. `view` has what every program of the view gets.
  Result<> draw(Environment& environment, Values own, Scopes view);

 private:
  void begin(Sight& sight, const ListOptions& options, bool blends);
  void sort_back_to_front();
  void find_hooks();

  Services& services_;
  Sight* sight_ = nullptr;
  Style style_;
  Draws draws_;
  std::vector<uint32_t> hooked_;  ///< Nodes.

  // For a list that has an order of its own.
  std::vector<std::pair<uint64_t, uint32_t>> keys_;  ///< Nearness and object, and then batch.
  std::vector<uint32_t> objects_;
  std::vector<Run> runs_;
  ObjectBuffer buffer_;

  // For one that has a material of its own.
  std::optional<Look> look_;
  Table record_;
  graph::Texture materials_;
};

}  // namespace limn::render
