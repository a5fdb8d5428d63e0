#pragma once

#include <array>
#include <vector>

#include "graph/frame.hpp"

namespace limn::graph {

/// Turns frames into schedules, and remembers the last few: a program that syncs submits several graphs in turn.
class Compiler {
 public:
  /// The schedule lasts until the next call.
  Result<const Schedule*> compile(const Frame& frame);
  /// Counts the frames that were not like any remembered.
  uint64_t misses() const { return misses_; }

 private:
  friend class Stages;

  struct Remembered {
    Outline outline;
    Schedule schedule;
    uint64_t last_use = 0;  ///< Zero if this holds nothing.
  };

  // What the stages hand to each other. It is kept only for its memory.
  struct VersionNotes {
    uint32_t overwriter = none;
    uint32_t last_reader = none;
  };
  struct AccessNotes {
    uint32_t version;
    uint32_t previous_reader;
    rhi::Usage usage;  ///< Of all the pass's accesses to the resource, in the first of them. Undefined in the others.
  };
  struct ResourceNotes {
    uint32_t last_access = none;
    uint32_t last_step = none;
    rhi::Usage usage = rhi::Usage::undefined;
  };
  enum class Visit : uint8_t { not_yet, begun, done };
  struct PassNotes {
    bool live = false;
    Visit visit = Visit::not_yet;
  };
  struct Notes {
    std::vector<VersionNotes> versions;  ///< The first version of each resource, then one for each access.
    std::vector<AccessNotes> accesses;
    std::vector<ResourceNotes> resources;
    std::vector<PassNotes> passes;
    std::vector<uint32_t> stack;
    std::vector<uint32_t> free_slots;  ///< Heads of lists, by hash of shape.
    std::vector<uint32_t> next_free_slot;
  };

  std::array<Remembered, 4> remembered_;
  Notes notes_;
  uint64_t clock_ = 0;
  uint64_t misses_ = 0;
};

}  // namespace limn::graph
