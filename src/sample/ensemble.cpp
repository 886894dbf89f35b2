#include "sample/ensemble.hpp"

#include <algorithm>
#include <utility>

#include "base/hash.hpp"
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

/// The kernel for no continuous coordinates at all.
class StillChain final : public Chain {
 public:
  StillChain(const math::LogDensity& density, const Rng& stream) : Chain(density, {}, Needs::value, stream) {}

  void prepare(bool) override {}
  Transition advance() override {
    return {.log_density = state.log_density, .acceptance = 1, .step_size = 1};
  }
  void begin_round(const Stage&) override { averaging = DualAveraging(1, 1); }
  Transition tune() override { return advance(); }
};

}  // namespace

double cost_of_step(const math::LogDensity& density) {
  return density.cost() + step_overhead +
         step_overhead_per_dimension * static_cast<double>(density.dimension());
}

Ensemble::Ensemble(const math::LogDensity& density, std::span<const Point> starts, const Settings& settings,
                   std::string_view kernel, const MakeChain& make_chain, std::size_t pace)
    : dimension_(density.dimension() - settings.whole.list.size()),
      step_cost_(cost_of_step(density)),
      threads_(settings.threads),
      pace_(pace) {
  for (const Point& start : starts) {
    const Rng stream(hash_mix(settings.seed, settings.attempt), kernel, chains_.size());
    if (settings.whole.list.empty()) {
      chains_.push_back(make_chain(density, start, stream));
      continue;
    }
    auto gibbs = std::make_unique<Gibbs>(density, settings.whole, start);
    chains_.push_back(dimension_ == 0 ? std::make_unique<StillChain>(*gibbs->conditional(), stream)
                                      : make_chain(*gibbs->conditional(), gibbs->continuous(), stream));
    chains_.back()->gibbs = std::move(gibbs);
  }
}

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

std::vector<Trace> Ensemble::draw(std::size_t count, const Deadline& deadline) {
  std::vector<Trace> traces(size(), Trace{.dimension = chains_.front()->position().size()});
  for (Trace& trace : traces) {
    trace.positions.reserve(count * trace.dimension);
    trace.transitions.reserve(count);
  }
  std::size_t drawn = 0;
  double draw_cost = typical_steps_per_draw * step_cost_;
  while (drawn < count && !deadline.has_passed()) {
    const std::size_t slice = std::min(count - drawn, 1 + static_cast<std::size_t>(slice_cost / draw_cost));
    const std::size_t before = evaluations();
    for_each_chain(slice, [&](std::size_t i) {
      Trace trace = std::move(traces[i]);  // Neighbours in `traces` share a cache line.
      try {
        for (std::size_t k = 0; k < slice && !deadline.has_passed(); ++k) {
          chains_[i]->sweep(false);
          trace.transitions.push_back(move_ ? move_(i, *chains_[i]) : chains_[i]->advance());
          const Point& position = chains_[i]->position();
          trace.positions.insert(trace.positions.end(), position.begin(), position.end());
          deadline.advance();
        }
      } catch (const Stopped&) {
        if (!deadline.is_cancelled()) throw;  // Only a caller who gave a deadline expects fewer draws.
      }
      traces[i] = std::move(trace);
    });
    draw_cost =
        step_cost_ * (1 + static_cast<double>(evaluations() - before) / static_cast<double>(slice * size()));
    drawn += slice;
  }
  for (const Trace& trace : traces) drawn = std::min(drawn, trace.size());
  for (Trace& trace : traces) {
    trace.positions.resize(drawn * trace.dimension);
    trace.transitions.resize(drawn);
  }
  return traces;
}

std::vector<Point> Ensemble::positions() const {
  std::vector<Point> result;
  for (const auto& chain : chains_) result.push_back(chain->position());
  return result;
}

}  // namespace bmi::sample
