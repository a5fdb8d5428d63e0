// `show` for a build with Emscripten. page.html runs the result.

#include <emscripten/html5.h>

#include "show.hpp"

namespace {

struct Showing {
  limn::Renderer renderer;
  limn::Scene scene;
  std::optional<double> start;
  ErrorLog errors;
};

bool draw(double milliseconds, void* state) {
  auto& [renderer, scene, start, errors] = *static_cast<Showing*>(state);
  if (!start) start = milliseconds;
  const auto seconds = static_cast<float>((milliseconds - *start) / 1000);
  errors.note(renderer.render({{.scene = scene, .camera = camera_at(seconds), .time = seconds}}));
  return true;
}

}  // namespace

int show(std::span<char*> /*arguments*/, const char* shaders, const limn::Scene& scene,
         const limn::PipelineFactory& pipeline) {
  const limn::Library library = must(limn::Library::watch(shaders));
  static Showing showing{must(limn::Renderer::create({.pipeline = pipeline, .library = library})), scene};
  emscripten_request_animation_frame_loop(draw, &showing);
  return 0;
}
