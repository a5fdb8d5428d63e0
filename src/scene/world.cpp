#include "scene/world.hpp"

#include "base/fail.hpp"

namespace limn::scene {

World::World() : anchor_(std::make_shared<Anchor>(Anchor{this})) {}
World::~World() { anchor_->world = nullptr; }

void World::objects_of(const Node& node, std::vector<uint32_t>& out) const {
  if (!holds(node)) return;
  instances_.for_each_own(node.index_, [&](uint32_t index) {
    if (nodes_.detail(index).primitive && nodes_.core(index).has(flag::published)) out.push_back(index);
  });
}

const DrawHook& World::draw_hook(uint32_t node) const {
  static const DrawHook nothing;
  const NodeExtra* extra = nodes_.detail(node).extra.get();
  return extra && extra->hook ? *extra->hook : nothing;
}

std::optional<Node> World::node_at(uint32_t index) {
  if (index >= nodes_.count() || nodes_.core(index).has(flag::removed | flag::part)) return std::nullopt;
  return handle(index);
}

/// Gives new nodes their world matrices, which stay as they are for as long as the nodes are detached.
Node World::welcome(uint32_t top) {
  tables_.transforms.lengthen(nodes_.count());
  lengthen(tables_.turned, chunks_for(nodes_.count()));
  for (uint32_t at = top; at != none; at = nodes_.after(at, top)) tables_.transforms.items[at] = {};
  return handle(top);
}

Node World::add(uint32_t parent, const Mesh& mesh, const Material* material) {
  const uint32_t index = nodes_.add(parent);
  if (mesh) {
    nodes_.detail(index).primitive = Access::state(mesh);
    nodes_.detail(index).material = Access::state(*material);
  }
  return welcome(index);
}

Node World::add(uint32_t parent, const Light& light) {
  Node node = add(parent);
  set_light(node.index_, light);
  return node;
}

Node World::add(uint32_t parent, const Model& model) {
  return *add(parent, model, Access::state(model)->prefab->default_scene);
}

Result<Node> World::add(uint32_t parent, const Model& model, uint32_t scene) {
  const Prefab& prefab = *Access::state(model)->prefab;
  if (scene >= prefab.scenes.size())
    return fail("unknown-scene", "there is no scene {}: the model has {}", scene, prefab.scenes.size());
  const uint32_t root = instances_.add(parent, Access::state(model), scene);
  for (const Instance::Member& member : instances_.rooted_at(root)->members) {
    if (!member.node) continue;
    if (const auto light = instances_.origin_of(member.node.index)->light)
      set_light(member.node.index, prefab.lights[*light]);
  }
  return welcome(root);
}

Result<> World::attach(uint32_t parent, const Node& child) {
  if (!child) return {};
  if (!holds(child)) return fail("foreign-node", "a node cannot move from one scene to another");
  if (parent != none && nodes_.is_within(parent, child.index_)) {
    return fail("node-cycle", "a node cannot be attached to itself or to one of its descendants");
  }
  if (parent != none && is_outside(parent)) keep_matrices(child.index_);
  nodes_.unlink(child.index_);
  nodes_.core(child.index_).set(flag::detached, false);
  nodes_.link(child.index_, parent);
  return {};
}

void World::remove(uint32_t top) {
  nodes_.unlink(top);
  for (uint32_t at = top; at != none;) {
    while (nodes_.core(at).first_child != none) at = nodes_.core(at).first_child;
    const uint32_t index = std::exchange(at, nodes_.core(at).parent);
    nodes_.unlink(index);
    nodes_.bury(index);
    instances_.forget(index);
    if (NodeExtra* extra = nodes_.detail(index).extra.get()) {
      retire(std::move(extra->hook));
      if (extra->prepass) set_prepass(index, nullptr);
    }
    // Otherwise the tables still tell of it, until the next update.
    if (!nodes_.core(index).has(flag::published)) nodes_.release(index);
  }
}

void World::detach(uint32_t top) {
  keep_matrices(top);
  nodes_.unlink(top);
  nodes_.core(top).set(flag::detached, true);
  nodes_.link(top, none);
}

void World::update_detached(uint32_t top) {
  if (is_outside(top)) renew_matrices(top, under_parent(top));
}

/// For a node that may be about to leave the scene.
void World::keep_matrices(uint32_t top) {
  if (!is_outside(top)) renew_matrices(top, world_matrix(top));
}

void World::renew_matrices(uint32_t top, const Affine& world) {
  tables_.transforms.items[top] = world;
  for (uint32_t at = nodes_.after(top, top); at != none; at = nodes_.after(at, top)) {
    tables_.transforms.items[at] = under_parent(at);
  }
  nodes_.mark(top, change::turned);
}

Affine World::world_matrix(uint32_t index) const {
  if (nodes_.changed().empty() || is_outside(index)) {
    return tables_.transforms.items[index];
  }
  Affine world = to_affine(nodes_.local(index));
  for (uint32_t at = nodes_.core(index).parent; at != none; at = nodes_.core(at).parent) {
    world = to_affine(nodes_.local(at)) * world;
  }
  return world;
}

std::string_view World::name(uint32_t index) const {
  if (nodes_.core(index).has(flag::removed | flag::part)) return {};
  if (const NodeExtra* extra = nodes_.detail(index).extra.get(); extra && extra->name) return *extra->name;
  const PrefabNode* origin = instances_.origin_of(index);
  return origin ? origin->name : std::string_view();
}

void World::set_light(uint32_t index, const std::optional<Light>& light) {
  NodeExtra& extra = nodes_.extra(index);
  if (!extra.light) extra.light_id = ++lights_made_;
  extra.light = light;
  nodes_.core(index).set(flag::extra, true);
  nodes_.mark(index, change::dressed);
}

void World::set_prepass(uint32_t index, std::shared_ptr<const Prepass> prepass) {
  NodeExtra& extra = nodes_.extra(index);
  if (!prepass) std::erase(prepass_nodes_, index);
  if (prepass && !extra.prepass) prepass_nodes_.push_back(index);
  retire(std::exchange(extra.prepass, std::move(prepass)));
  prepasses_changed_ = true;
  nodes_.core(index).set(flag::extra, true);
  nodes_.mark(index, change::dressed);
}

void World::set_hook(uint32_t index, const std::shared_ptr<const DrawHook>& hook) {
  instances_.for_each_own(index, [&](uint32_t own) {
    retire(std::exchange(nodes_.extra(own).hook, hook));
    nodes_.mark(own, change::dressed);
  });
}

void World::retire(std::shared_ptr<const void> code) {
  if (code) retired_.push_back(std::move(code));
}

Tables& World::edit_surroundings() {
  surroundings_changed_ = true;
  return tables_;
}

}  // namespace limn::scene
