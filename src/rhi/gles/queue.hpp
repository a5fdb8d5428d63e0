#pragma once

#include <vector>

#include "rhi/gles/commands.hpp"

namespace limn::rhi::gles {

/// Plays recordings, and follows each with a fence.
class Queue {
 public:
  Queue(const Context& context, Framebuffers& framebuffers)
      : context_(context), transfers_(context.gl, framebuffers), commands_(context.gl, framebuffers, transfers_) {
    fences_.reserve(16);
  }

  Commands* begin();
  Result<> submit(Serial serial);
  /// How far the GPU has come, after waiting for it to reach `needed`.
  Result<Serial> advance(Serial needed);

 private:
  struct Fence {
    Serial serial;
    GLsync sync;
  };

  const Context& context_;
  Transfers transfers_;
  GlCommands commands_;
  std::vector<Fence> fences_;
  Serial completed_ = 0;
  Result<> health_;  ///< Once the device is lost, it stays so.
};

}  // namespace limn::rhi::gles
