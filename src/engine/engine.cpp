#include "engine/engine.hpp"

#include "base/fail.hpp"

namespace limn::engine {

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
