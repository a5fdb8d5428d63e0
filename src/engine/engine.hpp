#pragma once

#include <optional>
#include <vector>

#include "base/function_ref.hpp"
#include "engine/bindings.hpp"
#include "engine/pipelines.hpp"
#include "engine/readbacks.hpp"
#include "engine/resources.hpp"
#include "engine/transients.hpp"
#include "rhi/device.hpp"

namespace limn::engine {

/// State that may advance only when work has reached the GPU. Exactly one of the two is called.
class TransactionHook {
 public:
  virtual void committed(rhi::Serial serial) = 0;
  virtual void rolled_back() = 0;

 protected:
  ~TransactionHook() = default;
};

enum class Phase : uint8_t { declare, compile, prepare, execute, submit };

/// What lasts from frame to frame on one device. A transaction is always open: `submit` or `roll_back` ends it and
/// opens the next. The device outlives the engine, and the engine all that is built on it.
class Engine {
 public:
  explicit Engine(rhi::Device& device) : device_(device) {}

  rhi::Device& device() const { return device_; }
  Resources& resources() { return resources_; }
  Transients& transients() { return transients_; }
  Bindings& bindings() { return bindings_; }
  Pipelines& pipelines() { return pipelines_; }
  Readbacks& readbacks() { return readbacks_; }

  /// Recovers if the device was lost, and waits until it has room for another frame. Recovery keeps every id, and
  /// every `Build`. Handles of the device that were kept from before are stale, and resources are as after
  /// `release_memory`.
  Result<> begin_frame();
  /// Between frames. Each resource is rebuilt from its recipe when next used, and history is invalid.
  void release_memory();
  /// Advances whenever the contents of resources are lost.
  uint64_t generation() const { return generation_; }

  /// For this transaction only. Hooks are called in the order given, after the engine's own state has settled.
  void add_hook(TransactionHook& hook) { hooks_.push_back(&hook); }

  /// Encodes the queued uploads and then `commands`, and submits them. Any error rolls the transaction back.
  Result<rhi::Serial> submit(FunctionRef<Result<>(rhi::Encoder&)> commands);
  void roll_back();

  /// For tests. The fault strikes once, in the next frame that reaches the phase.
  void inject(Phase phase, rhi::InjectedFault fault) { injected_ = {phase, fault}; }
  /// Fails if a test has asked for that.
  Result<> reach(Phase phase);

 private:
  Result<> recover();
  Result<rhi::Serial> encode_and_submit(FunctionRef<Result<>(rhi::Encoder&)> commands);
  void end_transaction(FunctionRef<void(TransactionHook&)> notify);

  rhi::Device& device_;
  Resources resources_{device_};
  Transients transients_{device_};
  Bindings bindings_{device_};
  Pipelines pipelines_{device_, bindings_};
  Readbacks readbacks_{device_, transients_};
  std::vector<TransactionHook*> hooks_;
  uint32_t arena_generation_ = 0;
  rhi::Serial last_sweep_ = 0;
  uint64_t generation_ = 0;
  bool recovering_ = false;  ///< A recovery has failed, and must start over.
  std::optional<std::pair<Phase, rhi::InjectedFault>> injected_;
};

}  // namespace limn::engine
