#include <fmt/ranges.h>

#include <glm/matrix.hpp>

#include "base/fail.hpp"
#include "scene/world.hpp"

namespace limn {
namespace {

using scene::Instance;
using scene::NodeCore;
using scene::NodeDetail;
using scene::none;
using scene::World;
namespace change = scene::change;
namespace flag = scene::flag;

/// Calls `edit(core, detail)` for what the node counts as its own.
void dress(World* world, uint32_t index, auto edit) {
  if (!world) return;
  world->instances().for_each_own(index, [&](uint32_t own) {
    edit(world->nodes().core(own), world->nodes().detail(own));
    world->nodes().mark(own, change::dressed);
  });
}

Result<const Instance*> instance_at(World& world, uint32_t index) {
  if (const Instance* instance = world.instances().rooted_at(index)) return instance;
  return fail("not-a-model", "only the node that adding a model gives has animations and variants");
}

/// The index of the item with this name.
Result<uint32_t> find_named(const auto& items, std::string_view name, std::string_view id, std::string_view what,
                            auto name_of) {
  const auto found = std::ranges::find(items, name, name_of);
  if (found != items.end()) return static_cast<uint32_t>(found - items.begin());
  if (items.empty()) return fail(id, "there is no {} '{}': the model has none", what, name);
  std::vector<std::string> names;
  for (const auto& item : items) {
    const std::string_view own = std::invoke(name_of, item);
    names.push_back(own.empty() ? fmt::format("number {}", names.size()) : fmt::format("'{}'", own));
  }
  return fail(id, "there is no {} '{}': the model has {}", what, name, fmt::format("{}", fmt::join(names, ", ")));
}

}  // namespace

Node::operator bool() const { return world() != nullptr; }

Node Node::add() const { return *this ? world()->add(index_) : Node(); }
Node Node::add(const Mesh& mesh, const Material& material) const {
  return *this ? world()->add(index_, mesh, &material) : Node();
}
Node Node::add(const Light& light) const { return *this ? world()->add(index_, light) : Node(); }
Node Node::add(const Model& model) const { return *this ? world()->add(index_, model) : Node(); }
Result<Node> Node::add(const Model& model, uint32_t scene) const {
  return *this ? world()->add(index_, model, scene) : Node();
}
Result<> Node::attach(const Node& child) const { return *this ? world()->attach(index_, child) : Result<>(); }

void Node::remove() const {
  if (World* own = world()) own->remove(index_);
}

void Node::detach() const {
  if (World* own = world()) own->detach(index_);
}

void Node::update() const {
  if (World* own = world()) own->update_detached(index_);
}

Node Node::parent() const { return *this ? world()->handle(world()->nodes().core(index_).parent) : Node(); }

std::vector<Node> Node::children() const {
  std::vector<Node> children;
  if (World* own = world()) {
    for (uint32_t at = own->nodes().core(index_).first_child; at != none; at = own->nodes().core(at).next) {
      if (!own->nodes().core(at).has(flag::part)) children.push_back(own->handle(at));
    }
  }
  return children;
}

std::string_view Node::name() const { return *this ? world()->name(index_) : std::string_view(); }

void Node::set_name(std::string name) const {
  if (World* own = world()) own->nodes().extra(index_).name = std::move(name);
}

Node Node::find(std::string_view name) const {
  World* own = world();
  if (!own || name.empty()) return {};
  uint32_t at = own->nodes().after(index_, index_);
  while (at != none && own->name(at) != name) at = own->nodes().after(at, index_);
  return own->handle(at);
}

glm::vec3 Node::position() const { return *this ? world()->nodes().core(index_).position : glm::vec3(0); }
glm::quat Node::rotation() const {
  return scene::to_quat(*this ? world()->nodes().detail(index_).rotation : scene::Transform().rotation);
}
glm::vec3 Node::scale() const { return *this ? world()->nodes().detail(index_).scale : glm::vec3(1); }

void Node::set_position(glm::vec3 position) const {
  if (World* own = world()) own->nodes().set_position(index_, position);
}

void Node::set_rotation(glm::quat rotation) const {
  if (World* own = world()) own->nodes().set_rotation(index_, scene::to_xyzw(rotation));
}

void Node::set_scale(glm::vec3 scale) const {
  if (World* own = world()) own->nodes().set_scale(index_, scale);
}

void Node::look_at(glm::vec3 target, glm::vec3 up) const {
  const glm::mat4 to_parent = glm::inverse(parent().world_matrix());
  const glm::vec3 ahead = glm::vec3(to_parent * glm::vec4(target, 1)) - position();
  if (const auto rotation = scene::facing(ahead, glm::mat3(to_parent) * up)) set_rotation(*rotation);
}

glm::mat4 Node::world_matrix() const { return *this ? scene::to_matrix(world()->world_matrix(index_)) : glm::mat4(1); }

bool Node::visible() const { return *this && !world()->nodes().core(index_).has(flag::invisible); }

void Node::set_visible(bool visible) const {
  if (!*this || visible == this->visible()) return;
  world()->nodes().core(index_).set(flag::invisible, !visible);
  world()->nodes().mark(index_, change::relinked);
}

uint32_t Node::layers() const { return *this ? world()->nodes().detail(index_).layers : 1; }

void Node::set_layers(uint32_t layers) const {
  dress(world(), index_, [&](NodeCore&, NodeDetail& detail) { detail.layers = layers; });
}

bool Node::casts_shadows() const { return !*this || !world()->nodes().core(index_).has(flag::shadowless); }

void Node::set_casts_shadows(bool casts) const {
  dress(world(), index_, [&](NodeCore& core, NodeDetail&) { core.set(flag::shadowless, !casts); });
}

std::optional<Material> Node::material() const {
  std::optional<Material> first;
  if (World* own = world()) {
    own->instances().for_each_own(index_, [&](uint32_t index) {
      const auto& material = own->nodes().detail(index).material;
      if (material && !first) first = scene::Access::wrap<Material>(material);
    });
  }
  return first;
}

void Node::set_material(const Material& material) const {
  dress(world(), index_, [&](NodeCore&, NodeDetail& detail) {
    if (detail.primitive) detail.material = scene::Access::state(material);
  });
}

std::optional<Light> Node::light() const {
  const scene::NodeExtra* extra = *this ? world()->nodes().detail(index_).extra.get() : nullptr;
  return extra ? extra->light : std::nullopt;
}

void Node::set_light(const std::optional<Light>& light) const {
  if (World* own = world()) own->set_light(index_, light);
}

std::optional<Camera> Node::camera() const {
  const scene::PrefabNode* origin = *this ? world()->instances().origin_of(index_) : nullptr;
  if (!origin || !origin->camera) return std::nullopt;
  return scene::place(world()->instances().prefab_of(index_).cameras[*origin->camera], world_matrix());
}

std::span<const float> Node::weights() const {
  return *this ? world()->instances().weights(index_) : std::span<const float>();
}

void Node::set_weights(std::span<const float> weights) const {
  if (!*this) return;
  const std::span<float> own = world()->instances().edit_weights(index_);
  for (size_t i = 0; i < std::min(own.size(), weights.size()); ++i) own[i] = weights[i];
}

Result<> Node::animate(uint32_t animation, float time, AnimateOptions options) const {
  if (!*this) return {};
  LIMN_LET(const Instance* instance, instance_at(*world(), index_));
  const std::vector<scene::Animation>& animations = instance->model->prefab->animations;
  if (animation >= animations.size()) {
    return fail("unknown-animation", "there is no animation {}: the model has {}", animation, animations.size());
  }
  world()->instances().animate(*instance, animations[animation], time, options);
  return {};
}

Result<> Node::animate(std::string_view animation, float time, AnimateOptions options) const {
  if (!*this) return {};
  LIMN_LET(const Instance* instance, instance_at(*world(), index_));
  LIMN_LET(const uint32_t index, find_named(instance->model->animations, animation, "unknown-animation", "animation",
                                            &Model::Animation::name));
  return animate(index, time, options);
}

void Node::rest() const {
  const Instance* instance = *this ? world()->instances().rooted_at(index_) : nullptr;
  if (instance) world()->instances().rest(*instance);
}

Result<> Node::set_variant(std::string_view variant) const {
  if (!*this) return {};
  LIMN_LET(const Instance* instance, instance_at(*world(), index_));
  std::optional<uint32_t> index;
  if (!variant.empty()) {
    LIMN_LET(index,
             find_named(instance->model->prefab->variants, variant, "unknown-variant", "variant", std::identity()));
  }
  world()->instances().set_variant(*instance, index);
  return {};
}

void Node::set_prepass(Prepass prepass) const {
  if (*this) world()->set_prepass(index_, prepass.record ? std::make_shared<Prepass>(std::move(prepass)) : nullptr);
}

void Node::on_draw(DrawHook hook) const {
  if (*this) world()->set_hook(index_, hook ? std::make_shared<DrawHook>(std::move(hook)) : nullptr);
}

}  // namespace limn
