#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace bmi {

/// How many threads a limit of `threads` allows: 0 is every core.
std::size_t thread_count(int threads);

/// Threads that have no task of their own, and help those that have with `share_out`. None is started until
/// there is something to share, and then they stay.
class SpareThreads {
 public:
  using Part = std::function<void(std::size_t)>;

  explicit SpareThreads(std::size_t count) : unstarted_(count) {}
  ~SpareThreads();

  /// Says that a thread has run out of tasks, so that a helper may take its place.
  void add_one() { ++unstarted_; }

  /// While this lives, the thread that made it shares its work with `spare`.
  class Use {
   public:
    explicit Use(SpareThreads& spare);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    SpareThreads* before_;
  };

  /// Runs `part(0)` … `part(count - 1)`, which must not throw, on this thread and on any spare ones that it
  /// uses. It costs about a microsecond, so it suits the inside of one gradient.
  static void share_out(std::size_t count, const Part& part);

 private:
  struct Job;

  void offer(Job& job);
  void run_one(Job& job, std::size_t index, std::unique_lock<std::mutex>& lock);
  void help();

  std::atomic<std::size_t> unstarted_;
  std::atomic<bool> has_helpers_ = false;
  std::atomic<bool> is_wanted_ = false;  ///< There are open jobs, or the helpers are dismissed.

  std::mutex mutex_;
  std::condition_variable wanted_;
  std::vector<Job*> open_;
  std::vector<std::jthread> helpers_;
};

}  // namespace bmi
