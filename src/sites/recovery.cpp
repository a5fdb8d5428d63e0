// What an executor does once its device has been lost.

#include "sites/executor.hpp"
#include "sites/reports.hpp"
#include "sites/snapshots.hpp"

namespace limn::sites {
namespace {

Result<> restore(Texture& texture, Store& store, Recorder& recorder, engine::Resources& resources) {
  if (!texture.id) return {};
  if (texture.staged.clear || texture.has_mips() || !texture.mirror.is_known()) {
    recorder.clear(texture, texture.staged.clear.value_or(texture.blank));
    return {};
  }
  store.touch(texture).staged = {};
  std::vector<std::byte> texels(texture.shape.content_bytes());
  texture.mirror.copy_to(texels);
  return resources.upload(texture.id, texels);
}

void restore(Buffer& buffer, Buffers& buffers) {
  if (!buffer.id) return;
  if (buffers.on_vm()) return buffer.memory.end_transaction(false);  // The device is owed all of it again.

  const bool known = buffer.header.mirror.is_known() && buffer.items.mirror.is_known();
  buffers.touch(buffer);
  for (BufferPart* part : buffer.parts()) {
    BufferMirror& mirror = part->mirror;
    const std::vector<Word> words(mirror.data(), mirror.data() + (known && mirror.data() ? mirror.size() : 0));
    if (part == &buffer.items) mirror.clear();
    if (!words.empty()) std::ranges::copy(words, mirror.write({0, words.size()}));
  }
  if (!known) buffers.clear(buffer);
}

}  // namespace

Result<> Executor::recover() {
  drop();
  for (Texture& texture : store_->textures()) snapshots_->forget(&texture);
  for (Buffer& buffer : store_->buffers().all()) {
    for (BufferPart* part : buffer.parts()) snapshots_->forget(part);
  }
  reports_->forget();

  LIMN_TRY(engine_.begin_frame());
  for (Texture& texture : store_->textures()) LIMN_TRY(restore(texture, *store_, *recorder_, engine_.resources()));
  for (Buffer& buffer : store_->buffers().all()) restore(buffer, store_->buffers());
  return submit_transaction();
}

}  // namespace limn::sites
