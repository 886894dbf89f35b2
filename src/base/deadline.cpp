#include "base/deadline.hpp"

namespace bmi {

Deadline Deadline::after(double seconds, std::stop_token stop) {
  constexpr double for_ever = 1e9;  // Much more would overflow the clock.
  Deadline deadline(std::move(stop));
  if (seconds < for_ever) {
    deadline.time_ =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  }
  return deadline;
}

}  // namespace bmi
