#include "sample/ensemble.hpp"

#include <algorithm>
#include <utility>

#include "base/parallel.hpp"
#include "sample/warm_up.hpp"

namespace bmi::sample {
namespace {

// In arithmetic operations.
constexpr double step_overhead = 1000;
constexpr double step_overhead_per_dimension = 30;
constexpr double thread_start = 3e5;

constexpr double typical_steps_per_draw = 7;

/// Chains take turns in slices about this costly, so that all have drawn something when a deadline passes.
constexpr double slice_cost = 2e9;

}  // namespace

Ensemble::Ensemble(std::vector<std::unique_ptr<Chain>> chains, const math::LogDensity& density, int threads,
                   std::size_t pace)
    : chains_(std::move(chains)),
      dimension_(density.dimension()),
      step_cost_(density.cost() + step_overhead +
                 step_overhead_per_dimension * static_cast<double>(dimension_)),
      threads_(threads),
      pace_(pace) {}

void Ensemble::for_each_chain(std::size_t draws, const std::function<void(std::size_t)>& task) {
  const double work = static_cast<double>(draws) * typical_steps_per_draw * step_cost_;
  parallel_for(size(), work < thread_start ? 1 : threads_, task);
}

std::size_t Ensemble::evaluations() const {
  std::size_t total = 0;
  for (const auto& chain : chains_) total += chain->evaluate.count();
  return total;
}

WarmUpReport Ensemble::warm_up(const WarmUp& request) {
  const std::size_t before = evaluations();
  const bool fresh = !std::exchange(prepared_, true);
  for (const auto& chain : chains_)
    chain->target_accept = request.target_accept.value_or(chain->target_accept);
  if (fresh) for_each_chain(10, [&](std::size_t i) { chains_[i]->prepare(request.draws != 0); });
  WarmUpReport report = run_warm_up(*this, request, fresh);
  report.evaluations = evaluations() - before;
  return report;
}

std::vector<Trace> Ensemble::draw(std::size_t count, Deadline deadline) {
  std::vector<Trace> traces(size(), Trace{.dimension = dimension_});
  for (Trace& trace : traces) {
    trace.positions.reserve(count * dimension_);
    trace.transitions.reserve(count);
  }
  std::size_t drawn = 0;
  double draw_cost = typical_steps_per_draw * step_cost_;
  while (drawn < count && !has_passed(deadline)) {
    const std::size_t slice = std::min(count - drawn, 1 + static_cast<std::size_t>(slice_cost / draw_cost));
    const std::size_t before = evaluations();
    for_each_chain(slice, [&](std::size_t i) {
      Trace trace = std::move(traces[i]);  // Neighbours in `traces` share a cache line.
      for (std::size_t k = 0; k < slice && !has_passed(deadline); ++k) {
        trace.transitions.push_back(chains_[i]->advance());
        const Point& position = chains_[i]->state.position;
        trace.positions.insert(trace.positions.end(), position.begin(), position.end());
      }
      traces[i] = std::move(trace);
    });
    draw_cost =
        step_cost_ * (1 + static_cast<double>(evaluations() - before) / static_cast<double>(slice * size()));
    drawn += slice;
  }
  for (const Trace& trace : traces) drawn = std::min(drawn, trace.size());
  for (Trace& trace : traces) {
    trace.positions.resize(drawn * dimension_);
    trace.transitions.resize(drawn);
  }
  return traces;
}

std::vector<Point> Ensemble::positions() const {
  std::vector<Point> result;
  for (const auto& chain : chains_) result.push_back(chain->state.position);
  return result;
}

}  // namespace bmi::sample
