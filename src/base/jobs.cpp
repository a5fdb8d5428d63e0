#include "base/jobs.hpp"

#include <atomic>
#include <condition_variable>
#include <deque>
#include <latch>
#include <mutex>
#include <thread>
#include <vector>

namespace limn {

struct Jobs::State {
  std::mutex mutex;
  std::condition_variable wake;
  std::deque<std::function<void()>> queue;
  bool closing = false;
  std::vector<std::jthread> workers;  // Last, so that they are joined before the rest is destroyed.

  /// The next job, or none once the pool is closing and the queue is empty.
  std::function<void()> take() {
    std::unique_lock lock(mutex);
    wake.wait(lock, [&] { return closing || !queue.empty(); });
    if (queue.empty()) return {};
    std::function<void()> job = std::move(queue.front());
    queue.pop_front();
    return job;
  }
};

Jobs::Jobs() : Jobs(std::thread::hardware_concurrency()) {}

Jobs::Jobs(unsigned workers) : state_(std::make_unique<State>()) {
  for (unsigned i = 0; i < workers; ++i) {
    state_->workers.emplace_back([state = state_.get()] {
      while (const std::function<void()> job = state->take()) job();
    });
  }
}

Jobs::~Jobs() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->closing = true;
  }
  state_->wake.notify_all();
  for (std::jthread& worker : state_->workers) worker.join();
}

void Jobs::run(std::function<void()> job) {
  if (state_->workers.empty()) return job();
  {
    const std::scoped_lock lock(state_->mutex);
    state_->queue.push_back(std::move(job));
  }
  state_->wake.notify_one();
}

void Jobs::parallel_for(size_t count, FunctionRef<void(size_t)> body) {
  // Shared, because a worker may come to its share only after the loop has ended.
  struct Loop {
    explicit Loop(size_t count) : done(static_cast<std::ptrdiff_t>(count)) {}
    std::atomic<size_t> next = 0;
    std::latch done;
  };
  const auto loop = std::make_shared<Loop>(count);
  const auto share = [loop, count, body] {
    for (size_t index = loop->next++; index < count; index = loop->next++) {
      body(index);
      loop->done.count_down();
    }
  };
  for (size_t i = 1; i < std::min(count, state_->workers.size()); ++i) run(share);
  share();
  loop->done.wait();
}

}  // namespace limn
