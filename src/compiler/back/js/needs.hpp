#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

#include "compiler/back/js/reach.hpp"

namespace limn::back::js {

/// What a program takes beside the JavaScript core itself.
struct Needs {
  std::set<std::string_view> parts;  ///< As `web/build.ts` names them, without their prefix.
  /// The programs of `std/` that the core runs for it, with the functions that it calls.
  std::map<std::string_view, std::set<std::string_view>> standard;
};

Needs needs_of(const Program& program, const Reach& reach);
/// Empty if the core can run the program.
std::string refusal_of(const Program& program, const Reach& reach);

}  // namespace limn::back::js
