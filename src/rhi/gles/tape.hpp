#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <type_traits>
#include <vector>

namespace limn::rhi::gles {

/// Calls that wait to be made, packed end to end. It keeps its memory when cleared.
template <class Argument>
class Tape {
 public:
  template <class Call>
  void add(const Call& call) {
    static_assert(std::is_trivially_copyable_v<Call> && alignof(Call) <= alignof(Cell));
    constexpr size_t cells = 1 + (sizeof(Call) + sizeof(Cell) - 1) / sizeof(Cell);
    if (used_ + cells > cells_.size()) [[unlikely]]
      cells_.resize(2 * (used_ + cells));
    cells_[used_].play = [](const Cell* stored, Argument& argument) {
      (*std::launder(reinterpret_cast<const Call*>(stored + 1)))(argument);
      return stored + cells;
    };
    new (&cells_[used_ + 1]) Call(call);
    used_ += cells;
  }

  /// What a call holds stays in place until the tape is next changed.
  void play(Argument& argument) const {
    for (const Cell *next = cells_.data(), *end = next + used_; next != end;) next = next->play(next, argument);
  }
  void clear() { used_ = 0; }

 private:
  struct alignas(uint64_t) Cell {
    /// Makes the call that follows it, and gives the cell after that.
    const Cell* (*play)(const Cell*, Argument&);
  };

  std::vector<Cell> cells_;
  size_t used_ = 0;
};

}  // namespace limn::rhi::gles
