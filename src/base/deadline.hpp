#pragma once

#include <chrono>
#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/error.hpp"

namespace bmi {

struct Progress;

/// Unwinds work that the user has stopped. Whoever holds a partial result may catch it, and return that.
class Stopped : public Error {
 public:
  Stopped();
};

/// When to give up on work that could go on: at a time, or when the user asks. By default, never. It also
/// carries word back of how far the work has come:
///
///     const Deadline counted = deadline.in_stage("predicting", rows);
///     for (std::size_t row = 0; row < rows && !counted.has_passed(); ++row) { …; counted.advance(); }
class Deadline {
 public:
  using Listener = std::function<void(const Progress&)>;

  Deadline() = default;
  explicit Deadline(std::stop_token stop, Listener listener = {});

  /// So many seconds from now, or on a request to stop.
  static Deadline after(double seconds, std::stop_token stop = {}, Listener listener = {});

  bool has_passed() const { return is_cancelled() || (time_ != never && Clock::now() >= time_); }
  bool is_cancelled() const { return stop_.stop_requested(); }

  void throw_if_cancelled() const {
    if (is_cancelled()) throw Stopped();
  }

  /// For work that must finish however long it takes, unless the user stops it.
  Deadline without_time_limit() const;

  /// A copy that counts the steps of one stage, of which there are `total` (0 if that is not known). Nobody
  /// hears of the stages within it.
  Deadline in_stage(std::string_view name, std::size_t total = 0) const;

  /// Counts steps of the stage, if there is one. It is cheap, and safe on several threads.
  void advance(std::size_t steps = 1) const {
    if (stage_) count(steps);
  }

  /// Marks a result as partial, if the user stopped the work behind it.
  void distrust_if_cancelled(bool& trusted, std::vector<std::string>& warnings) const;

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr Clock::time_point never = Clock::time_point::max();
  struct Audience;
  struct Stage;

  void count(std::size_t steps) const;

  Clock::time_point time_ = never;
  std::stop_token stop_;
  std::shared_ptr<Audience> audience_;  ///< Null within a stage.
  std::shared_ptr<Stage> stage_;
};

}  // namespace bmi
