#include "render/mirror.hpp"

#include <atomic>
#include <numeric>

#include "render/services.hpp"

namespace limn::render {
namespace {

/// No two mirrors have the same, so that what was selected from one scene never passes for another's.
uint64_t next_arrangement() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

// A transform goes to the device in two parts, so that a move with no turn uploads only a third of it.
constexpr auto turn_of = [](const scene::Affine& world) {
  const auto& [x, y, z] = world.rows;
  return std::array{glm::vec4(x.x, x.y, x.z, z.x), glm::vec4(y.x, y.y, y.z, z.y)};
};
constexpr auto shift_of = [](const scene::Affine& world) { return glm::vec4(world.translation(), world.rows[2].z); };

Topology topology_of(const scene::Primitive& primitive) {
  switch (primitive.topology) {
    case scene::Topology::points: return Topology::point_list;
    case scene::Topology::lines: return Topology::line_list;
    default: return Topology::triangle_list;
  }
}

Variants variants_of(Programs& programs, const scene::Group& group) {
  const scene::Primitive& primitive = *group.primitive;
  const auto when = [&](bool holds, std::string_view name) { return holds ? programs.variant(name) : Variants(); };
  return when(group.skinned, "skinned") | when(!primitive.targets.empty(), "morphed") |
         when(!primitive.more_uvs.empty(), "more_uvs") |
         when(primitive.topology != scene::Topology::triangles && primitive.geometry.vertices[0].normal == glm::vec3(0),
              "bare");
}

}  // namespace

Mirror::Mirror(Services& services)
    : services_(services),
      id_(next_arrangement()),
      objects_(services, "objects", TextureFormat::rgba32uint),
      turns_(services, "turns"),
      shifts_(services, "shifts"),
      poses_(services, "poses"),
      materials_(services, "materials") {}

Result<> Mirror::update(const scene::Tables& tables) {
  tables_ = &tables;
  const bool new_looks = tables.materials_changed > revision_ && update_materials();
  const bool new_sources = std::exchange(sources_, services_.programs.sources()) != services_.programs.sources();
  const bool rebatches =
      new_looks || new_sources || tables.groups_changed > revision_ || !services_.ledger.stands(batched_);
  const bool recounts = rebatches || tables.members_changed > revision_;
  revision_ = tables.revision;
  if (rebatches) {
    batched_ = 0;
    Result<> placed = rebatch();
    services_.geometry.flush();
    LIMN_TRY(std::move(placed));
    batched_ = services_.ledger.now();
  }
  if (recounts) {
    count_members();
    find_unbounded();
  }
  services_.held.push_back(batches_);
  current_ = {objects_.mirror(tables.objects, revision_),
              turns_.mirror(tables.transforms.items, tables.turned, revision_, turn_of),
              shifts_.mirror(tables.transforms.items, tables.transforms.changed, revision_, shift_of),
              poses_.mirror(tables.poses, revision_), materials_.mirror(records_, revision_)};
  return succeed();
}

void Mirror::supply(Inputs& inputs, Stamp since) {
  inputs.add("objects", current_[0]);
  inputs.add("turns", current_[1]);
  inputs.add("shifts", current_[2]);
  inputs.add("poses", current_[3]);
  inputs.add("materials", current_[4]);
  inputs.add("previous_objects", objects_.previous(since));
  inputs.add("previous_turns", turns_.previous(since));
  inputs.add("previous_shifts", shifts_.previous(since));
  inputs.add("previous_poses", poses_.previous(since));
}

bool Mirror::update_materials() {
  const auto& [materials, changed] = tables_->materials;
  records_.items.resize(materials.size());
  records_.changed = changed;
  looks_.resize(materials.size());
  bool new_looks = false;
  for (size_t i = 0; i < materials.size(); ++i) {
    if (changed[i / scene::chunk_size] <= revision_ || !materials[i]) continue;
    records_.items[i] = record_of(*materials[i]);
    const std::pair look{materials[i].get(), Look(materials[i]).key};
    new_looks |= std::exchange(looks_[i], look) != look;
  }
  return new_looks;
}

Result<> Mirror::rebatch() {
  auto batches = std::make_shared<Batches>();
  std::unordered_map<uint64_t, uint32_t, SpreadBits> look_of_key;
  std::vector<std::pair<Batch, uint32_t>> groups;
  for (uint32_t index = 0; index < tables_->groups.size(); ++index) {
    const scene::Group& group = tables_->groups[index];
    if (!group.primitive || group.primitive->geometry.indices.empty()) continue;
    const auto [look, is_new] = look_of_key.try_emplace(looks_[group.material].second, batches->looks.size());
    if (is_new) batches->looks.emplace_back(tables_->materials.items[group.material]);
    LIMN_LET(const Geometry::Place* place, services_.geometry.place(group.primitive));
    groups.emplace_back(Batch{place, look->second, variants_of(services_.programs, group),
                              topology_of(*group.primitive), group.mirrored},
                        index);
  }

  // No address has a say, so that coplanar surfaces come out the same in every run.
  const auto order = [&](const std::pair<Batch, uint32_t>& entry) {
    const Batch& batch = entry.first;
    const Look& look = batches->looks[batch.look];
    return std::tuple(look.queue, look.flags, batch.variants.others, batch.topology, batch.mirrored, batch.look,
                      batch.place->page->number, batch.place->first_index);
  };
  std::ranges::sort(groups, {}, order);
  batches->of_group.assign(tables_->groups.size(), scene::none);
  for (size_t i = 0; i < groups.size(); ++i) {
    if (i == 0 || order(groups[i]) != order(groups[i - 1])) {
      batches->all.push_back(groups[i].first);
      batches->primitives.push_back(tables_->groups[groups[i].second].primitive);
    }
    batches->of_group[groups[i].second] = static_cast<uint32_t>(batches->all.size() - 1);
  }
  std::ranges::replace(batches->of_group, scene::none, static_cast<uint32_t>(batches->all.size()));
  moves_.clear();
  for (const Look& look : batches->looks) moves_.push_back(services_.programs.moves_vertices(look.material->surface));
  if (std::ranges::count(moves_, true) == 0) moves_.clear();
  batches_ = std::move(batches);
  return succeed();
}

void Mirror::find_unbounded() {
  unbounded_.assign(moves_.empty() ? 0 : tables_->chunks.size(), 0);
  for (size_t object = 0; object < unbounded_.size() * scene::chunk_size; ++object) {
    const uint32_t group = tables_->chunks[object / scene::chunk_size].group[object % scene::chunk_size];
    if (group == scene::none || batches_->of_group[group] == batches_->all.size()) continue;
    unbounded_[object / scene::chunk_size] |= uint64_t{moves_[batches_->all[batches_->of_group[group]].look]}
                                              << object % scene::chunk_size;
  }
}

void Mirror::count_members() {
  starts_.assign(batches_->all.size() + 2, 0);
  for (size_t group = 0; group < batches_->of_group.size(); ++group)
    starts_[batches_->of_group[group] + 1] += tables_->groups[group].objects;
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  arrangement_ = next_arrangement();
}

}  // namespace limn::render
