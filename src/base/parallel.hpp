#pragma once

#include <cstddef>
#include <functional>

namespace bmi {

/// Runs `task(0)` … `task(count - 1)` on at most `threads` threads (0 is every core), the caller's among
/// them, and within any `ThreadLimit`. If tasks throw, it starts no more and rethrows the exception of the
/// first in order, so threads do not change the outcome.
void parallel_for(std::size_t count, int threads, const std::function<void(std::size_t)>& task);

}  // namespace bmi
