#pragma once

#include <optional>
#include <vector>

#include "compiler/ir/builder.hpp"

namespace limn::passes {

/// A loop that starts by comparing an integer with a limit that it does not change, and ends by adding a constant to
/// that integer, which nothing else writes.
struct CountedLoop {
  ir::ValueId counter;  ///< Its variable.
  ir::ValueId limit;    ///< It may be worked out inside the loop, but only from what is the same on every turn.
  uint32_t step;
  int64_t greatest_limit;  ///< With a greater one, the counter could wrap around.
};

struct Loop {
  ir::ValueId start;
  ir::ValueId end;
  bool leaves_early = false;  ///< It has a `return`, or more than one `break`.
  std::optional<CountedLoop> counted;
  /// About so many at most, if it counts up or down between constants, in integers or in floats, and is sure to end.
  std::optional<uint64_t> turns;
};

/// The loops of a shader's function, in the order in which they start.
std::vector<Loop> find_loops(const ir::Module& module, const ir::Function& function);

}  // namespace limn::passes
