#include "compiler/diagnostics.hpp"

#include <algorithm>

namespace limn {

void Diagnostics::add(Span span, std::string_view id, std::string message) {
  dropped_last_ = errors_ >= max_errors || std::ranges::any_of(entries_, [&](const Entry& each) {
                    return each.start == span.start && each.diagnostic.severity == Severity::error;
                  });
  if (dropped_last_) return;
  entries_.push_back({span.start, {id, std::move(message), sources_.place(span)}});
  ++errors_;
}

void Diagnostics::add(Diagnostic diagnostic) {
  dropped_last_ = false;
  if (diagnostic.severity == Severity::error) ++errors_;
  entries_.push_back({0, std::move(diagnostic)});
}

void Diagnostics::warn(Span span, std::string_view id, std::string message) {
  dropped_last_ = entries_.size() >= max_errors;
  if (!dropped_last_)
    entries_.push_back({span.start, {id, std::move(message), sources_.place(span), {}, Severity::warning}});
}

void Diagnostics::note(Span span, std::string message) {
  if (!dropped_last_) entries_.back().diagnostic.notes.push_back({std::move(message), sources_.place(span)});
}

std::vector<Diagnostic> Diagnostics::take() {
  std::ranges::stable_sort(entries_, {}, &Entry::start);
  std::vector<Diagnostic> result;
  result.reserve(entries_.size());
  for (Entry& entry : entries_) result.push_back(std::move(entry.diagnostic));
  entries_.clear();
  errors_ = 0;
  return result;
}

}  // namespace limn
