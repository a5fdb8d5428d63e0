// Brings a world's tables into line with its nodes.

#include "scene/world.hpp"

namespace limn::scene {
namespace {

/// To move such a node changes more than its own object.
constexpr uint16_t needs_more = flag::joint | flag::posed | flag::extra;

}  // namespace

void World::settle() {
  // Their destructors are the user's code, which may edit the scene.
  while (!retired_.empty()) {
    const std::shared_ptr<const void> code = std::move(retired_.back());
    retired_.pop_back();
  }

  ++tables_.revision;
  objects_.allow(nodes_.count());
  settle_changed();
  instances_.finish(objects_);
  objects_.finish();
  if (std::exchange(prepasses_changed_, false)) list_prepasses();
  surroundings_changed_ = false;
}

void World::settle_changed() {
  Objects::Shifter shifter(objects_);
  NodeCore* const cores = nodes_.cores();
  const Affine* const worlds = tables_.transforms.items.data();
  uint32_t settled = none;        // A parent that is known to be up to date,
  const Affine* above = nullptr;  // and its world matrix, unless that changes nothing.
  for (const uint32_t index : nodes_.changed()) {
    NodeCore& node = cores[index];
    if (node.changes == change::shifted && node.parent == settled && node.first_child == none &&
        !node.has(needs_more) && shifter.shift(index, node, above ? *above * node.position : node.position))
        [[likely]] {
      node.changes = 0;
    } else if (node.changes != 0) {
      settle_tree(node.parent == settled ? index : highest_changed(index));
      if (node.parent == settled) continue;
      settled = node.parent;
      above = settled == none || worlds[settled].rows == Affine().rows ? nullptr : &worlds[settled];
    }
  }
  nodes_.forget_changed();
}

/// The highest ancestor with a change that the node inherits, or else the node. An update passes no ancestor twice.
uint32_t World::highest_changed(uint32_t index) {
  const auto now = static_cast<uint32_t>(tables_.revision);
  for (uint32_t at = nodes_.core(index).parent; at != none; at = nodes_.core(at).parent) {
    if (std::exchange(nodes_.detail(at).searched, now) == now) break;
    if ((nodes_.core(at).changes & change::inherited) != 0) index = at;
  }
  return index;
}

[[gnu::flatten, gnu::noinline]] void World::settle_tree(uint32_t top) {
  const bool descends = (nodes_.core(top).changes & change::inherited) != 0;
  for (uint32_t at = top; at != none; at = descends ? nodes_.after(at, top) : none) {
    const NodeCore& node = nodes_.core(at);
    settle_node(at, node.changes | (at == top ? 0 : nodes_.core(node.parent).passed));
  }
}

inline void World::settle_node(uint32_t index, uint8_t changes) {
  NodeCore& node = nodes_.core(index);
  node.changes = 0;
  node.passed = changes & change::inherited;
  if ((changes & change::relinked) != 0) {
    const NodeCore& parent = node.parent == none ? NodeCore() : nodes_.core(node.parent);
    node.set(flag::hidden, node.has(flag::invisible) || parent.has(flag::hidden));
    node.set(flag::outside, node.has(flag::detached) || parent.has(flag::outside));
  }

  if ((changes & change::moved) != 0) {
    Affine& world = tables_.transforms.edit(index, tables_.revision);
    if ((changes & change::turned) != 0) tables_.turned[index / chunk_size] = tables_.revision;
    if (!node.has(flag::outside)) world = under_parent(index);
    if ((changes & ~change::moved) == 0 && !node.has(needs_more) && objects_.move(index, node, world)) return;
  }
  settle_contents(index);
}

Affine World::under_parent(uint32_t index) const {
  const uint32_t parent = nodes_.core(index).parent;
  const Affine local = to_affine(nodes_.local(index));
  return parent == none ? local : tables_.transforms.items[parent] * local;
}

[[gnu::noinline]] void World::settle_contents(uint32_t index) {
  NodeCore& node = nodes_.core(index);
  NodeDetail& detail = nodes_.detail(index);
  const Affine& world = tables_.transforms.items[index];
  if (node.has(flag::extra)) {
    lights_.settle(node, detail, world);
    prepasses_changed_ |= detail.extra->prepass != nullptr;
  }
  if (node.has(flag::removed)) {
    objects_.erase(index);
    if (node.has(flag::published)) nodes_.release(index);
    return;
  }
  node.set(flag::published, true);
  if (node.has(flag::joint | flag::posed)) instances_.note_change(index);
  if (detail.primitive && !node.has(flag::posed)) {
    node.set(flag::off_center, detail.primitive->sphere.center != glm::vec3(0));
    objects_.put(index, nodes_, world * detail.primitive->sphere, world.mirrors());
  }
}

void World::list_prepasses() {
  tables_.prepasses.clear();
  for (const uint32_t index : prepass_nodes_) {
    if (nodes_.core(index).has(flag::hidden | flag::outside)) continue;
    tables_.prepasses.push_back({nodes_.detail(index).extra->prepass, nodes_.detail(index).layers});
  }
}

}  // namespace limn::scene
