#include <glm/gtc/quaternion.hpp>

#include "show.hpp"

limn::Camera camera_at(float seconds) {
  const float angle = 0.35F + 0.2F * seconds;
  return limn::Camera::looking_at({5 * std::sin(angle), 2.4, 5 * std::cos(angle)}, {0, 0.3, 0});
}

limn::Scene still_life() {
  limn::Scene scene;
  const auto place = [&](const char* name, limn::Result<limn::Mesh> mesh, const limn::Pbr& pbr, glm::vec3 position) {
    limn::Node node = scene.add(must(std::move(mesh)), pbr);
    node.set_name(name);
    node.set_position(position);
    return node;
  };
  place("floor", limn::Mesh::plane(6), {.color = {0.3, 0.3, 0.3, 1}, .roughness = 0.8}, {0, 0, 0});
  place("ball", limn::Mesh::sphere(0.6), {.color = {0.8, 0.05, 0.03, 1}, .roughness = 0.3}, {-1.5, 0.6, 0.6});
  place("block", limn::Mesh::cube(), {.color = {0.05, 0.2, 0.8, 1}}, {1.2, 0.5, 0.9});
  place("ring", limn::Mesh::torus(), {.color = {1, 0.77, 0.34, 1}, .metallic = 1, .roughness = 0.3}, {0.2, 1, -0.6})
      .set_rotation(glm::angleAxis(glm::radians(90.F), glm::vec3(1, 0, 0)));
  scene.add(limn::Light{.intensity = 3, .shadows = true}).look_at({1, -1.5, -0.6});
  scene.set_sky({.intensity = 0.5});
  scene.set_background({0.06, 0.065, 0.08, 1});
  return scene;
}
