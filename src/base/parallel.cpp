#include "base/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "base/allowance.hpp"
#include "base/spare_threads.hpp"

namespace bmi {

void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task) {
  const ThreadLimit limit(threads);
  const Allowance* const allowance = Allowance::current();
  std::atomic<std::size_t> next = 0;
  std::mutex failing;
  std::size_t first_to_fail = count;
  std::exception_ptr fault;
  // Tasks start in order, so those that are dropped after a fault all come after it.
  const auto work = [&](std::size_t) {
    const Allowance::Use use(allowance);
    for (std::size_t i = next++; i < count; i = next++) {
      try {
        task(i);
      } catch (...) {
        next = count;
        const std::scoped_lock lock(failing);
        if (i < first_to_fail) fault = std::current_exception();
        first_to_fail = std::min(first_to_fail, i);
      }
    }
  };
  SpareThreads::share_out_long(std::min(thread_count(threads), count), std::cref(work));
  if (fault) std::rethrow_exception(fault);
}

}  // namespace bmi
