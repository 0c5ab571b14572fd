#ifndef TRIMREG_RUNTIME_CONTEXT_H
#define TRIMREG_RUNTIME_CONTEXT_H

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <limits>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace trimreg {

struct Progress {
  std::string stage;
  double fraction = 0;  // of the whole call
};

struct ContextOptions {
  int threads = 1;
  double time_limit = std::numeric_limits<double>::infinity();  // seconds
  // Called on the calling thread, many times a second. It may throw to stop the work.
  std::function<void(const Progress&)> poll;
};

// The threads, clock and cancellation of one call. Threads start on first need and end with it,
// so a forked child never inherits a pool.
class Context {
 public:
  using Task = std::function<void(std::size_t)>;

  explicit Context(ContextOptions options);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  Context(Context&&) = delete;
  Context& operator=(Context&&) = delete;

  // Runs task(0), ..., task(count - 1), and rethrows the first exception. `task_work` is a rough
  // count of one task's multiplications: small jobs, and nested ones, stay on this thread.
  void for_each(std::size_t count, double task_work, const Task& task);

  // Throws if the work is to stop. Any thread may call it; every long loop must.
  void checkpoint();

  // Ignored inside a parallel task.
  void report(Progress progress);

  // To be asked only while work is left, as a yes means that it was cut short.
  [[nodiscard]] bool out_of_time() const;
  [[nodiscard]] bool was_cut_short() const { return cut_short_; }
  [[nodiscard]] const ContextOptions& options() const { return options_; }

 private:
  using Clock = std::chrono::steady_clock;

  void run_shared(std::size_t count, const Task& task);
  void take_tasks();
  void serve();
  void record_failure();

  ContextOptions options_;
  Progress progress_;
  std::thread::id owner_ = std::this_thread::get_id();
  Clock::time_point started_ = Clock::now();
  Clock::time_point last_poll_ = started_;

  std::vector<std::thread> workers_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable worker_left_;
  const Task* task_ = nullptr;  // null while no worker may join
  std::size_t task_count_ = 0;
  std::exception_ptr failure_;
  bool sharing_ = false;
  bool closing_ = false;
  std::atomic<std::size_t> next_task_{0};
  std::atomic<std::size_t> generation_{0};
  std::atomic<int> busy_workers_{0};
  std::atomic<bool> cancelled_{false};
  mutable std::atomic<bool> cut_short_{false};
};

}  // namespace trimreg

#endif
