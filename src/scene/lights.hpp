#pragma once

#include "scene/nodes.hpp"

namespace limn::scene {

/// Keeps a scene's table of lights.
class Lights {
 public:
  explicit Lights(Tables& tables) : tables_(tables) {}

  /// Enters, moves or takes out the light of a node that has a `NodeExtra`, which must last while it is entered.
  void settle(const NodeCore& node, const NodeDetail& detail, const Affine& world);

 private:
  void erase(NodeExtra& extra);

  Tables& tables_;
  std::vector<NodeExtra*> owners_;
};

}  // namespace limn::scene
