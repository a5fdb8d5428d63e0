#include "sites/buffer_transfers.hpp"

#include <algorithm>

#include "graph/passes.hpp"

namespace limn::sites {
namespace {

graph::Buffer import(graph::Graph& graph, const Buffer& buffer) { return graph.import(engine::BufferId{buffer.id}); }

void upload(graph::Graph& graph, Buffer& buffer, const Word* words, size_t first_word,
            std::span<const WordRange> ranges) {
  const std::span<graph::BufferPatch> patches = graph.arena().make_array<graph::BufferPatch>(ranges.size());
  std::ranges::transform(ranges, patches.begin(), [&](WordRange range) -> graph::BufferPatch {
    return {(first_word + range.first) * sizeof(Word),
            std::as_bytes(graph.arena().copy(std::span(words + range.first, range.size())))};
  });
  add_upload(graph, {"buffer writes"}, import(graph, buffer), patches);
}

/// Whole rows, of which the last may end past the buffer.
void upload_rows(graph::Graph& graph, Buffer& buffer, WordRange changed) {
  const graph::Texture target = graph.import(engine::TextureId{buffer.id});
  const uint32_t width = graph.shape(target).width;
  if (width == 0) return;
  const auto top = static_cast<uint32_t>(changed.first / width);
  const rhi::Rect rows{0, top, width, static_cast<uint32_t>((changed.end - 1) / width + 1 - top)};
  const std::span<Word> texels = graph.arena().make_array<Word>(size_t{width} * rows.height);
  const std::span<const Word> words = buffer.memory.words().subspan(size_t{top} * width);
  std::copy_n(words.begin(), std::min(words.size(), texels.size()), texels.begin());
  add_upload(graph, {"buffer writes"}, target, {graph.arena().make<graph::Patch>(rows, std::as_bytes(texels)), 1});
}

}  // namespace

void send_writes(graph::Graph& graph, Buffers& buffers, Buffer& buffer) {
  buffers.touch(buffer);
  const bool clears = buffer.items.mirror.take_clear();
  if (clears && buffers.on_vm()) std::ranges::fill(buffer.memory.change({0, buffer.words()}), 0);
  if (clears && !buffers.on_vm()) add_clear(graph, {"clear buffer"}, import(graph, buffer));
  for (BufferPart* part : buffer.parts()) {
    if (!part->mirror.has_writes()) continue;
    const std::span<const WordRange> ranges = part->mirror.take_writes();
    if (!buffers.on_vm()) {
      upload(graph, buffer, part->mirror.data(), part->first_word, ranges);
      continue;
    }
    for (const WordRange range : ranges) {
      const WordRange there{part->first_word + range.first, part->first_word + range.end};
      std::copy_n(part->mirror.data() + range.first, range.size(), &buffer.memory.change(there)[there.first]);
    }
  }
}

graph::Version contents(graph::Graph& graph, Buffers& buffers, Buffer& buffer) {
  send_writes(graph, buffers, buffer);
  const WordRange changed = buffer.memory.take_changes();
  if (engine::has_storage(graph.engine().device())) {
    if (!changed.empty()) upload(graph, buffer, buffer.memory.words().data(), 0, {&changed, 1});
    return import(graph, buffer);
  }
  if (!changed.empty()) upload_rows(graph, buffer, changed);
  return graph.import(engine::TextureId{buffer.id});
}

}  // namespace limn::sites
