#pragma once

#include <chrono>
#include <condition_variable>
#include <optional>

#include "sketch/asset.hpp"
#include "sketch/sources.hpp"

namespace limn::sketch {

/// All of a program's files as they were at one time, compiled and decoded.
struct Save {
  SharedSources sources;
  AssetSet assets;
  std::chrono::steady_clock::time_point time;
};

/// Turns changed files into saves, on the jobs and one at a time, so a burst costs no more than it must.
/// Any thread may call it.
class Reloader {
 public:
  /// Compiles the first save on this thread.
  Reloader(Resolver& resolver, Jobs& jobs, SourceOptions options);
  /// Waits for the work under way.
  ~Reloader();

  void changed(std::string_view path);
  /// Says which assets to keep up to date from now on.
  void track(AssetSet assets);

  /// Makes a save of typed code, unless another save is on its way. Changes then wait until `settle`, so that neither
  /// kind of save is compiled without what the other adds.
  bool try_type(const Typed& typed);
  /// Says that a save has been dealt with. If it put other sources in force, later saves build on those.
  void settle(SharedSources in_force);

  /// The latest save, once. A change that left every byte as it was makes none.
  std::optional<Save> take();
  bool has_save() const;
  /// Whether a save may be on its way to `take`.
  bool busy() const;
  /// Returns early if there is a save to take.
  void wait_until(std::chrono::steady_clock::time_point deadline);

 private:
  void start_work(std::unique_lock<std::mutex>& lock);
  void work();
  AssetSet reload(const AssetSet& assets, const PathSet& suspects);
  void publish(const AssetSet& reloaded);

  Resolver& resolver_;
  Jobs& jobs_;
  // Only the job under way uses these.
  SourceCompiler compiler_;
  SharedSources sources_;  ///< The files as they last were.

  mutable std::mutex mutex_;
  std::condition_variable progress_;
  PathSet suspects_;
  AssetSet assets_;
  SharedSources in_force_;
  std::optional<Save> latest_;
  bool working_ = false;
  bool typing_ = false;
};

}  // namespace limn::sketch
