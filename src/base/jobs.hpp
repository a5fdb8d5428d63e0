#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "base/function_ref.hpp"

namespace limn {

/// A pool of worker threads. With no workers, every job runs at once on the calling thread.
class Jobs {
 public:
  /// One worker for each core.
  Jobs();
  explicit Jobs(unsigned workers);
  /// Finishes the queued jobs first.
  ~Jobs();

  /// Queues a job. Jobs start in the order given.
  void run(std::function<void()> job);

  /// Calls `body(0)` to `body(count - 1)` and waits. The caller takes part, so a job may call this too.
  void parallel_for(size_t count, FunctionRef<void(size_t)> body);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace limn
