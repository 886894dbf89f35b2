#include "base/spare_threads.hpp"

#include <algorithm>
#include <exception>
#include <utility>

namespace bmi {
namespace {

/// Set only within the scope of a `Use`, so no state passes from one call of the library to another.
thread_local SpareThreads* in_use = nullptr;

/// The next gradient usually comes sooner than a sleeping thread could be woken, so a helper looks this
/// often.
constexpr int looks_before_sleep = 200;

}  // namespace

std::size_t thread_count(int threads) {
  static const unsigned cores = std::max(std::thread::hardware_concurrency(), 1U);  // Asking reads a file.
  return threads > 0 ? threads : cores;
}

/// Its owner takes parts from the front and helpers from the back, so each tends to get the same ones again.
struct SpareThreads::Job {
  Job(std::size_t count, const Part& own_part, bool has_long_parts)
      : part(own_part), is_long(has_long_parts), back(count), unfinished(count) {}

  bool is_within(const Job& other) const { return parent && (parent == &other || parent->is_within(other)); }

  const Part& part;
  const Job* parent = running;
  bool is_long;
  std::size_t front = 0;
  std::size_t back;
  std::atomic<std::size_t> unfinished;
};

thread_local const SpareThreads::Job* SpareThreads::running = nullptr;

SpareThreads::~SpareThreads() {
  {
    const std::scoped_lock lock(mutex_);
    is_dismissed_ = true;
    is_wanted_ = true;
  }
  changed_.notify_all();
}

SpareThreads::Use::Use(SpareThreads& spare) : before_(std::exchange(in_use, &spare)) {}
SpareThreads::Use::~Use() { in_use = before_; }

void SpareThreads::share_out(std::size_t count, const Part& part) {
  if (count > 1 && in_use && in_use->unstarted_ + in_use->idle_ + in_use->waiting_ > 0) {
    Job job(count, part, false);
    in_use->offer(job);
    while (job.unfinished > 0) std::this_thread::yield();
    return;
  }
  for (std::size_t i = 0; i < count; ++i) part(i);
}

void SpareThreads::share_out_long(std::size_t count, const Part& part) {
  if (count <= 1 || !in_use) return share_out(count, part);
  Job job(count, part, true);
  in_use->offer(job);
  ++in_use->waiting_;
  in_use->help(&job);
  --in_use->waiting_;
}

/// It returns once every part has been taken.
void SpareThreads::offer(Job& job) {
  std::unique_lock lock(mutex_);
  open_.push_back(&job);
  start_helpers();
  is_wanted_ = true;
  changed_.notify_all();
  for (; job.front < job.back; lock.lock()) run_one(job, job.front++, lock);
}

void SpareThreads::start_helpers() try {
  std::size_t parts = 0;
  for (const Job* job : open_) parts += job->back - job->front;
  for (; unstarted_ > 0 && idle_ + 1 < parts; --unstarted_, ++idle_) {
    helpers_.emplace_back([this] {
      const Use use(*this);
      help(nullptr);
    });
  }
} catch (const std::exception&) {
  unstarted_ = 0;  // The system has no more to give, and the work does not need them.
}

/// It releases the lock, and the job may be gone when it returns. The thread is not counted among the
/// `resting` meanwhile.
void SpareThreads::run_one(Job& job, std::size_t index, std::unique_lock<std::mutex>& lock,
                           std::atomic<std::size_t>* resting) {
  if (job.front == job.back) {
    std::erase(open_, &job);
    is_wanted_ = !open_.empty();
  }
  if (resting) --*resting;
  lock.unlock();
  const Job* const before = std::exchange(running, &job);
  job.part(index);
  running = before;
  if (resting) ++*resting;
  const bool is_long = job.is_long;
  if (--job.unfinished > 0 || !is_long) return;
  const std::scoped_lock waking(mutex_);
  changed_.notify_all();
}

/// Runs parts until the helpers are dismissed, or else until the `awaited` job is done. Then it takes only
/// parts from within that job, since others might last far longer, or want a lock that this thread holds.
void SpareThreads::help(const Job* awaited) {
  const auto is_finished = [&] { return awaited && awaited->unfinished == 0; };
  const auto may_join = [&](const Job* job) { return !awaited || job->is_within(*awaited); };
  while (!is_finished()) {
    for (int look = 0; look < looks_before_sleep && !is_wanted_ && !is_finished(); ++look)
      std::this_thread::yield();
    std::unique_lock lock(mutex_);
    changed_.wait(lock,
                  [&] { return is_dismissed_ || is_finished() || std::ranges::any_of(open_, may_join); });
    const auto job = std::ranges::find_if(open_, may_join);
    if (job == open_.end()) return;
    run_one(**job, --(*job)->back, lock, awaited ? &waiting_ : &idle_);
  }
}

ThreadLimit::ThreadLimit(int threads) {
  if (!in_use || threads == 1) use_.emplace(spare_.emplace(thread_count(threads) - 1));
}

}  // namespace bmi
