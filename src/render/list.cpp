#include "render/list.hpp"

#include <glm/geometric.hpp>
#include <glm/matrix.hpp>

#include "render/services.hpp"
#include "scene/world.hpp"

namespace limn::render {
namespace {

using scene::chunk_size;

/// These give facts about surfaces, and so are neither lit nor blended.
bool is_data(std::string_view name) {
  constexpr std::array roles{role::depth, role::shadow, role::picking, role::motion, role::attributes};
  return std::ranges::count(roles, name) != 0;
}

/// Keeps the order of floats.
uint32_t ordered_bits(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return (bits >> 31U) != 0 ? ~bits : bits | 1U << 31U;
}

}  // namespace

List::List(Services& services) : services_(services), buffer_(services), record_(services, "material") {}

void List::begin(Sight& sight, const ListOptions& options, bool blends) {
  sight_ = &sight;
  style_ = {.role = services_.keep(options.role), .blends = blends && !is_data(options.role)};
  style_.raster.clockwise = sight.lens().mirrors;
  if (sight.lens().cut) style_.variants |= services_.programs.variant("is_cut");
  if (options.role == role::motion) {
    style_.variants |= services_.programs.variant("moving");
    services_.has_drawn_motion = true;
  }
  objects_.clear();
  runs_.clear();
  look_.reset();
  if (!options.material) return;
  style_.look = &look_.emplace(scene::Access::state(*options.material));
  style_.variants |= services_.programs.variant("overridden");
  const MaterialRecord record = record_of(*look_->material);
  materials_ = record_.fill(std::as_bytes(std::span(record)));
}

void List::take_queue(Sight& sight, Queue queue, const ListOptions& options) {
  begin(sight, options, queue != Queue::all);
  draws_ = sight.selection().draws(sight.mirror(), queue);
  if ((queue == Queue::transmissive || queue == Queue::transparent) && !draws_.runs.empty()) sort_back_to_front();
  find_hooks();
}

Result<> List::take_nodes(Sight& sight, const scene::World& world, std::span<const Node> nodes,
                          const ListOptions& options) {
  begin(sight, options, true);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (!nodes[i]) continue;
    if (!world.holds(nodes[i])) return fail("wrong-scene", "node {} of an ordered list belongs to another scene", i);
    world.objects_of(nodes[i], objects_);
  }
  const Mirror& mirror = sight.mirror();
  const Batches& batches = *mirror.batches();
  for (uint32_t at = 0; at < objects_.size(); ++at) {
    const uint32_t object = objects_[at];
    const uint32_t batch = batches.of_group[mirror.tables().chunks[object / chunk_size].group[object % chunk_size]];
    if (batch != batches.all.size()) runs_.push_back({batch, at, 1});
  }
  draws_ = {&batches, runs_, objects_, buffer_.fill(objects_)};
  find_hooks();
  return succeed();
}

void List::sort_back_to_front() {
  const glm::vec3 towards_eye = glm::transpose(sight_->lens().view)[2];
  keys_.clear();
  for (const Run& run : draws_.runs) {
    for (const uint32_t object : draws_.objects.subspan(run.first, run.count)) {
      const scene::Chunk& chunk = sight_->mirror().tables().chunks[object / chunk_size];
      const uint32_t i = object % chunk_size;
      const float nearness = glm::dot(towards_eye, glm::vec3(chunk.x[i], chunk.y[i], chunk.z[i]));
      keys_.emplace_back(uint64_t{ordered_bits(nearness)} << 32U | object, run.batch);
    }
  }
  std::ranges::sort(keys_, {}, &std::pair<uint64_t, uint32_t>::first);
  runs_.reserve(keys_.size());
  for (const auto& [key, batch] : keys_) {
    if (runs_.empty() || runs_.back().batch != batch)
      runs_.push_back({batch, static_cast<uint32_t>(objects_.size()), 0});
    ++runs_.back().count;
    objects_.push_back(static_cast<uint32_t>(key));
  }
  draws_ = {draws_.batches, runs_, objects_, buffer_.fill(objects_)};
}

void List::find_hooks() {
  const scene::Tables& tables = sight_->mirror().tables();
  hooked_.clear();
  if (std::ranges::none_of(tables.chunks, &scene::Chunk::hooked)) return;
  for (const Run& run : draws_.runs) {
    for (const uint32_t object : draws_.objects.subspan(run.first, run.count)) {
      if ((tables.chunks[object / chunk_size].hooked >> object % chunk_size & 1U) != 0)
        hooked_.push_back(tables.objects.items[object].node);
    }
  }
}

void List::call_hooks(const scene::World& world) const {
  for (const uint32_t node : hooked_) world.draw_hook(node)(style_.role);
}

Result<> List::draw(Environment& environment, Values own, Scopes view) {
  if (draws_.runs.empty()) return succeed();
  Style style = style_;
  const Value materials = input("materials", materials_);
  std::array<Values, 6> scopes{own, std::span(&materials, look_ ? 1 : 0)};
  if (!is_data(style.role)) {
    LIMN_LET(const Inputs* lighting, sight_->lighting(environment));
    scopes[2] = lighting->values();
    style.variants |= lighting->variants;
    if (std::ranges::any_of(own, [](const Value& value) { return value.name.text() == "behind"; }))
      style.variants |= services_.programs.variant("has_behind");
  }
  std::ranges::copy(view, &scopes[3]);
  return services_.drawer.draw(services_.passes, draws_, style, scopes);
}

}  // namespace limn::render
