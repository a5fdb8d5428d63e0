// Usage: surface [OUT.png]. Draws one Bézier patch of 16 control points, which the GPU tessellates.
#include <glm/ext/matrix_clip_space.hpp>
#include <glm/ext/matrix_transform.hpp>

#include "common.hpp"

int main(int argc, char** argv) {
  const limn::Engine engine = must(limn::Engine::create(must(limn::Library::watch(SHADERS))));
  const limn::Pipeline pipeline =
      must(engine.pipeline("surface", {.depth = limn::DepthConvention::standard, .samples = 4}));

  constexpr std::array heights{0.0, 1.0, -0.6, 0.2, 0.6, 1.4, -1.4, 0.0, -0.4, -1.2, 1.8, 0.4, 0.0, -0.4, 0.6, -0.2};
  std::vector<glm::vec3> points;
  for (int row = 0; row < 4; ++row) {
    for (int column = 0; column < 4; ++column) points.emplace_back(column - 1.5, heights[points.size()], row - 1.5);
  }
  const limn::Buffer patch = must(engine.vertices(pipeline.vertex_layout(), points));
  const glm::mat4 camera = glm::perspectiveZO(0.6F, 1.6F, 0.1F, 20.0F) *
                           glm::lookAt(glm::vec3(2.6, 3, 4), glm::vec3(0, -0.25, 0), glm::vec3(0, 1, 0));

  const limn::Texture picture = must(engine.texture({800, 500}));
  limn::Frame frame = engine.begin_frame(picture);
  frame.pass({.clear = limn::Color{0.01, 0.012, 0.02, 1}, .depth = limn::DepthConvention::standard, .samples = 4})
      .use(pipeline)
      .set({{"view_projection", camera}, {"detail", 32.0}})
      .vertices(patch)
      .draw(16);
  must(frame.submit());
  return write_png(argc > 1 ? argv[1] : "surface.png", engine, picture) ? 0 : 1;
}
