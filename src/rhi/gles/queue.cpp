#include "rhi/gles/queue.hpp"

namespace limn::rhi::gles {

Commands* Queue::begin() {
  commands_.reset();
  return &commands_;
}

Result<> Queue::submit(Serial serial) {
  LIMN_TRY(context_.enter());
  LIMN_TRY(health_);
  commands_.play();
  Result<> played = context_.check("submit");
  transfers_.end_submission(played ? std::optional(serial) : std::nullopt);
  if (!played) return played;
  fences_.push_back({serial, context_.gl.FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0)});
  context_.gl.Flush();
  return {};
}

Result<Serial> Queue::advance(Serial needed) {
  LIMN_TRY(health_);
  if (fences_.empty() && !context_.native->lost()) return completed_;
  LIMN_TRY(context_.enter());
  constexpr GLuint64 second = 1'000'000'000;
  while (!fences_.empty()) {
    const auto [serial, sync] = fences_.front();
    const GLenum status = context_.gl.ClientWaitSync(sync, 0, serial <= needed ? second : 0);
    if (status == GL_TIMEOUT_EXPIRED && serial <= needed) continue;
    if (status == GL_TIMEOUT_EXPIRED) break;
    health_ = status == GL_WAIT_FAILED ? fail_system("device-lost", "cannot wait: the device was lost")
                                       : transfers_.deliver(serial);
    LIMN_TRY(health_);
    context_.gl.DeleteSync(sync);
    fences_.erase(fences_.begin());
    completed_ = serial;
  }
  return completed_;
}

}  // namespace limn::rhi::gles
