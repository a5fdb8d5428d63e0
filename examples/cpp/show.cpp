#include "show.hpp"

#include <glm/gtc/quaternion.hpp>

#include "window.hpp"

namespace {

limn::Camera camera_at(float seconds) {
  const float angle = 0.35F + 0.2F * seconds;
  return limn::Camera::looking_at({5 * std::sin(angle), 2.4, 5 * std::cos(angle)}, {0, 0.3, 0});
}

}  // namespace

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

int show(std::span<char*> arguments, const char* shaders, const limn::Scene& scene,
         const limn::PipelineFactory& pipeline) {
  const limn::Library library = must(limn::Library::watch(shaders));
  if (arguments.size() > 1) {
    const limn::Renderer renderer = must(limn::Renderer::create({.pipeline = pipeline, .library = library}));
    const limn::Texture picture = must(renderer.engine().texture({640, 400}));
    must(renderer.render(scene, camera_at(0), picture));
    return write_png(arguments[1], renderer.engine(), picture) ? 0 : 1;
  }

  Window window("Limn");
  const limn::Engine engine = must(limn::vulkan::adopt(library, window.device()));
  const limn::Renderer renderer = must(limn::Renderer::create({.pipeline = pipeline, .engine = engine}));
  ErrorLog errors;
  while (const std::optional<limn::vulkan::SurfaceImage> image = window.next_image()) {
    limn::Frame frame = limn::vulkan::begin_frame(engine, *image);
    renderer.render(frame, {.scene = scene, .camera = camera_at(Window::seconds()), .time = Window::seconds()});
    errors.note(frame.submit());
    window.present();
  }
  return 0;
}
