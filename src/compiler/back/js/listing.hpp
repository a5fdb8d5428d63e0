#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/back/text_names.hpp"

namespace limn::back::js {

/// A line of a listing, as another line's operand.
using Term = uint32_t;
/// What a line may read or write: the term of a variable, or one of these.
using Cell = uint32_t;
namespace cell {
inline constexpr Cell none = ~0U;
inline constexpr Cell arrays = ~1U;
inline constexpr Cell transit = ~2U;  ///< Where results and a site's arguments pass.
inline constexpr Cell shared = ~3U;   ///< Only written: those two, and the module's variables.
}  // namespace cell

enum class Role : uint8_t {
  word,       ///< A literal, or a name from outside the function. Its pattern is plain text.
  declared,   ///< A parameter, or a loop's counter.
  variable,   ///< Its pattern is its first value.
  value,      ///< It has no effect, so it may be dropped or be written where it is used.
  constant,   ///< It may be dropped, but stays in its place.
  call,       ///< It stays in its place, and may have a value.
  statement,  ///< Its pattern is all of it.
  loop,       ///< These four open, open, divide and close a block.
  open,
  divide,
  close,
};

struct Line {
  Role role;
  /// `$1` stands for an operand, in brackets if it has operators of its own, and `#1` for one that needs none.
  std::string pattern;
  std::vector<Term> operands;
  Cell reads = cell::none;
  Cell writes = cell::none;
  std::string name;    ///< A value with one is not written where it is used.
  bool joins = false;  ///< It may share a row with the line before.
};

/// The body of one JavaScript function, with a line for each operation on each lane. Printing drops the lines that
/// nothing needs, and nests the rest into expressions wherever that moves no read past a write.
class Listing {
 public:
  Term add(Line line);
  Term word(const std::string& text);
  /// Does nothing to a word, or to what has a name already.
  void name(Term term, std::string name);
  const Line& operator[](Term term) const { return lines_[term]; }

  /// From the parameters to the closing brace. `names` has those that the locals must not hide.
  std::string print(const std::vector<Term>& parameters, Namer names) const;

 private:
  std::vector<Line> lines_;
  std::map<std::string, Term> words_;
};

}  // namespace limn::back::js
