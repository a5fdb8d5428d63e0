#include "app/profile/tally.hpp"

#include <algorithm>
#include <cmath>

#include "app/profile/wording.hpp"

namespace limn::app {

double Series::quantile(double share) const {
  if (values_.empty()) return 0;
  std::vector<double> values = values_;
  const auto chosen = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, chosen);
  return *chosen;
}

void Tally::add(const graph::FrameProfile& frame) {
  cpu_ms.add(frame.cpu_ms);
  if (frame.timed) gpu_ms.add(frame.gpu_ms);
  draws.add(static_cast<double>(frame.logical.draws));
  dispatches.add(static_cast<double>(frame.logical.dispatches));
  physical_passes.add(frame.physical.passes);
  physical_clears.add(frame.physical.clears);
  physical_draws.add(static_cast<double>(frame.physical.work.draws));
  physical_dispatches.add(static_cast<double>(frame.physical.work.dispatches));

  row_of_scope_.assign(frame.scopes.size(), 0);
  runs_.clear();
  uint32_t scope = 0;
  for (size_t pass = 0; pass < frame.passes.size(); ++pass) {
    for (; scope < frame.scopes.size() && frame.scopes[scope].passes_before <= pass; ++scope) visit_scope(frame, scope);
    add_pass(frame, frame.passes[pass]);
  }
  for (; scope < frame.scopes.size(); ++scope) visit_scope(frame, scope);
}

size_t Tally::visit(const Key& key) {
  const auto [found, is_new] = row_of_.try_emplace(key, rows_.size());
  if (is_new) {
    const auto& [parent, name, choices, run] = key;
    rows_[parent].children.push_back(rows_.size());
    rows_.push_back({.name = name,
                     .choices = choices,
                     .is_scope = run == graph::none,
                     .depth = parent == 0 ? 0 : rows_[parent].depth + 1});
  }
  Row& row = rows_[found->second];
  if (std::exchange(row.last_frame, frames()) != frames()) {
    for (Series* series : {&row.runs, &row.draws, &row.dispatches, &row.cpu_ms, &row.gpu_ms}) series->add(0);
  }
  return found->second;
}

size_t Tally::visit_scope(const graph::FrameProfile& frame, uint32_t scope) {
  if (scope == graph::none) return 0;
  if (row_of_scope_[scope] != 0) return row_of_scope_[scope];
  const graph::ProfiledScope& seen = frame.scopes[scope];
  const size_t row = visit({visit_scope(frame, seen.parent), std::string(seen.name), {}, graph::none});
  rows_[row].path = path_of(frame, seen.parent);
  rows_[row].cpu_ms.raise(seen.cpu_ms);
  rows_[row].gpu_ms.raise(seen.gpu_ms);
  return row_of_scope_[scope] = row;
}

void Tally::add_pass(const graph::FrameProfile& frame, const graph::ProfiledPass& pass) {
  Key key{visit_scope(frame, pass.scope), pass.name, pass.choices, 0};
  if (repeats_ == Repeats::apart) std::get<uint32_t>(key) = runs_[key]++;
  const size_t index = visit(key);
  Row& row = rows_[index];
  if (row.runs.size() == 1) {
    row.path = path_of(frame, pass.scope);
    row.file = pass.file;
    row.line = pass.line;
    row.tag = pass.tag;
    row.joined_sites = pass.joined.size();
  }
  row.runs.raise(1);
  row.draws.raise(static_cast<double>(pass.work.draws));
  row.dispatches.raise(static_cast<double>(pass.work.dispatches));
  row.gpu_ms.raise(pass.gpu_ms);
}

std::vector<const Tally::Row*> Tally::tree() const {
  std::vector<const Row*> ordered;
  for (std::vector<size_t> left{0}; !left.empty();) {
    const Row& row = rows_[left.back()];
    left.pop_back();
    if (&row != rows_.data()) ordered.push_back(&row);
    left.insert(left.end(), row.children.rbegin(), row.children.rend());
  }
  return ordered;
}

std::vector<const Tally::Row*> Tally::passes() const {
  std::vector<const Row*> found;
  for (const Row& row : std::span(rows_).subspan(1)) {
    if (!row.is_scope) found.push_back(&row);
  }
  return found;
}

}  // namespace limn::app
