#include "scene/objects.hpp"

#include <bit>
#include <cstring>

namespace limn::scene {
namespace {

using Floats [[gnu::vector_size(16)]] = float;
using Words [[gnu::vector_size(16)]] = uint32_t;

template <class Lanes>
Lanes load(const auto& array, uint32_t first) {
  Lanes lanes;
  std::memcpy(&lanes, &array[first], sizeof lanes);
  return lanes;
}

/// The least and the most along one axis, in four lanes. NaNs change neither.
struct Extent {
  Floats low = Floats{} + Box().low.x;
  Floats high = Floats{} + Box().high.x;

  void include(Floats center, Floats radius) {
    low = center - radius < low ? center - radius : low;
    high = center + radius > high ? center + radius : high;
  }
};

void refit(Chunk& chunk) {
  Extent x;
  Extent y;
  Extent z;
  Words layers = ~Words{};
  for (uint32_t first = 0; first < chunk_size; first += 4) {
    // All ones where an object is not shown: every layer, and a radius of NaN.
    const Words absent = (static_cast<uint32_t>(chunk.shown >> first) & Words{1, 2, 4, 8}) == 0;
    const auto radius = std::bit_cast<Floats>(load<Words>(chunk.radius, first) | absent);
    x.include(load<Floats>(chunk.x, first), radius);
    y.include(load<Floats>(chunk.y, first), radius);
    z.include(load<Floats>(chunk.z, first), radius);
    layers &= load<Words>(chunk.layers, first) | absent;
  }
  chunk.common_layers = layers[0] & layers[1] & layers[2] & layers[3];
  chunk.bounds = {};
  for (int i = 0; i < 4; ++i)
    chunk.bounds.include(Box{{x.low[i], y.low[i], z.low[i]}, {x.high[i], y.high[i], z.high[i]}});
}

}  // namespace

void Objects::allow(uint32_t count) {
  if (count == tables_.objects.items.size()) return;
  tables_.objects.lengthen(count);
  const size_t before = tables_.chunks.size();
  lengthen(tables_.chunks, chunks_for(count));
  for (Chunk& chunk : std::span(tables_.chunks).subspan(before)) chunk.group.fill(none);
  touched_.allow(tables_.chunks.size());
  lengthen(regions_, chunks_for(tables_.chunks.size()));
  touched_regions_.allow(regions_.size());
}

void Objects::put(uint32_t index, const Nodes& nodes, Sphere sphere, bool mirrored, bool skinned, uint32_t pose) {
  const NodeCore& node = nodes.core(index);
  const NodeDetail& detail = nodes.detail(index);
  Chunk& chunk = tables_.chunks[index / chunk_size];
  const uint32_t lane = index % chunk_size;
  uint32_t& group = chunk.group[lane];
  const bool stays = group != none && tables_.groups[group].mirrored == mirrored &&
                     tables_.materials.items[tables_.groups[group].material] == detail.material;
  if (!stays) {
    if (group != none) groups_.leave(group);
    group = groups_.join(detail.primitive, detail.material, mirrored, skinned);
    tables_.objects.edit(index, tables_.revision) = {index, tables_.groups[group].material, pose,
                                                     node.has(flag::part) ? node.parent : index, node.generation};
  }
  chunk.moved[lane] = static_cast<uint32_t>(tables_.revision);
  chunk.layers[lane] = detail.layers;
  set_bit(chunk.casts, index, !node.has(flag::shadowless));
  set_bit(chunk.hooked, index, detail.extra && detail.extra->hook);
  place(index, node, sphere);
}

void Objects::erase(uint32_t index) {
  uint32_t& group = tables_.chunks[index / chunk_size].group[index % chunk_size];
  if (group == none) return;
  groups_.leave(std::exchange(group, none));
  Chunk& chunk = touch(index);
  for (uint64_t* mask : {&chunk.shown, &chunk.casts, &chunk.hooked}) set_bit(*mask, index, false);
}

void Objects::finish() {
  groups_.finish();
  if (touched_.empty()) return;
  touched_.drain([&](uint32_t chunk) {
    refit(tables_.chunks[chunk]);
    touched_regions_.add(chunk / chunk_size);
  });
  touched_regions_.drain([&](uint32_t region) {
    const size_t end = std::min<size_t>((region + 1) * chunk_size, tables_.chunks.size());
    regions_[region] = {};
    for (size_t i = region * chunk_size; i < end; ++i) regions_[region].include(tables_.chunks[i].bounds);
  });
  tables_.bounds = {};
  for (const Box& region : regions_) tables_.bounds.include(region);
}

}  // namespace limn::scene
