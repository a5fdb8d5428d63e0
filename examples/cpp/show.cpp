#include "show.hpp"

#include "window.hpp"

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
