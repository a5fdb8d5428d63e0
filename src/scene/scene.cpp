#include "scene/world.hpp"

namespace limn {

using scene::none;

Scene::Scene() : state_(std::make_shared<scene::World>()) {}

Node Scene::add() const { return state_->add(none); }
Node Scene::add(const Mesh& mesh, const Material& material) const { return state_->add(none, mesh, &material); }
Node Scene::add(const Light& light) const { return state_->add(none, light); }
Node Scene::add(const Model& model) const { return state_->add(none, model); }
Result<Node> Scene::add(const Model& model, uint32_t scene) const { return state_->add(none, model, scene); }

Node Scene::detached(const Mesh& mesh, const Material& material) const {
  Node node = add(mesh, material);
  node.detach();
  return node;
}

Result<> Scene::attach(const Node& node) const { return state_->attach(none, node); }

Node Scene::find(std::string_view name) const {
  for (uint32_t index = 0; index < state_->nodes().count() && !name.empty(); ++index) {
    if (state_->name(index) == name) return state_->handle(index);
  }
  return {};
}

Box Scene::bounds() const { return state_->update().bounds; }

const Sky& Scene::sky() const { return state_->tables().sky; }
void Scene::set_sky(Sky sky) const { state_->edit_surroundings().sky = std::move(sky); }
glm::vec4 Scene::background() const { return state_->tables().background; }
void Scene::set_background(glm::vec4 color) const { state_->edit_surroundings().background = color; }

}  // namespace limn
