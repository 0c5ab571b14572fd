#include "runtime/context.h"

#include <algorithm>
#include <utility>

namespace trimreg {
namespace {

constexpr std::chrono::milliseconds kPollInterval{25};
// Below these amounts of work, starting a thread or handing it a job costs more than it saves.
constexpr double kWorkToStartThreads = 3e6;
constexpr double kWorkToShare = 2e5;

// Unwinds a task after another has failed; the first failure is the one reported.
struct Cancelled : std::exception {};

// Jobs follow each other within microseconds, which is far less than waking a thread takes.
template <class Condition>
void wait_briefly_for(Condition condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::microseconds(200);
  while (!condition() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::yield();
  }
}

}  // namespace

Context::Context(ContextOptions options) : options_(std::move(options)) {}

Context::~Context() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
    ++generation_;
  }
  job_posted_.notify_all();
  for (std::thread& worker : workers_) {
    worker.join();
  }
}

void Context::for_each(std::size_t count, double task_work, const Task& task) {
  const double work = task_work * static_cast<double>(count);
  if (!sharing_ && options_.threads > 1 && count > 1 &&
      work >= (workers_.empty() ? kWorkToStartThreads : kWorkToShare)) {
    run_shared(count, task);
    return;
  }
  for (std::size_t i = 0; i < count; ++i) {
    checkpoint();
    task(i);
  }
}

void Context::checkpoint() {
  if (cancelled_) {
    throw Cancelled();
  }
  if (std::this_thread::get_id() != owner_ || !options_.poll) {
    return;
  }
  const Clock::time_point now = Clock::now();
  if (now - last_poll_ >= kPollInterval) {
    last_poll_ = now;
    options_.poll(progress_);
  }
}

void Context::report(Progress progress) {
  if (!sharing_) {
    progress_ = std::move(progress);
  }
}

bool Context::out_of_time() const {
  if (std::chrono::duration<double>(Clock::now() - started_).count() > options_.time_limit) {
    cut_short_ = true;
  }
  return cut_short_;
}

void Context::run_shared(std::size_t count, const Task& task) {
  while (workers_.size() + 1 < std::min(count, static_cast<std::size_t>(options_.threads))) {
    workers_.emplace_back([this] { serve(); });
  }
  std::unique_lock<std::mutex> lock(mutex_);
  sharing_ = true;
  task_ = &task;
  task_count_ = count;
  next_task_ = 0;
  ++generation_;
  lock.unlock();
  job_posted_.notify_all();

  take_tasks();

  const auto all_left = [this] { return busy_workers_ == 0; };
  wait_briefly_for(all_left);
  lock.lock();
  while (!worker_left_.wait_for(lock, kPollInterval, all_left)) {
    lock.unlock();
    try {
      checkpoint();
    } catch (...) {
      record_failure();
    }
    lock.lock();
  }
  task_ = nullptr;
  sharing_ = false;
  if (failure_) {
    cancelled_ = false;
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void Context::take_tasks() {
  try {
    for (std::size_t i = next_task_++; i < task_count_; i = next_task_++) {
      checkpoint();
      (*task_)(i);
    }
  } catch (...) {
    record_failure();
  }
}

void Context::serve() {
  std::size_t seen = 0;
  const auto posted = [&] { return generation_ != seen; };
  for (;;) {
    wait_briefly_for(posted);
    std::unique_lock<std::mutex> lock(mutex_);
    job_posted_.wait(lock, posted);
    if (closing_) {
      return;
    }
    seen = generation_;
    if (task_ != nullptr) {
      ++busy_workers_;
      lock.unlock();
      take_tasks();
      lock.lock();
      --busy_workers_;
      lock.unlock();
      worker_left_.notify_one();
    }
  }
}

void Context::record_failure() {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (!failure_) {
    failure_ = std::current_exception();
  }
  cancelled_ = true;
}

}  // namespace trimreg
