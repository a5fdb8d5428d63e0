#pragma once

#include <set>
#include <string>
#include <string_view>

#include "compiler/glsl/tokens.hpp"

/// Rewrites what browsers and drivers take and glslang does not. The code keeps its meaning and its lines.
namespace limn::glsl {

/// glslang finds too few arguments in `F()` if the macro `F` has one parameter. So it gets a macro that is empty.
class EmptyArguments {
 public:
  static constexpr std::string_view filler = "limn_nothing";

  /// Takes what follows each `#define`.
  void note(std::string_view definition);
  std::string filled(std::string_view line) const;

 private:
  std::set<std::string, std::less<>> with_one_;
  std::set<std::string, std::less<>> with_none_;
};

/// Goes before a name that glslang takes for a keyword.
inline constexpr std::string_view reserved_mark = "limn_reserved_";

void adapt(Tokens& tokens);

/// glslang looks for bodies only from `main` on, and can crash on another call that has none. Without its prototype,
/// such a call is an error at its own line.
void drop_bare_prototypes(Tokens& tokens);

}  // namespace limn::glsl
