#include "base/jobs.hpp"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "base/parts.hpp"

namespace limn {
namespace {

/// It lives on the stack of whoever called `parallel_for`.
struct Loop {
  size_t count;
  FunctionRef<void(size_t)> body;
  size_t vacancies;  ///< How many more workers may join.
  size_t helpers = 0;
  std::atomic<size_t> next = 0;

  void take_part() {
    for (size_t index = next++; index < count; index = next++) body(index);
  }
};

}  // namespace

struct Jobs::State {
  std::mutex mutex;
  std::condition_variable wake;
  std::condition_variable helped;
  std::deque<std::function<void()>> queue;
  std::vector<Loop*> loops;  ///< Those with vacancies. They go before the queue, since someone waits for them.
  bool closing = false;
  std::vector<std::thread> workers;

  /// Until the pool is closing and the queue is empty.
  void work() {
    std::unique_lock lock(mutex);
    for (;;) {
      wake.wait(lock, [&] { return closing || !queue.empty() || !loops.empty(); });
      if (loops.empty() && queue.empty()) return;
      loops.empty() ? run_job(lock) : help(lock);
    }
  }

  void run_job(std::unique_lock<std::mutex>& lock) {
    std::function<void()> job = std::move(queue.front());
    queue.pop_front();
    lock.unlock();
    std::exchange(job, nullptr)();
    lock.lock();
  }

  void help(std::unique_lock<std::mutex>& lock) {
    Loop& loop = *loops.back();
    if (--loop.vacancies == 0) loops.pop_back();
    ++loop.helpers;
    lock.unlock();
    loop.take_part();
    lock.lock();
    if (--loop.helpers == 0) helped.notify_all();
  }
};

Jobs::Jobs() : Jobs(std::thread::hardware_concurrency()) {}

Jobs::Jobs(unsigned workers) : state_(std::make_unique<State>()) {
  for (unsigned i = 0; i < workers && !in_browser; ++i) state_->workers.emplace_back(&State::work, state_.get());
}

Jobs::~Jobs() {
  {
    const std::scoped_lock lock(state_->mutex);
    state_->closing = true;
  }
  state_->wake.notify_all();
  for (std::thread& worker : state_->workers) worker.join();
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
  Loop loop{count, body, std::max<size_t>(std::min(count, state_->workers.size()), 1) - 1};
  if (loop.vacancies == 0) return loop.take_part();
  std::unique_lock lock(state_->mutex);
  state_->loops.push_back(&loop);
  lock.unlock();
  state_->wake.notify_all();
  loop.take_part();
  lock.lock();
  std::erase(state_->loops, &loop);
  state_->helped.wait(lock, [&] { return loop.helpers == 0; });
}

}  // namespace limn
