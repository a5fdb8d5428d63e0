#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <vector>

#include "compiler/back/bytecode_assembler.hpp"
#include "compiler/back/bytecode_lifetimes.hpp"

namespace limn::back {

/// The registers that hold a small value. They need not be in a row, or distinct.
class Lanes {
 public:
  static Lanes row(Register first, uint32_t count) {
    Lanes lanes;
    while (lanes.size() < count) lanes.push_back(first + lanes.size());
    return lanes;
  }

  void push_back(Register lane) { registers_[size_++] = lane; }
  uint32_t size() const { return size_; }
  Register operator[](uint32_t lane) const { return registers_[lane]; }
  const Register* begin() const { return registers_.data(); }
  const Register* end() const { return registers_.data() + size_; }

  /// Whether each register is `step` past the one before.
  bool steps_by(uint32_t step) const {
    return std::adjacent_find(begin(), end(), [&](Register a, Register b) { return b != a + step; }) == end();
  }

 private:
  std::array<Register, max_lanes> registers_;
  uint32_t size_ = 0;
};

enum class Space : uint8_t {
  frame,
  memory,
  list,
  pointer,  ///< A list or the memory: only the caller knows which.
  zeros,    ///< Takes no room, and is never written.
};

/// Where words lie, as far as that is known while compiling.
struct Location {
  Space space = Space::frame;
  /// Unless it is `offset`, `index` is the program's own, and whatever uses the location has yet to check it.
  IndexKind unchecked = IndexKind::offset;
  uint32_t offset = 0;
  Register index = no_register;  ///< Added to the offset, `stride` times.
  uint32_t stride = 1;
  uint32_t bound = UINT32_MAX;  ///< The register of the list; else what the index must be below.
  Span span;                    ///< Where an error in reaching it is shown.

  static Location of_register(Register first) { return {.offset = first}; }
  bool is_registers() const { return space == Space::frame && index == no_register; }
  bool may_be_in_list() const { return space == Space::list || space == Space::pointer; }
  Location operator+(uint32_t words) const {
    Location moved = *this;
    moved.offset += words;
    return moved;
  }
};

struct Index {
  Register value;
  IndexKind kind;
};

/// Hands out the registers of one function, and moves words between them and other locations.
class Frame {
 public:
  explicit Frame(Assembler& assembler) : assembler_(assembler) {}

  /// Starts a function, with room for `constant_words` after its result and its parameters.
  void reset(uint32_t interface_words, uint32_t constant_words);
  Register allocate(uint32_t words);
  Register top() const { return top_; }
  /// Frees every register from `first` on.
  void release(Register first) { top_ = first; }
  uint32_t size() const { return size_; }

  Register constant(Word value);
  /// The first of a row of registers that holds the words.
  Register constant_row(std::span<const Word> words);
  std::optional<Word> constant_in(Register lane) const;
  Register first_constant() const { return first_constant_; }
  std::span<const Word> constants() const { return constants_; }

  Location element(Location array, ir::TypeRef type, Index index);
  Location list_element(Register list, ir::TypeRef type, Index index);
  Location box_contents(Register box);
  /// Stops the program if the location does not exist, as using it would.
  void check(const Location& location);

  /// The registers may be the location's own.
  Lanes read(const Location& from, uint32_t words);
  Lanes copy_of(const Lanes& row);
  void write(const Location& to, const Lanes& lanes);
  void copy(const Location& to, const Location& from, uint32_t words);
  /// Writes the two words of a pointer.
  void point(Register to, const Location& location);
  /// The first of a row of registers that holds the lanes. `kept` are read later for the same IR instruction.
  Register gather(const Lanes& lanes, std::span<const Register> kept);

 private:
  Register compute(Instruction instruction);
  Location settled(Location location);
  Instruction access(const Location& location, bool stores, Register first, uint32_t words);
  Register pointer_to(const Location& target);
  void assign(Register first, const Lanes& lanes, std::span<const Register> kept);

  Assembler& assembler_;
  std::vector<Word> constants_;
  Register first_constant_ = 0;
  Register zero_ = no_register;
  Register top_ = 0;
  uint32_t size_ = 0;
};

}  // namespace limn::back
