#include "render/rig.hpp"

namespace limn::test {

Mesh square() {
  const std::array<Vertex, 4> corners{{{.position = {-0.5, -0.5, 0}, .uv = {0, 1}},
                                       {.position = {0.5, -0.5, 0}, .uv = {1, 1}},
                                       {.position = {0.5, 0.5, 0}, .uv = {1, 0}},
                                       {.position = {-0.5, 0.5, 0}, .uv = {0, 0}}}};
  return must(Mesh::create(corners, std::array{0U, 1U, 2U, 0U, 2U, 3U}));
}

PipelineFactory plain(std::vector<Feature> features, ForwardOptions options) {
  options.features = std::move(features);
  return forward(std::move(options));
}

void show(RenderContext& context, DrawList list, Values values) {
  const Target color = context.transient("colour");
  context.scene_pass({.colors = {color}, .depth = context.transient("depth", {TextureFormat::depth32float})},
                     [&](PassContext& pass) { pass.draw(list, values); });
  context.present(color);
}

Node Set::tile(int x, int y, const Material& material, float z) const {
  Node node = scene.add(mesh, material);
  node.set_position({x - 1.5, 1.5 - y, z});
  return node;
}

Result<Renderer> Set::try_renderer(PipelineFactory pipeline) const {
  return Renderer::create({.pipeline = std::move(pipeline), .engine = engine});
}

std::vector<Rgba> Set::pixels(const Renderer& with) const {
  must(render(with));
  return as<Rgba>(must(engine.read(window)));
}

std::string Set::map() const {
  const std::array<std::pair<Rgba, char>, 5> letters{
      {{black, '.'}, {red, 'r'}, {green, 'g'}, {blue, 'b'}, {white, 'w'}}};
  std::string text;
  for (Rgba pixel : as<Rgba>(must(engine.read(window)))) {
    if (text.size() % (window.width() + 1) == window.width()) text += ' ';
    pixel[3] = 255;
    const auto* found = std::ranges::find(letters, pixel, &std::pair<Rgba, char>::first);
    text += found == letters.end() ? '?' : found->second;
  }
  return text;
}

std::string Set::map(const Renderer& with) const {
  must(render(with));
  return map();
}

}  // namespace limn::test
