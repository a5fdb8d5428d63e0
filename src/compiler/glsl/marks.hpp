#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/glsl/tokens.hpp"

/// SPIR-V forgets where a variable was declared and which way a parameter goes, and both decide what starts at zero.
/// So the source gets variables that say so, which the lifter reads and drops.
namespace limn::glsl {

/// `float x;` becomes `float x, limn_unset_1 = x;`
inline constexpr std::string_view unset_mark = "limn_unset_";
/// A function starts with `int limn_parameters_iob = 0;`, which has a letter for each: in, out or both.
inline constexpr std::string_view parameters_mark = "limn_parameters_";

struct Marked {
  struct Name {
    std::string text;
    Origin origin;
  };

  std::string text;           ///< It has a `main`, if only an empty one.
  std::vector<Origin> lines;  ///< From line 0, which is the unit as a whole.
  std::vector<Name> globals;  ///< In the order of their declarations.
  std::vector<Table> tables;
  bool has_main = false;
};

/// Refuses code that nests so deeply that glslang could run out of stack.
Result<Marked> mark(const Tokens& tokens);

}  // namespace limn::glsl
