#pragma once

#include <algorithm>
#include <tuple>
#include <vector>

#include "base/function_ref.hpp"
#include "rhi/objects.hpp"

namespace limn::rhi {

/// For a backend that cannot map memory: which bytes of the rings one recording reads, to be sent before it runs.
class ArenaReads {
 public:
  struct Span {
    const BufferObject* arena;
    uint64_t begin;
    uint64_t end;
  };

  void note(const Span& span) {
    if (spans_.empty() || !absorb(spans_.back(), span)) spans_.push_back(span);
  }
  void clear() { spans_.clear(); }

  /// Gives them in as few pieces as is worth while.
  void publish(FunctionRef<void(const Span&)> send) {
    std::ranges::sort(spans_, {}, [](const Span& span) { return std::tuple(span.arena, span.begin); });
    for (auto next = spans_.begin(); next != spans_.end();) {
      Span whole = *next;
      while (next != spans_.end() && absorb(whole, *next)) ++next;
      send(whole);
    }
  }

 private:
  /// Grows a span to cover one that starts in it or soon after, since one upload costs less than two.
  static bool absorb(Span& span, const Span& other) {
    constexpr uint64_t widest_gap = 16 << 10;
    if (other.arena != span.arena || other.begin < span.begin || other.begin > span.end + widest_gap) return false;
    span.end = std::max(span.end, other.end);
    return true;
  }

  std::vector<Span> spans_;
};

}  // namespace limn::rhi
