#pragma once

#include "render/geometry.hpp"
#include "render/looks.hpp"
#include "render/table.hpp"

namespace limn::render {

/// Objects that one instanced draw can take.
struct Batch {
  const Geometry::Place* place;
  uint32_t look;
  Variants variants;  ///< Those that its mesh needs.
  Topology topology;
  bool mirrored;
};

/// How a scene's groups are drawn. It never changes: when they do, another takes its place.
struct Batches {
  std::vector<Look> looks;
  std::vector<Batch> all;          ///< By queue, and within each so that neighbours share the most.
  std::vector<uint32_t> of_group;  ///< One past the last batch for a group that draws nothing.
  std::vector<std::shared_ptr<const scene::Primitive>> primitives;
};

/// One scene on the device.
class Mirror {
 public:
  explicit Mirror(Services& services);

  /// Catches up with the scene, whose tables must last as long as this is used.
  Result<> update(const scene::Tables& tables);
  /// Adds the tables, as of the last `update` in this transaction, and for a view that was last drawn in `since`.
  void supply(Inputs& inputs, Stamp since);

  /// No other mirror has ever had it.
  uint64_t id() const { return id_; }
  const scene::Tables& tables() const { return *tables_; }
  const std::shared_ptr<const Batches>& batches() const { return batches_; }
  /// Where each batch would start if all objects were drawn, and then where the last ends.
  std::span<const uint32_t> starts() const { return starts_; }
  /// For each chunk, the objects that their surfaces may move out of their bounds. It is empty if there are none.
  std::span<const uint64_t> unbounded() const { return unbounded_; }
  /// False if the scene has been updated since this was.
  bool is_current() const { return tables_ && tables_->revision == revision_; }
  /// Advances whenever the same objects would be drawn in another way.
  uint64_t arrangement() const { return arrangement_; }

 private:
  /// Whether any has another look than it had.
  bool update_materials();
  Result<> rebatch();
  void count_members();
  void find_unbounded();

  Services& services_;
  uint64_t id_;
  const scene::Tables* tables_ = nullptr;
  scene::Revision revision_ = 0;
  scene::Tracked<MaterialRecord> records_;
  std::vector<std::pair<const scene::MaterialState*, uint64_t>> looks_;  ///< Each material, and its key.
  std::shared_ptr<const Batches> batches_;
  Stamp batched_ = 0;
  std::vector<uint32_t> starts_;
  std::vector<uint64_t> unbounded_;
  std::vector<bool> moves_;  ///< By look. It is empty if none does.
  uint64_t sources_ = 0;
  uint64_t arrangement_ = 0;

  Table objects_;
  Table turns_;
  Table shifts_;
  Table poses_;
  Table materials_;
  std::array<graph::Texture, 5> current_;  ///< Of those five.
};

}  // namespace limn::render
