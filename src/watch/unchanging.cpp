// In a browser only the program itself can change a file, so there is nothing to wait for.

#include "watch/watcher.hpp"

namespace limn::watch {

class Watcher::Loop {};

// NOLINTBEGIN(performance-unnecessary-value-param): the other implementation keeps them.
Result<std::unique_ptr<Watcher>> Watcher::create(std::string_view /*folder*/, OnChange /*on_change*/) {
  return std::unique_ptr<Watcher>(new Watcher(nullptr));
}

Watcher::Watcher(std::unique_ptr<Loop> loop) : loop_(std::move(loop)) {}
Watcher::~Watcher() = default;

void Watcher::watch(std::vector<std::string> /*paths*/) {}
// NOLINTEND(performance-unnecessary-value-param)

}  // namespace limn::watch
