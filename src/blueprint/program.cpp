#include "blueprint/program.hpp"

#include <algorithm>

namespace limn {

std::optional<FunctionIndex> Program::find_export(std::string_view name) const {
  const auto found = std::ranges::find(exports, name, &Export::name);
  if (found == exports.end()) return std::nullopt;
  return found->function;
}

}  // namespace limn
