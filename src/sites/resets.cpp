#include "sites/resets.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_map>

namespace limn::sites {
namespace {

/// Indices are the new program's unless they are called old.
class Planner {
 public:
  Planner(const Program& before, const Program& after)
      : before_(before),
        after_(after),
        successors_(before.variables.size()),
        predecessors_(after.variables.size()),
        users_(after.variables.size()),
        used_by_setup_(after.variables.size()) {
    std::unordered_map<std::string_view, uint32_t> old_indices;
    for (uint32_t old = 0; old < before.variables.size(); ++old) old_indices.emplace(before.variables[old].name, old);
    for (uint32_t index = 0; index < after.variables.size(); ++index) {
      if (const auto old = old_indices.find(after.variables[index].name); old != old_indices.end()) {
        predecessors_[index] = old->second;
        successors_[old->second] = index;
      }
      for (const uint32_t used : after.variables[index].initializer.uses) users_[used].push_back(index);
    }
    if (after.setup) {
      for (const uint32_t used : after.setup->uses) used_by_setup_[used] = true;
    }
    plan_.kept = predecessors_;
  }

  ResetPlan plan(const StaleCode& stale) && {
    reset_edited();
    reset_reordered();
    for (const uint32_t old : stale.initializers) reset_old(old);
    if (stale.setup || fingerprint(before_.setup) != fingerprint(after_.setup)) rerun_setup();
    while (!unfollowed_.empty()) {
      const uint32_t index = unfollowed_.back();
      unfollowed_.pop_back();
      follow(index);
    }
    return std::move(plan_);
  }

 private:
  static std::optional<uint64_t> fingerprint(const std::optional<StateCode>& code) {
    return code ? std::optional(code->fingerprint) : std::nullopt;
  }

  void reset_edited() {
    for (uint32_t index = 0; index < after_.variables.size(); ++index) {
      if (!predecessors_[index]) {
        unfollowed_.push_back(index);
        continue;
      }
      const Variable& was = before_.variables[*predecessors_[index]];
      const Variable& is = after_.variables[index];
      if (was.type_hash != is.type_hash || was.initializer.fingerprint != is.initializer.fingerprint) reset(index);
    }
    for (uint32_t old = 0; old < before_.variables.size(); ++old) {
      if (!successors_[old]) reset_old_writes(before_.variables[old].initializer);
    }
  }

  /// Moving a declaration is an edit too, if it changes the order in which initialisers see or make a write.
  void reset_reordered() {
    for (uint32_t index = 0; index < after_.variables.size(); ++index) {
      for (const uint32_t written : after_.variables[index].initializer.writes) {
        const auto swapped = [&](uint32_t other) {
          return predecessors_[index] && predecessors_[other] &&
                 (other < index) != (*predecessors_[other] < *predecessors_[index]);
        };
        if (plan_.kept[written] && (swapped(written) || std::ranges::any_of(users_[written], swapped))) reset(written);
      }
    }
  }

  void reset(uint32_t index) {
    if (!plan_.kept[index]) return;
    plan_.kept[index].reset();
    unfollowed_.push_back(index);
  }

  void reset_old(uint32_t old) {
    if (successors_[old]) reset(*successors_[old]);
  }

  void reset_writes(const StateCode& code) {
    for (const uint32_t written : code.writes) reset(written);
  }

  void reset_old_writes(const StateCode& old_code) {
    for (const uint32_t old : old_code.writes) reset_old(old);
  }

  void rerun_setup() {
    if (plan_.runs_setup) return;
    plan_.runs_setup = after_.setup.has_value();
    if (before_.setup) reset_old_writes(*before_.setup);
    if (after_.setup) reset_writes(*after_.setup);
  }

  /// Resets all that a variable takes with it.
  void follow(uint32_t index) {
    const Variable& variable = after_.variables[index];
    if (variable.widget) return;
    reset_writes(variable.initializer);
    if (predecessors_[index]) reset_old_writes(before_.variables[*predecessors_[index]].initializer);
    for (const uint32_t user : users_[index]) reset(user);
    if (used_by_setup_[index]) rerun_setup();
  }

  const Program& before_;
  const Program& after_;
  std::vector<std::optional<uint32_t>> successors_;    ///< For each old variable, the new one of its name.
  std::vector<std::optional<uint32_t>> predecessors_;  ///< For each new variable, the old one of its name.
  std::vector<std::vector<uint32_t>> users_;           ///< For each variable, those whose initialisers use it.
  std::vector<bool> used_by_setup_;
  std::vector<uint32_t> unfollowed_;
  ResetPlan plan_;
};

}  // namespace

bool ResetPlan::runs_code() const {
  return runs_setup || std::ranges::any_of(kept, [](std::optional<uint32_t> old) { return !old; });
}

ResetPlan plan_resets(const Program& before, const Program& after, const StaleCode& stale) {
  return Planner(before, after).plan(stale);
}

}  // namespace limn::sites
