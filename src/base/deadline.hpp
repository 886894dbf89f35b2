#pragma once

#include <chrono>
#include <stop_token>

namespace bmi {

/// When to give up on work that could go on: at a time, or when the user asks. By default, never.
class Deadline {
 public:
  Deadline() = default;
  explicit Deadline(std::stop_token stop) : stop_(std::move(stop)) {}

  /// So many seconds from now, or on a request to stop.
  static Deadline after(double seconds, std::stop_token stop = {});

  bool has_passed() const { return is_cancelled() || (time_ != never && Clock::now() >= time_); }
  bool is_cancelled() const { return stop_.stop_requested(); }

  /// For work that must finish however long it takes, unless the user stops it.
  Deadline without_time_limit() const { return Deadline(stop_); }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point never = Clock::time_point::max();

  Clock::time_point time_ = never;
  std::stop_token stop_;
};

}  // namespace bmi
