// Usage: triangle [SHADERS]. Edit triangle.limn while it runs.
#include <glm/vec2.hpp>
#include <glm/vec3.hpp>

#include "common.hpp"
#include "window.hpp"

struct Corner {
  glm::vec2 place;
  glm::vec3 color;
};

int main(int argc, char** argv) {
  Window window("Limn triangle");
  const limn::Library library = must(limn::Library::watch(argc > 1 ? argv[1] : SHADERS));
  const limn::Engine engine = must(limn::vulkan::adopt(library, window.device()));

  const limn::Pipeline pipeline = must(engine.pipeline("triangle"));
  const std::array corners{Corner{{0, 0.8}, {1, 0, 0}}, Corner{{-0.7, -0.4}, {0, 1, 0}},
                           Corner{{0.7, -0.4}, {0, 0, 1}}};
  const limn::Buffer vertices = must(engine.vertices(pipeline.vertex_layout(), corners));

  ErrorLog errors;
  while (const std::optional<limn::vulkan::SurfaceImage> image = window.next_image()) {
    const float aspect = static_cast<float>(image->size.width) / static_cast<float>(image->size.height);
    limn::Frame frame = limn::vulkan::begin_frame(engine, *image);
    frame.pass().use(pipeline).set({{"time", window.seconds()}, {"aspect", aspect}}).vertices(vertices).draw(3);
    errors.note(frame.submit());
    window.present();
  }
}
