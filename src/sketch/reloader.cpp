#include "sketch/reloader.hpp"

#include <utility>

namespace limn::sketch {

Reloader::Reloader(Resolver& resolver, Jobs& jobs, SourceOptions options)
    : resolver_(resolver),
      jobs_(jobs),
      compiler_(resolver, std::move(options)),
      sources_(compiler_.compile_files(nullptr)) {
  publish({});
}

Reloader::~Reloader() {
  std::unique_lock lock(mutex_);
  suspects_.clear();
  progress_.wait(lock, [&] { return !working_; });
}

void Reloader::changed(std::string_view path) {
  std::unique_lock lock(mutex_);
  suspects_.emplace(path);
  start_work(lock);
}

void Reloader::start_work(std::unique_lock<std::mutex>& lock) {
  if (suspects_.empty() || typing_ || std::exchange(working_, true)) return;
  lock.unlock();
  jobs_.run([this] { work(); });
}

bool Reloader::try_type(const Typed& typed) {
  std::unique_lock lock(mutex_);
  if (working_ || latest_) return false;
  working_ = typing_ = true;
  const SharedSources in_force = in_force_;
  lock.unlock();
  jobs_.run([this, typed, in_force] {
    SharedSources sources = compiler_.compile_typed(typed, in_force.get());
    const std::scoped_lock done(mutex_);
    latest_ = Save{std::move(sources), assets_, std::chrono::steady_clock::now()};
    working_ = false;
    progress_.notify_all();
  });
  return true;
}

void Reloader::settle(SharedSources in_force) {
  std::unique_lock lock(mutex_);
  if (in_force) in_force_ = std::move(in_force);
  typing_ = false;
  start_work(lock);
}

void Reloader::track(AssetSet assets) {
  std::unique_lock lock(mutex_);
  PathSet known_paths;
  AssetSet tracked;
  for (const SharedAsset& asset : assets_) {
    for (const auto& [path, reading] : asset->readings) known_paths.insert(path);
    if (assets.erase(asset) != 0) tracked.insert(asset);  // Ours may be newer than the caller's.
  }
  tracked.insert(assets.begin(), assets.end());
  assets_ = std::move(tracked);
  lock.unlock();

  // A file that another asset shares may have been reported while this one was loading.
  for (const SharedAsset& asset : assets) {
    for (const auto& [path, reading] : asset->readings) {
      if (known_paths.contains(path)) changed(path);
    }
  }
}

std::optional<Save> Reloader::take() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(latest_, std::nullopt);
}

bool Reloader::has_save() const {
  const std::scoped_lock lock(mutex_);
  return latest_.has_value();
}

bool Reloader::busy() const {
  const std::scoped_lock lock(mutex_);
  return working_ || latest_;
}

void Reloader::wait_until(std::chrono::steady_clock::time_point deadline) {
  std::unique_lock lock(mutex_);
  progress_.wait_until(lock, deadline, [&] { return latest_.has_value(); });
}

void Reloader::work() {
  std::unique_lock lock(mutex_);
  while (!suspects_.empty()) {
    const PathSet suspects = std::exchange(suspects_, {});
    const AssetSet assets = assets_;
    const SharedSources in_force = in_force_;
    lock.unlock();
    // What was typed since the files were last compiled is not in `sources_`, and neither are the files that it
    // imports.
    const bool typed = in_force && in_force->typed;
    const bool edited = out_of_date(sources_->readings, suspects, resolver_) ||
                        (typed && out_of_date(in_force->readings, suspects, resolver_));
    const AssetSet reloaded = reload(assets, suspects);
    if (edited || (typed && !reloaded.empty())) sources_ = compiler_.compile_files(in_force.get());
    lock.lock();
    if (edited || !reloaded.empty()) publish(reloaded);
  }
  working_ = false;
  progress_.notify_all();
}

AssetSet Reloader::reload(const AssetSet& assets, const PathSet& suspects) {
  AssetSet reloaded;
  for (const SharedAsset& asset : assets) {
    if (out_of_date(asset->readings, suspects, resolver_)) reloaded.insert(load_asset(asset->key(), resolver_, jobs_));
  }
  return reloaded;
}

void Reloader::publish(const AssetSet& reloaded) {
  for (const SharedAsset& asset : reloaded) {
    if (assets_.erase(asset) != 0) assets_.insert(asset);
  }
  latest_ = Save{sources_, assets_, std::chrono::steady_clock::now()};
  progress_.notify_all();
}

}  // namespace limn::sketch
