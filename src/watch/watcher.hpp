#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "limn/result.hpp"

namespace limn::watch {

/// Tells when what a path leads to may have changed: the file is written, replaced, removed or made, or the same
/// happens to a folder or a symbolic link on the way to it. It waits on a thread of its own, and costs nothing between
/// changes. It reports at once, so one save may come as several changes, the first with the file still incomplete.
class Watcher {
 public:
  /// Runs on the watcher's thread, so it can start work or wake a sleeping loop. The path is as `watch` was given it.
  using OnChange = std::function<void(std::string_view path)>;

  /// Relative paths start at `folder`. `on_change` is not called once the watcher has been destroyed.
  static Result<std::unique_ptr<Watcher>> create(std::string_view folder, OnChange on_change);
  ~Watcher();

  /// Replaces the watched paths, which need not exist. It does not wait. Each new path is reported once as soon as it
  /// is watched, because it may have changed since the caller read it.
  void watch(std::vector<std::string> paths);

 private:
  class Loop;
  explicit Watcher(std::unique_ptr<Loop> loop);

  std::unique_ptr<Loop> loop_;
};

}  // namespace limn::watch
