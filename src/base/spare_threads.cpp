#include "base/spare_threads.hpp"

#include <algorithm>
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
  return threads > 0 ? threads : std::max(std::thread::hardware_concurrency(), 1U);
}

/// Its owner takes parts from the front and helpers from the back, so each tends to get the same ones again.
struct SpareThreads::Job {
  const Part& part;
  std::size_t front;
  std::size_t back;
  std::atomic<std::size_t> unfinished;
};

SpareThreads::~SpareThreads() {
  {
    const std::scoped_lock lock(mutex_);
    is_wanted_ = true;
  }
  wanted_.notify_all();
}

SpareThreads::Use::Use(SpareThreads& spare) : before_(std::exchange(in_use, &spare)) {}
SpareThreads::Use::~Use() { in_use = before_; }

void SpareThreads::share_out(std::size_t count, const Part& part) {
  if (count > 1 && in_use && (in_use->has_helpers_ || in_use->unstarted_ > 0)) {
    Job job{part, 0, count, count};
    return in_use->offer(job);
  }
  for (std::size_t i = 0; i < count; ++i) part(i);
}

void SpareThreads::offer(Job& job) {
  std::unique_lock lock(mutex_);
  for (; unstarted_ > 0 && helpers_.size() + 1 < job.back * (open_.size() + 1); --unstarted_)
    helpers_.emplace_back([this] { help(); });
  has_helpers_ = true;
  open_.push_back(&job);
  is_wanted_ = true;
  wanted_.notify_all();
  for (; job.front < job.back; lock.lock()) run_one(job, job.front++, lock);
  lock.unlock();
  while (job.unfinished > 0) std::this_thread::yield();
}

/// It releases the lock, and the job may be gone when it returns.
void SpareThreads::run_one(Job& job, std::size_t index, std::unique_lock<std::mutex>& lock) {
  if (job.front == job.back) {
    std::erase(open_, &job);
    is_wanted_ = !open_.empty();
  }
  lock.unlock();
  job.part(index);
  --job.unfinished;
}

void SpareThreads::help() {
  for (;;) {
    for (int look = 0; look < looks_before_sleep && !is_wanted_; ++look) std::this_thread::yield();
    std::unique_lock lock(mutex_);
    wanted_.wait(lock, [this] { return is_wanted_.load(); });
    if (open_.empty()) return;
    Job& job = *open_.front();
    run_one(job, --job.back, lock);
  }
}

}  // namespace bmi
