#include "graph/profile.hpp"

#include <array>

namespace limn::graph {

std::vector<std::string_view> FrameProfile::path(uint32_t scope) const {
  std::vector<std::string_view> names(scope == none ? 0 : scopes[scope].depth + 1);
  for (; scope != none; scope = scopes[scope].parent) names[scopes[scope].depth] = scopes[scope].name;
  return names;
}

std::string_view name_of(PassTag tag) {
  static constexpr std::array<std::string_view, 5> names{"authored", "generated", "clear", "transfer", "overlay"};
  return names[static_cast<size_t>(tag)];
}

}  // namespace limn::graph
