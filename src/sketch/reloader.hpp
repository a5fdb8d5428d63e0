#pragma once

#include <chrono>
#include <condition_variable>
#include <optional>

#include "compiler/compiler.hpp"
#include "sketch/asset.hpp"

namespace limn::sketch {

struct Sources {
  Compilation compilation;
  Readings readings;
};

/// All of a program's files as they were at one time, compiled and decoded.
struct Save {
  std::shared_ptr<const Sources> sources;
  AssetSet assets;
  std::chrono::steady_clock::time_point time;
};

/// Turns changed files into saves, on the jobs and one at a time, so a burst costs no more than it must.
/// Any thread may call it.
class Reloader {
 public:
  /// Compiles the first save on this thread.
  Reloader(Resolver& resolver, Jobs& jobs, std::string entry, CodeTargets targets);
  /// Waits for the work under way.
  ~Reloader();

  void changed(std::string_view path);
  /// Says which assets to keep up to date from now on.
  void track(AssetSet assets);

  /// The latest save, once. A change that left every byte as it was makes none.
  std::optional<Save> take();
  bool has_save() const;
  /// Whether a save may be on its way to `take`.
  bool busy() const;
  /// Returns early if there is a save to take.
  void wait_until(std::chrono::steady_clock::time_point deadline);

 private:
  void work();
  std::shared_ptr<const Sources> compile();
  AssetSet reload(const AssetSet& assets, const PathSet& suspects);
  void publish(const AssetSet& reloaded);

  Resolver& resolver_;
  Jobs& jobs_;
  // Only the job under way uses these.
  std::string entry_;
  CodeTargets targets_;
  Compiler compiler_;
  std::shared_ptr<const Sources> sources_;

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  PathSet suspects_;
  AssetSet assets_;
  std::optional<Save> latest_;
  bool working_ = false;
};

}  // namespace limn::sketch
