#include "sketch/library.hpp"

#include <algorithm>

#include "base/fail.hpp"

namespace limn::sketch {

void Library::inherit(const Library* running, const AssetSet& latest) {
  for (const SharedAsset& asset : latest) slots_.try_emplace(asset);
  if (!running) return;
  for (const auto& [asset, old] : running->slots_) {
    Slot& slot = slots_[asset];
    if (!superseded(*asset, latest)) slot.upload = old.upload;
    slot.wanted = old.last_frame != 0;
  }
}

void Library::hold(const AssetSet& assets) {
  for (const SharedAsset& asset : assets) slots_[asset].held = true;
}

void Library::drop_unwanted() {
  std::erase_if(slots_, [](const Slots::value_type& entry) { return !entry.second.held && !entry.second.wanted; });
}

void Library::end_frame() {
  if (std::exchange(grew_, false)) drop_oldest_idle();
  ++frame_;
}

void Library::drop_oldest_idle() {
  std::vector<Slots::iterator> idle;
  for (auto entry = slots_.begin(); entry != slots_.end(); ++entry) {
    if (!entry->second.held && entry->second.last_frame != frame_) idle.push_back(entry);
  }
  std::ranges::sort(idle, std::greater(), [](Slots::iterator entry) { return entry->second.last_frame; });
  size_t bytes = 0;
  for (size_t i = 0; i < idle.size(); ++i) {
    bytes += idle[i]->first->bytes();
    if (i < max_idle_assets && bytes <= max_idle_bytes) continue;
    files_changed_ |= !idle[i]->first->readings.empty();
    slots_.erase(idle[i]);
  }
}

AssetSet Library::files() const {
  AssetSet assets;
  for (const auto& [asset, slot] : slots_) {
    if (!asset->readings.empty()) assets.insert(assets.end(), asset);
  }
  return assets;
}

/// A load that failed is kept like any other, so that its files are watched.
Result<const Library::Slots::value_type*> Library::use(AssetKey key) {
  auto entry = slots_.find(key);
  if (entry == slots_.end()) {
    entry = slots_.try_emplace(load_asset(key, context_.resolver, context_.jobs)).first;
    grew_ = true;
    files_changed_ |= !entry->first->readings.empty();
  }
  auto& [asset, slot] = *entry;
  if (loads_) {
    loads_->insert(asset);
    slot.held = true;
  } else {
    slot.last_frame = frame_;
  }
  if (!asset->content) return Failure(asset->content.error());
  if (!slot.upload) {
    LIMN_LET(slot.upload, Upload::create(context_.executor, asset));
    for (const Diagnostic& warning : asset->warnings) context_.report(warning);
  }
  return &*entry;
}

Result<bool> Library::finds(std::string_view path) {
  LIMN_LET(const auto* entry, use({AssetKind::presence, path}));
  return entry->first->content->found;
}

Result<Ref> Library::texture(AssetKey key) {
  LIMN_LET(const auto* entry, use(key));
  return entry->second.upload->fresh_texture(entry->second.upload->asset().content->pictures.front());
}

Result<Ref> Library::mesh(AssetKey key) {
  LIMN_LET(const auto* entry, use(key));
  return entry->second.upload->mesh(0);
}

Result<Ref> Library::media(MediaKind kind, std::string_view path, int32_t device) {
  const bool builds_state = loads_ != nullptr;
  if (kind == MediaKind::camera || kind == MediaKind::microphone) {
    if (device < 0) return fail("bad-argument", "cameras count from 0, and this index is {}", device);
    return context_.feeds.open({kind, "the device", nullptr, device}, builds_state);
  }
  LIMN_LET(const auto* entry, use({kind == MediaKind::video ? AssetKind::video : AssetKind::sound, path}));
  return context_.feeds.open(entry->first->media, builds_state);
}

Result<Ref> Library::model(std::string_view path) {
  LIMN_LET(const auto* entry, use({AssetKind::model, path}));
  return context_.scenes.stock.open_model(entry->second.upload);
}

}  // namespace limn::sketch
