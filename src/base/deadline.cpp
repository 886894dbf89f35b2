#include "base/deadline.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>

#include "bmi/options.hpp"

namespace bmi {
namespace {

constexpr std::chrono::milliseconds between_reports(50);

constexpr std::string_view partial =
    "It was stopped before it had finished, so these figures come from part of the work.";

}  // namespace

struct Deadline::Audience {
  Listener listener;
  std::mutex speaking;
  std::exception_ptr
      fault;  ///< What the listener threw. It is not called again, and each thread throws this.
};

struct Deadline::Stage {
  std::shared_ptr<Audience> audience;
  std::string name;
  std::size_t total = 0;
  std::atomic<std::size_t> done = 0;
  std::atomic<Clock::time_point> next_report;
};

Stopped::Stopped() : Error(Kind::input, {.message = "stopped before there was anything to show"}) {}

Deadline::Deadline(std::stop_token stop, Listener listener) : stop_(std::move(stop)) {
  if (!listener) return;
  audience_ = std::make_shared<Audience>();
  audience_->listener = std::move(listener);
}

Deadline Deadline::after(double seconds, std::stop_token stop, Listener listener) {
  constexpr double for_ever = 1e9;  // Much more would overflow the clock.
  Deadline deadline(std::move(stop), std::move(listener));
  if (seconds < for_ever) {
    deadline.time_ =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
  }
  return deadline;
}

Deadline Deadline::without_time_limit() const {
  Deadline patient = *this;
  patient.time_ = never;
  return patient;
}

Deadline Deadline::in_stage(std::string_view name, std::size_t total) const {
  Deadline staged = *this;
  staged.stage_ = audience_ ? std::make_shared<Stage>() : nullptr;
  if (!staged.stage_) return staged;
  staged.stage_->audience = std::move(staged.audience_);
  staged.stage_->name = name;
  staged.stage_->total = total;
  staged.count(0);
  return staged;
}

void Deadline::count(std::size_t steps) const {
  Stage& stage = *stage_;
  stage.done += steps;
  const Clock::time_point now = Clock::now();
  if (now < stage.next_report.load()) return;
  const std::unique_lock lock(stage.audience->speaking, std::try_to_lock);
  if (!lock) return;
  if (stage.audience->fault) std::rethrow_exception(stage.audience->fault);
  const std::size_t done = stage.done;
  try {
    stage.audience->listener({stage.name, stage.total > 0 ? std::min(done, stage.total) : done, stage.total});
  } catch (...) {
    stage.audience->fault = std::current_exception();
    throw;
  }
  stage.next_report = now + between_reports;
}

void Deadline::distrust_if_cancelled(bool& trusted, std::vector<std::string>& warnings) const {
  if (!is_cancelled()) return;
  trusted = false;
  std::erase(warnings, partial);
  warnings.emplace(warnings.begin(), partial);
}

}  // namespace bmi
