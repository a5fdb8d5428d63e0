#include "sketch/reloader.hpp"

#include <utility>

namespace limn::sketch {

Reloader::Reloader(Resolver& resolver, Jobs& jobs, std::string entry, CodeTargets targets)
    : resolver_(resolver), jobs_(jobs), entry_(std::move(entry)), targets_(targets), sources_(compile()) {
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
  if (std::exchange(working_, true)) return;
  lock.unlock();
  jobs_.run([this] { work(); });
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
    lock.unlock();
    const bool edited = out_of_date(sources_->readings, suspects, resolver_);
    if (edited) sources_ = compile();
    const AssetSet reloaded = reload(assets, suspects);
    lock.lock();
    if (edited || !reloaded.empty()) publish(reloaded);
  }
  working_ = false;
  progress_.notify_all();
}

std::shared_ptr<const Sources> Reloader::compile() {
  NotingResolver noting(resolver_);
  Compilation compilation = compiler_.compile(noting, entry_, {.targets = targets_});
  return std::make_shared<Sources>(Sources{std::move(compilation), noting.take_readings()});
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
