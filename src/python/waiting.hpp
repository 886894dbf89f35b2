#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <optional>
#include <type_traits>

#include "bmi/options.hpp"

// Long work without the GIL.

namespace bmi::python {

namespace nb = nanobind;

/// Releases the GIL for its lifetime. The interpreter's exit waits for it to end.
class Unlocked {
 public:
  Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

template <class Work>
auto unlocked(const Work& work) {
  const Unlocked guard;
  return work();
}

/// Runs `work` on a thread of its own, with the options that the keywords give. The caller's thread stays
/// free for Ctrl-C and for the keywords `progress` and `stop`, so no other thread ever calls Python. If any
/// of those raises an exception, the work is stopped first.
void run_watched(const nb::dict& keywords, const std::function<void(const Options&)>& work);

template <class Work>
auto watched(const nb::dict& keywords, const Work& work) {
  std::optional<std::invoke_result_t<Work, const Options&>> result;
  run_watched(keywords, [&](const Options& options) { result.emplace(work(options)); });
  return std::move(*result);
}

/// Prepares for `fork`, and for an exit while daemon threads are at work.
void watch_process();

}  // namespace bmi::python
