#include "sites/lineages.hpp"

#include <algorithm>

namespace limn::sites {
namespace {

/// How many that the last frame passed over are kept, in case their buffers come back.
constexpr size_t spare_turns = 64;

}  // namespace

std::shared_ptr<Lineage> Lineages::find(uint64_t path, uint64_t frame, uint64_t source, bool source_is_new) {
  Turns& turns = by_path_[path];
  std::vector<std::shared_ptr<Lineage>>& all = turns.all;
  if (std::exchange(turns.frame, frame) != frame)
    all.resize(std::min(all.size(), std::exchange(turns.used, 0) + spare_turns));
  const auto at = static_cast<ptrdiff_t>(turns.used++);
  const auto found = std::find_if(all.begin() + at, all.end(), [&](const std::shared_ptr<Lineage>& each) {
    return all.size() == 1 || each->source == source || (each->source_is_new && source_is_new);
  });
  if (found == all.end()) {
    all.insert(all.begin() + at, std::make_shared<Lineage>());
  } else {
    std::rotate(all.begin() + at, found, found + 1);
  }
  all[at]->source = source;
  all[at]->source_is_new = source_is_new;
  return all[at];
}

}  // namespace limn::sites
