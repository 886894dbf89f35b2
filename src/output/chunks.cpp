#include "output/chunks.hpp"

#include <atomic>
#include <condition_variable>
#include <mutex>

#include "base/parallel.hpp"

namespace bmi::output {
namespace {

/// Passes numbered chunks from several threads to a sink, in order.
class OrderedSink {
 public:
  explicit OrderedSink(const Sink& sink) : sink_(sink) {}

  /// Waits until every earlier chunk has been sent.
  void send(std::size_t chunk, std::string_view text) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return sent_ == chunk || abandoned_; });
    if (abandoned_) return;
    sink_(text);
    ++sent_;
    changed_.notify_all();
  }

  /// Releases the threads that wait, and drops their chunks.
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

  bool is_abandoned() const { return abandoned_; }

 private:
  const Sink& sink_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t sent_ = 0;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

void write_chunks(std::size_t count, const std::function<Chunk(std::size_t)>& make, const Sink& sink,
                  int threads) {
  // Tasks start in order, so the chunk that others wait for is always under way.
  OrderedSink ordered(sink);
  parallel_for(count, threads, [&](std::size_t number) {
    if (ordered.is_abandoned()) return;
    try {
      const Chunk chunk = make(number);
      ordered.send(number, {chunk.text.get(), chunk.end});
    } catch (...) {
      ordered.abandon();
      throw;
    }
  });
}

}  // namespace bmi::output
