#include "graph/passes.hpp"

#include <algorithm>

namespace limn::graph {
namespace {

template <class T>
bool succeeded(PassBuilder& pass, Result<T>& result) {
  if (!result) pass.refuse(Failure(std::move(result.error())));
  return result.has_value();
}

/// Packs the block in the uniform arena.
Result<rhi::Slice> pack_uniforms(rhi::Device& device, const Blueprint& blueprint, std::span<const Word> arguments) {
  if (blueprint.uniforms.size == 0) return {};
  for (const PackStep& step : blueprint.uniforms.plan) {
    if (step.from + step.words <= arguments.size()) continue;
    return fail("argument-count", "{} takes more than {} words of arguments", blueprint.label, arguments.size());
  }
  LIMN_LET(const rhi::Slice slice, device.uniforms().allocate(blueprint.uniforms.size));
  pack(blueprint.uniforms, arguments.data(), slice.data);
  return slice;
}

template <class Resource>
Resource copy_overlap(Graph& graph, Label label, Resource source, Resource target) {
  const engine::Shape from = graph.shape(source);
  const engine::Shape to = graph.shape(target);
  engine::Shape overlap = to;
  overlap.bytes = std::min(from.bytes, to.bytes);
  overlap.width = std::min(from.width, to.width);
  overlap.height = std::min(from.height, to.height);
  overlap.layers = std::min(from.layers, to.layers);

  CopyPass pass = graph.add_copy_pass(label);
  pass.read(source, rhi::Usage::copy_source);
  const Resource written = pass.write(target, rhi::Usage::copy_target, overlap == to ? Mode::overwrite : Mode::modify);
  if (!written || !graph.status()) return {};
  if (from.format != to.format || from.samples != 1 || to.samples != 1) {
    pass.refuse(fail("mismatched-descriptors", "cannot copy `{}` ({}) to `{}` ({})", graph.name(source),
                     to_string(from), graph.name(target), to_string(to)));
  }
  struct Ends {
    CopySource source;
    CopyTarget target;
  };
  pass.run(
      [source, target](Preparer& preparer) -> Result<Ends> {
        Ends ends;
        LIMN_LET(ends.source, preparer.use<CopySource>(source));
        LIMN_LET(ends.target, preparer.use<CopyTarget>(target));
        return ends;
      },
      [overlap](CopyCommands& commands, const Ends& ends) { commands.copy(ends.source, ends.target, overlap); });
  return written;
}

void write_patch(CopyCommands& commands, const CopyTarget& texture, uint32_t height, Patch patch) {
  while (patch.rect.height != 0) {
    const auto [x, y, width, all_rows] = patch.rect;
    const uint32_t rows = std::min(all_rows, height - y % height);
    const size_t bytes = patch.pixels.size() / all_rows * rows;
    commands.write(texture, {x, y % height, width, rows}, y / height, patch.pixels.first(bytes));
    patch = {{x, y + rows, width, all_rows - rows}, patch.pixels.subspan(bytes)};
  }
}

engine::ReadbackId read_back(Graph& graph, Label label, Version source, const engine::Shape& shape, uint64_t offset) {
  CopyPass pass = graph.add_copy_pass(label);
  pass.read(source, rhi::Usage::copy_source);
  pass.has_side_effects();
  Result<engine::ReadbackId> id = graph.engine().readbacks().open(shape, offset);
  if (!succeeded(pass, id)) return {};
  pass.run([source](Preparer& preparer) { return preparer.use<CopySource>(source); },
           [id = *id](CopyCommands& commands, const CopySource& prepared) { commands.read_back(prepared, id); });
  return *id;
}

}  // namespace

Texture add_fullscreen_pass(Graph& graph, Label label, const Fullscreen& fullscreen) {
  ScenePass pass = graph.add_scene_pass(label);
  const Blueprint* blueprint = graph.engine().pipelines().find(fullscreen.shader);
  if (!blueprint || blueprint->kind != SiteKind::shade) {
    pass.refuse(fail("wrong-shader", "needs the shader of a `shade` site"));
    return {};
  }
  Result<rhi::Slice> block = pack_uniforms(graph.engine().device(), *blueprint, fullscreen.arguments);
  if (!succeeded(pass, block)) return {};

  for (const Input& input : fullscreen.inputs) {
    if (input.resource) pass.sample({input.resource});
  }
  const bool covers = fullscreen.blend == Blend::replace && !blueprint->draw->discards;
  const Texture written = pass.color(fullscreen.target, covers ? Load<Color>(Color{}) : keep);
  const ProgramDesc desc{fullscreen.shader, graph.arena().copy(fullscreen.inputs), block->buffer, fullscreen.blend};
  pass.run([desc](Preparer& preparer) { return preparer.program(desc); },
           [draw = rhi::RunDraw{block->offset, 3}](RasterCommands& commands, const BoundProgram& program) {
             commands.use(program);
             commands.draw({&draw, 1});
           });
  return written;
}

Texture add_copy(Graph& graph, Label label, Texture source, Texture target) {
  return copy_overlap(graph, label, source, target);
}

Buffer add_copy(Graph& graph, Label label, Buffer source, Buffer target) {
  return copy_overlap(graph, label, source, target);
}

Texture add_copy(Graph& graph, Label label, std::span<const Strip> strips, Texture target) {
  struct Part {
    Strip strip;
    uint32_t rows;
    CopySource source;
  };
  const std::span<Part> parts = graph.arena().make_array<Part>(strips.size());
  CopyPass pass = graph.add_copy_pass(label);
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = {strips[i], graph.shape(strips[i].source).height};
    pass.read(strips[i].source, rhi::Usage::copy_source);
  }
  pass.run(
      [parts, target](Preparer& preparer) -> Result<CopyTarget> {
        for (Part& part : parts) {
          LIMN_LET(part.source, preparer.use<CopySource>(part.strip.source));
        }
        return preparer.use<CopyTarget>(target);
      },
      [parts, shape = graph.shape(target)](CopyCommands& commands, const CopyTarget& texture) {
        for (const auto& [strip, rows, source] : parts) {
          const engine::Shape level = shape.level(strip.level);
          for (uint32_t i = 0; i < strip.layers; ++i) {
            commands.copy(source, i * level.height % rows, texture, strip.level, strip.first_layer + i,
                          {level.width, level.height});
          }
        }
      });
  const bool starts = !strips.empty() && strips[0].level == 0 && strips[0].first_layer == 0;
  return pass.write(target, rhi::Usage::copy_target, starts ? Mode::overwrite : Mode::modify);
}

Texture add_clear(Graph& graph, Label label, Texture target, const Color& color) {
  const engine::Shape shape = graph.shape(target);
  if (!shape.is_layered()) return graph.add_scene_pass(label).color(target, color);
  const Texture layer = graph.create_texture("layer", engine::texture_shape({shape.width, shape.height}, shape.format));
  const Strip strip{.source = add_clear(graph, label, layer, color), .layers = shape.layers};
  return add_copy(graph, label, {&strip, 1}, target);
}

Texture add_upload(Graph& graph, Label label, Texture target, std::span<const Patch> patches) {
  const engine::Shape shape = graph.shape(target);
  const bool covers = patches.size() == 1 && patches[0].pixels.size() == shape.content_bytes();
  CopyPass pass = graph.add_copy_pass(label);
  pass.run([target](Preparer& preparer) { return preparer.use<CopyTarget>(target); },
           [patches, height = shape.height](CopyCommands& commands, const CopyTarget& texture) {
             for (const Patch& patch : patches) write_patch(commands, texture, height, patch);
           });
  return pass.write(target, rhi::Usage::copy_target, covers ? Mode::overwrite : Mode::modify);
}

Buffer add_upload(Graph& graph, Label label, Buffer target, std::span<const BufferPatch> patches) {
  const bool covers = patches.size() == 1 && patches[0].bytes.size() == graph.shape(target).bytes;
  CopyPass pass = graph.add_copy_pass(label);
  pass.run([target](Preparer& preparer) { return preparer.use<CopyTarget>(target); },
           [patches](CopyCommands& commands, const CopyTarget& buffer) {
             for (const BufferPatch& patch : patches) commands.write(buffer, patch.offset, patch.bytes);
           });
  return pass.write(target, rhi::Usage::copy_target, covers ? Mode::overwrite : Mode::modify);
}

Buffer add_clear(Graph& graph, Label label, Buffer target) {
  CopyPass pass = graph.add_copy_pass(label);
  pass.run([target](Preparer& preparer) { return preparer.use<CopyTarget>(target); },
           [bytes = graph.shape(target).bytes](CopyCommands& commands, const CopyTarget& buffer) {
             commands.clear(buffer, bytes);
           });
  return pass.write(target, rhi::Usage::copy_target, Mode::overwrite);
}

engine::ReadbackId add_readback(Graph& graph, Label label, Version source) {
  return read_back(graph, label, source, graph.shape(source), 0);
}

engine::ReadbackId add_readback(Graph& graph, Label label, Buffer source, uint64_t offset, uint64_t bytes) {
  return read_back(graph, label, source, engine::buffer_shape(bytes), offset);
}

}  // namespace limn::graph
