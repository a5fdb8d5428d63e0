#pragma once

#include <span>

#include "graph/graph.hpp"

/// Whole passes, declared in one call. Each gives the new version of what it writes.
namespace limn::graph {

struct Fullscreen {
  engine::ShaderId shader;          ///< Of a `shade` site.
  std::span<const Word> arguments;  ///< What its packing plan reads.
  std::span<const Input> inputs;    ///< One for each binding: textures and samplers.
  Texture target;
  Blend blend = Blend::replace;
};
Texture add_fullscreen_pass(Graph& graph, Label label, const Fullscreen& fullscreen);

/// Copies what overlaps, from the top left. The formats must agree.
Texture add_copy(Graph& graph, Label label, Texture source, Texture target);
Buffer add_copy(Graph& graph, Label label, Buffer source, Buffer target);

/// Some layers of one level of a texture, one below the other in a 2D texture. If that is too short, it repeats.
struct Strip {
  Texture source;
  uint32_t level = 0;
  uint32_t first_layer = 0;
  uint32_t layers = 1;
};
/// A strip that starts the first level gives up all that the target held.
Texture add_copy(Graph& graph, Label label, std::span<const Strip> strips, Texture target);
/// Fills the first level, in any dimension.
Texture add_clear(Graph& graph, Label label, Texture target, const Color& color);

struct Patch {
  rhi::Rect rect;                     ///< The rows of each layer are numbered on from those of the one before.
  std::span<const std::byte> pixels;  ///< In tight rows.
};
/// The patches and their pixels must last until the frame ends.
Texture add_upload(Graph& graph, Label label, Texture target, std::span<const Patch> patches);

struct BufferPatch {
  uint64_t offset;
  std::span<const std::byte> bytes;
};
/// As for a texture. The patches must not overlap.
Buffer add_upload(Graph& graph, Label label, Buffer target, std::span<const BufferPatch> patches);
/// Fills it with zeros.
Buffer add_clear(Graph& graph, Label label, Buffer target);

/// Null if the frame has failed.
engine::ReadbackId add_readback(Graph& graph, Label label, Version source);
engine::ReadbackId add_readback(Graph& graph, Label label, Buffer source, uint64_t offset, uint64_t bytes);

}  // namespace limn::graph
