#include "rhi/driver.hpp"

namespace limn::rhi {

Failure Driver::loss() { return fail_system("device-lost", "the device was lost"); }

Result<> Driver::suffer() {
  if (!injected_ || injected_->after-- > 0) return {};
  if (std::exchange(injected_, std::nullopt)->fault == InjectedFault::failure) {
    return fail_system("out-of-memory", "a test made the driver fail");
  }
  lost_ = true;
  return loss();
}

Result<> Driver::submit(Serial serial, std::span<TextureObject* const> surfaces) {
  bool reached = false;
  Result<> result = order([&](Backend& backend) {
    reached = true;
    return backend.submit(serial - before_, surfaces);
  });
  if (!reached) abandon();
  if (result) submitted_ = serial;
  return result;
}

Result<Serial> Driver::completed() {
  LIMN_LET(const Serial own, ask([](Backend& backend) { return backend.completed(); }));
  return before_ + own;
}

Result<> Driver::wait(Serial serial) {
  return ask([&](Backend& backend) { return backend.wait(serial - before_); });
}

void Driver::drain() {
  // If this fails the backend itself is lost, and so uses nothing any more.
  if (backend_) std::ignore = backend_->wait(submitted_ - before_);
}

void Driver::replace(std::unique_ptr<Backend> backend) {
  backend_ = std::move(backend);
  builds_pipelines_ = backend_ && backend_->driver_builds();
  lost_ = !backend_;
  before_ = submitted_;
}

}  // namespace limn::rhi
