#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <functional>
#include <mutex>
#include <optional>
#include <thread>
#include <vector>

namespace bmi {

/// How many threads a limit of `threads` allows: 0 is every core.
std::size_t thread_count(int threads);

/// The threads that help the caller of the library, with parallel work at every depth. None is started until
/// there is something to share, and then they stay.
class SpareThreads {
 public:
  using Part = std::function<void(std::size_t)>;

  explicit SpareThreads(std::size_t count) : unstarted_(count) {}
  ~SpareThreads();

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

  /// The same for long parts, which a thread may join late, and which may share out work of their own.
  static void share_out_long(std::size_t count, const Part& part);

 private:
  struct Job;

  void offer(Job& job);
  void start_helpers();
  void run_one(Job& job, std::size_t index, std::unique_lock<std::mutex>& lock,
               std::atomic<std::size_t>* resting = nullptr);
  void help(const Job* awaited);

  /// The job that this thread is running a part of.
  static thread_local const Job* running;

  std::atomic<std::size_t> unstarted_;
  std::atomic<std::size_t> idle_ = 0;     ///< Helpers with nothing to do.
  std::atomic<std::size_t> waiting_ = 0;  ///< Threads that wait for the last parts of a long job.
  std::atomic<bool> is_wanted_ = false;   ///< There are open jobs, or the helpers are dismissed.

  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_dismissed_ = false;
  std::vector<Job*> open_;
  std::vector<std::jthread> helpers_;
};

/// While this lives, the work of the thread that made it uses at most `threads` threads in all. Within
/// another limit it starts none, and has those of that one, unless it allows only one.
class ThreadLimit {
 public:
  explicit ThreadLimit(int threads);

 private:
  std::optional<SpareThreads> spare_;
  std::optional<SpareThreads::Use> use_;
};

}  // namespace bmi
