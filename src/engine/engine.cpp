#include "engine/engine.hpp"

#include "base/fail.hpp"

namespace limn::engine {

Result<> Engine::begin_frame() {
  if (device_.lost() || recovering_) LIMN_TRY(recover());
  return device_.begin_frame();
}

Result<> Engine::recover() {
  recovering_ = true;
  readbacks_.lose_all();
  release_memory();
  bindings_.clear();
  LIMN_TRY(device_.reopen());
  LIMN_TRY(pipelines_.rebuild_all());
  recovering_ = false;
  return {};
}

void Engine::release_memory() {
  resources_.release_memory();
  roll_back();
  transients_.clear();
  bindings_.sweep();
  ++generation_;
  std::ignore = device_.wait(device_.submitted());  // The next frame reports a loss.
}

Result<> Engine::reach(Phase phase) {
  if (!injected_ || injected_->first != phase) return {};
  const rhi::InjectedFault fault = std::exchange(injected_, std::nullopt)->second;
  if (fault == rhi::InjectedFault::failure && phase != Phase::submit) {
    return fail_system("out-of-memory", "a test made the frame fail");
  }
  device_.inject(fault);
  return {};
}

Result<rhi::Serial> Engine::submit(FunctionRef<Result<>(rhi::Encoder&)> commands) {
  Result<rhi::Serial> serial = encode_and_submit(commands);
  if (!serial) {
    roll_back();
    return serial;
  }
  resources_.commit();
  readbacks_.commit(*serial);
  end_transaction([&](TransactionHook& hook) { hook.committed(*serial); });
  return serial;
}

Result<rhi::Serial> Engine::encode_and_submit(FunctionRef<Result<>(rhi::Encoder&)> commands) {
  LIMN_TRY(pipelines_.wait_for_needed());
  LIMN_LET(rhi::Encoder* const encoder, device_.begin_commands());
  resources_.encode_uploads(*encoder);
  LIMN_TRY(commands(*encoder));
  LIMN_TRY(reach(Phase::submit));
  return device_.submit();
}

void Engine::roll_back() {
  device_.abandon();
  resources_.roll_back();
  readbacks_.roll_back();
  end_transaction([](TransactionHook& hook) { hook.rolled_back(); });
}

void Engine::end_transaction(FunctionRef<void(TransactionHook&)> notify) {
  // A hook may add hooks, which belong to the next transaction.
  const size_t count = hooks_.size();
  for (size_t i = 0; i < count; ++i) notify(*hooks_[i]);
  hooks_.erase(hooks_.begin(), hooks_.begin() + static_cast<ptrdiff_t>(count));

  pipelines_.free_released();
  bool freed = resources_.free_retired();
  freed |= transients_.trim();
  freed |= std::exchange(arena_generation_, device_.uniforms().generation()) != device_.uniforms().generation();
  if (freed || device_.submitted() - last_sweep_ >= Bindings::idle_limit) {
    bindings_.sweep();
    last_sweep_ = device_.submitted();
  }
}

}  // namespace limn::engine
