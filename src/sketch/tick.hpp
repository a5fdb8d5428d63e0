#pragma once

#include <cstdint>
#include <utility>

namespace limn::sketch {

/// How a stretch of the program's code ended.
enum class TickEnd : uint8_t {
  whole,   ///< `setup` or `frame` returned.
  part,    ///< It was suspended, or was other code: initialisers, or typed statements.
  failed,  ///< With an error.
};

/// What a program describes anew in each tick, and what shows until it does. A tick that describes nothing empties it
/// only by ending a call that has described nothing at all, so an `await` does not make it flicker.
template <class List>
class Described {
 public:
  List next;
  List shown;

  void end_tick(TickEnd end) {
    if (end == TickEnd::failed) next.clear();
    const bool described = !next.empty();
    if (described || (end == TickEnd::whole && !described_in_call_)) std::swap(next, shown);
    described_in_call_ = end == TickEnd::part && (described_in_call_ || described);
    next.clear();
  }

 private:
  bool described_in_call_ = false;
};

}  // namespace limn::sketch
