#include "sites/copier.hpp"

#include "compiler/compiler.hpp"
#include "engine/build.hpp"

namespace limn::sites {
namespace {

constexpr graph::Label converting{.name = "convert format", .tag = graph::PassTag::transfer};
constexpr graph::Label making_mips{.name = "mips", .tag = graph::PassTag::generated};
/// A strip takes no more layers once it has this many.
constexpr uint32_t strip_texels = 1U << 22U;

}  // namespace

Copier::~Copier() {
  if (converter_) graph_.engine().pipelines().release(converter_);
  for (const engine::ShaderId shader : resamplers_) {
    if (shader) graph_.engine().pipelines().release(shader);
  }
}

graph::Texture Copier::convert(graph::Texture source, graph::Texture target) {
  if (graph_.shape(target).is_layered()) return fill_layers(converting, {source}, {target});
  if (!converter_) {
    converter_ =
        graph_.engine().pipelines().acquire(Compiler().compile_standard("convert", targets_)->blueprints.front());
  }
  const graph::Input input{source};
  return add_fullscreen_pass(graph_, converting, {converter_, {}, {&input, 1}, target});
}

graph::Texture Copier::fill_mips(graph::Texture texture) {
  const engine::Shape shape = graph_.shape(texture);
  if (shape.is_layered()) {
    for (uint32_t level = 1; level < shape.mips; ++level)
      texture = fill_layers(making_mips, {texture, level - 1}, {texture, level});
    return texture;
  }
  // Here a strip is a whole level, so the next can be drawn from it, and one pass can copy them all.
  std::array<graph::Strip, rhi::max_mips> strips{{{texture}}};
  for (uint32_t level = 1; level < shape.mips; ++level)
    strips[level] = draw_strip(making_mips, {strips[level - 1].source}, {texture, level}, 0);
  return add_copy(graph_, making_mips, std::span(strips).subspan(1, shape.mips - 1), texture);
}

graph::Texture Copier::fill_layers(const graph::Label& label, Level source, Level target) {
  const uint32_t layers = graph_.shape(target.texture).level(target.index).layers;
  for (uint32_t layer = 0; layer < layers && graph_.status();) {
    const graph::Strip strip = draw_strip(label, {graph_.latest(source.texture), source.index}, target, layer);
    target.texture = add_copy(graph_, label, {&strip, 1}, target.texture);
    layer += strip.layers;
  }
  return target.texture;
}

engine::ShaderId Copier::resampler(rhi::Dimension dimension) {
  if (!resamplers_[0]) {
    const std::shared_ptr<const Program> program = Compiler().compile_standard("resample", targets_);
    for (const Blueprint& blueprint : program->blueprints) {
      resamplers_[static_cast<size_t>(engine::dimension_of(blueprint.bindings[0].dimension).value())] =
          graph_.engine().pipelines().acquire(blueprint);
    }
  }
  return resamplers_[static_cast<size_t>(dimension)];
}

graph::Strip Copier::draw_strip(const graph::Label& label, Level source, Level target, uint32_t first_layer) {
  if (!graph_.status()) return {};
  const engine::Shape from = graph_.shape(source.texture).level(source.index);
  const engine::Shape to = graph_.shape(target.texture).level(target.index);
  const uint32_t rows = std::min(graph_.engine().device().adapter().limits.texture_size, strip_texels / to.width);
  const uint32_t layers = std::clamp(rows / to.height, 1U, to.layers - first_layer);
  const graph::Texture strip =
      graph_.create_texture(label.name, engine::texture_shape({to.width, to.height * layers}, to.format));

  const engine::ShaderId shader = resampler(from.dimension);
  const std::array job{from.width, from.height, from.layers, source.index, to.width, to.height, to.layers, first_layer};
  std::array<Word, 16> arguments{};
  std::ranges::copy(job, &arguments[graph_.engine().pipelines().find(shader)->uniforms.fields[0].from]);
  const std::array inputs{graph::Input{.resource = source.texture, .mips = source.index != 0},
                          graph::Input{.filter = Filter::nearest}};
  return {add_fullscreen_pass(graph_, label, {shader, arguments, inputs, strip}), target.index, first_layer, layers};
}

}  // namespace limn::sites
