#pragma once

#include <atomic>
#include <memory>
#include <optional>

#include "base/fail.hpp"
#include "rhi/backend.hpp"

namespace limn::rhi {

/// Stands between the validator and the backend of the moment. It notices a loss, and lets no call through after one.
/// Serials run on from one backend to the next.
class Driver {
 public:
  explicit Driver(std::unique_ptr<Backend> backend) { replace(std::move(backend)); }

  /// Gives the result of `call(backend)`. Any thread may do this, while the backend is not being replaced.
  template <class Call>
  std::invoke_result_t<const Call&, Backend&> ask(const Call& call) {
    if (lost_) return loss();
    auto result = call(*backend_);
    if (!result && result.error().id == "device-lost") lost_ = true;
    return result;
  }
  /// As `ask`, for the device's thread and for a call that an injected fault may strike.
  template <class Call>
  std::invoke_result_t<const Call&, Backend&> order(const Call& call) {
    LIMN_TRY(suffer());
    return ask(call);
  }

  bool builds_pipelines() const { return builds_pipelines_; }
  bool read(TimerObject& timer) { return !lost_ && backend_->read(timer); }
  Result<> submit(Serial serial, std::span<TextureObject* const> surfaces);
  void abandon() { backend_->abandon(); }
  Result<Serial> completed();
  Result<> wait(Serial serial);

  bool lost() const { return lost_; }
  void inject(InjectedFault fault, uint32_t after) { injected_ = {fault, after}; }
  /// Returns once the GPU has finished with all that was submitted, or has given up on it.
  void drain();
  /// The old backend's objects must be gone. With null the device is lost.
  void replace(std::unique_ptr<Backend> backend);

 private:
  struct Injected {
    InjectedFault fault;
    uint32_t after;
  };

  static Failure loss();
  Result<> suffer();

  std::unique_ptr<Backend> backend_;
  bool builds_pipelines_ = false;
  std::atomic<bool> lost_ = false;
  Serial before_ = 0;  ///< The last submission to an earlier backend. Each backend counts from 1.
  Serial submitted_ = 0;
  std::optional<Injected> injected_;
};

}  // namespace limn::rhi
