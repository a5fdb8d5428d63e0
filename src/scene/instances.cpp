#include "scene/instances.hpp"

#include <glm/gtc/type_ptr.hpp>

namespace limn::scene {
namespace {

const std::shared_ptr<MaterialState>& material_for(const ModelState& model, const Primitive& primitive,
                                                   std::optional<uint32_t> variant) {
  uint32_t material = primitive.material;
  for (const VariantMaterial& choice : primitive.variant_materials) {
    if (choice.variant == variant) material = choice.material;
  }
  return Access::state(model.materials[material].material);
}

/// A full weight also replaces what is not finite.
template <class Number>
Number blend(Number from, Number to, float weight) {
  return weight == 1 ? to : glm::mix(from, to, weight);
}

glm::vec4 blend_rotations(glm::vec4 from, glm::vec4 to, float weight) {
  if (weight == 1) return to;
  return to_xyzw(glm::slerp(glm::normalize(to_quat(from)), to_quat(to), weight));
}

}  // namespace

uint32_t Instances::add(uint32_t parent, const std::shared_ptr<const ModelState>& model, uint32_t scene) {
  const uint32_t index = slots_.take();
  lengthen(instances_, slots_.count());
  stale_.allow(slots_.count());
  const Prefab& prefab = *model->prefab;
  Instance& instance = instances_[index];
  instance.model = model;
  instance.members.resize(prefab.nodes.size());
  instance.root = nodes_.id(add_node(parent, index, none));

  std::vector<uint32_t> skin_poses(prefab.skins.size(), none);
  for (const uint32_t origin : nodes_of(prefab, scene)) {
    const PrefabNode& source = prefab.nodes[origin];
    const uint32_t node =
        add_node((source.parent ? instance.members[*source.parent].node : instance.root).index, index, origin);
    Instance::Member& member = instance.members[origin];
    member.node = nodes_.id(node);
    nodes_.set_local(node, source.transform);
    if (!source.weights.empty()) {
      member.pose = add_pose(instance, source);
    } else if (source.skin) {
      if (skin_poses[*source.skin] == none) skin_poses[*source.skin] = add_pose(instance, source);
      member.pose = skin_poses[*source.skin];
    }
    if (source.mesh) add_mesh(node, member.pose);
  }

  for (const Skin& skin : prefab.skins) {
    nodes_.core(instance.root.index).set(flag::joint, true);
    for (const uint32_t joint : skin.joints) {
      if (const NodeId node = instance.members[joint].node) nodes_.core(node.index).set(flag::joint, true);
    }
  }
  return instance.root.index;
}

uint32_t Instances::add_node(uint32_t parent, uint32_t instance, uint32_t origin) {
  const uint32_t node = nodes_.add(parent);
  nodes_.detail(node).instance = instance;
  nodes_.detail(node).origin = origin;
  ++instances_[instance].nodes_left;
  return node;
}

void Instances::add_mesh(uint32_t node, uint32_t pose) {
  const uint32_t index = nodes_.detail(node).instance;
  const uint32_t origin = nodes_.detail(node).origin;
  Instance& instance = instances_[index];
  const std::shared_ptr<const Prefab>& prefab = instance.model->prefab;
  const PrefabNode& source = prefab->nodes[origin];
  const std::vector<Primitive>& primitives = prefab->meshes[*source.mesh].primitives;
  const bool single = primitives.size() == 1 && source.instances.empty();

  for (const Primitive& primitive : primitives) {
    const bool skinned = is_skinned(source, primitive);
    const size_t copies = skinned ? 0 : source.instances.size();
    for (size_t copy = 0; copy < std::max<size_t>(copies, 1); ++copy) {
      const uint32_t holder = single ? node : add_node(node, index, origin);
      if (copies != 0) nodes_.set_local(holder, source.instances[copy]);
      nodes_.core(holder).set(flag::part, !single);
      nodes_.detail(holder).primitive = {prefab, &primitive};
      nodes_.detail(holder).material = material_for(*instance.model, primitive, std::nullopt);
      if (!skinned && source.weights.empty()) continue;
      nodes_.core(holder).set(flag::posed, true);
      instance.poses[pose].users.push_back(nodes_.id(holder));
    }
  }
}

uint32_t Instances::add_pose(Instance& instance, const PrefabNode& origin) {
  Pose pose{origin.weights, origin.skin ? &instance.model->prefab->skins[*origin.skin] : nullptr};
  if (std::vector<uint32_t>& free = free_runs_[pose.size()]; free.empty()) {
    pose.first = std::exchange(pose_items_, pose_items_ + pose.size());
  } else {
    pose.first = free.back();
    free.pop_back();
  }
  instance.poses.push_back(std::move(pose));
  return instance.poses.size() - 1;
}

void Instances::forget(uint32_t node) {
  const uint32_t index = nodes_.detail(node).instance;
  if (index == none) return;
  if (nodes_.core(node).has(flag::joint)) note_change(node);
  nodes_.core(node).set(flag::joint | flag::posed, false);
  Instance& instance = instances_[index];
  if (--instance.nodes_left != 0) return;
  for (const Pose& pose : instance.poses) free_runs_[pose.size()].push_back(pose.first);
  instance = {};
  slots_.give_back(index);
}

const Instance* Instances::rooted_at(uint32_t node) const {
  const NodeDetail& detail = nodes_.detail(node);
  return detail.instance != none && detail.origin == none ? &instances_[detail.instance] : nullptr;
}

const PrefabNode* Instances::origin_of(uint32_t node) const {
  const uint32_t origin = nodes_.detail(node).origin;
  return origin == none ? nullptr : &prefab_of(node).nodes[origin];
}

std::span<const float> Instances::weights(uint32_t node) const {
  const NodeDetail& detail = nodes_.detail(node);
  if (detail.origin == none) return {};
  const Instance& instance = instances_[detail.instance];
  const uint32_t pose = instance.members[detail.origin].pose;
  return pose == none ? std::span<const float>() : instance.poses[pose].weights;
}

std::span<float> Instances::edit_weights(uint32_t node) {
  if (weights(node).empty()) return {};
  const NodeDetail& detail = nodes_.detail(node);
  Instance& instance = instances_[detail.instance];
  Pose& pose = instance.poses[instance.members[detail.origin].pose];
  pose.stale = true;
  stale_.add(detail.instance);
  return pose.weights;
}

void Instances::animate(const Instance& instance, const Animation& animation, float time, AnimateOptions options) {
  if (options.loop && animation.duration > 0) time -= animation.duration * std::floor(time / animation.duration);
  for (const Channel& channel : animation.channels) {
    const NodeId id = instance.members[channel.node].node;
    if (!nodes_.holds(id)) continue;
    sampled_.resize(channel.width());
    sample(channel, time, sampled_);
    const Transform now = nodes_.local(id.index);
    switch (channel.property) {
      case Property::translation:
        nodes_.set_position(id.index, blend(now.translation, glm::make_vec3(sampled_.data()), options.weight));
        break;
      case Property::rotation:
        nodes_.set_rotation(id.index, blend_rotations(now.rotation, glm::make_vec4(sampled_.data()), options.weight));
        break;
      case Property::scale:
        nodes_.set_scale(id.index, blend(now.scale, glm::make_vec3(sampled_.data()), options.weight));
        break;
      case Property::weights: {
        const std::span<float> weights = edit_weights(id.index);
        for (size_t i = 0; i < weights.size(); ++i) weights[i] = blend(weights[i], sampled_[i], options.weight);
      }
    }
  }
}

void Instances::rest(const Instance& instance) {
  for (const Instance::Member& member : instance.members) {
    if (!nodes_.holds(member.node)) continue;
    const PrefabNode& origin = *origin_of(member.node.index);
    nodes_.set_local(member.node.index, origin.transform);
    std::ranges::copy(origin.weights, edit_weights(member.node.index).begin());
  }
}

void Instances::set_variant(const Instance& instance, std::optional<uint32_t> variant) {
  for_each_own(instance.root.index, [&](uint32_t node) {
    NodeDetail& detail = nodes_.detail(node);
    if (!detail.primitive) return;
    detail.material = material_for(*instance.model, *detail.primitive, variant);
    nodes_.mark(node, change::dressed);
  });
}

void Instances::note_change(uint32_t node) {
  const NodeDetail& detail = nodes_.detail(node);
  Instance& instance = instances_[detail.instance];
  instance.joints_moved |= nodes_.core(node).has(flag::joint);
  if (nodes_.core(node).has(flag::posed)) instance.poses[instance.members[detail.origin].pose].stale = true;
  stale_.add(detail.instance);
}

void Instances::finish(Objects& objects) {
  tables_.poses.lengthen(pose_items_);
  stale_.drain([&](uint32_t index) {
    Instance& instance = instances_[index];
    for (Pose& pose : instance.poses) {
      if (std::exchange(pose.stale, false) || (pose.skin && instance.joints_moved)) write(instance, pose, objects);
    }
    instance.joints_moved = false;
  });
}

/// A joint that has no node is where it rests in the model.
Affine Instances::world_of(const Instance& instance, uint32_t joint) const {
  const std::vector<Affine>& worlds = tables_.transforms.items;
  if (const NodeId node = instance.members[joint].node; nodes_.holds(node)) return worlds[node.index];
  const Affine resting = to_affine(instance.model->prefab->nodes[joint].world);
  return nodes_.holds(instance.root) ? worlds[instance.root.index] * resting : resting;
}

[[gnu::flatten]] void Instances::write(const Instance& instance, const Pose& pose, Objects& objects) {
  const std::span<glm::vec4> items = tables_.poses.edit(pose.first, pose.size(), tables_.revision);
  std::ranges::fill(items.first(pose.weight_items()), glm::vec4(0));
  for (size_t i = 0; i < pose.weights.size(); ++i) items[i / 4][static_cast<int>(i % 4)] = pose.weights[i];
  joints_.resize(pose.skin ? pose.skin->joints.size() : 0);
  for (size_t i = 0; i < joints_.size(); ++i) {
    joints_[i] = world_of(instance, pose.skin->joints[i]) * to_affine(pose.skin->inverse_binds[i]);
    std::ranges::copy(joints_[i].rows, &items[pose.weight_items() + 3 * i]);
  }

  for (const NodeId user : pose.users) {
    if (!nodes_.holds(user)) continue;
    const Primitive& primitive = *nodes_.detail(user.index).primitive;
    const float reach = morph_reach(primitive, pose.weights);
    if (pose.skin && !primitive.influences.empty()) {
      const bool mirrored = joints_[primitive.influences.front().joints[0]].mirrors();
      objects.put(user.index, nodes_, skinned_sphere(primitive, joints_, reach), mirrored, true, pose.first);
    } else {
      const Affine& world = tables_.transforms.items[user.index];
      const Sphere sphere{primitive.sphere.center, primitive.sphere.radius + reach};
      objects.put(user.index, nodes_, world * sphere, world.mirrors(), false, pose.first);
    }
  }
}

}  // namespace limn::scene
