#include "sample/evidence/bridge_sampling.hpp"

#include <utility>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "math/constants.hpp"
#include "sample/ensemble.hpp"
#include "sample/evidence/envelope.hpp"
#include "stats/bridge.hpp"
#include "stats/psis.hpp"

namespace bmi::sample {
namespace {

/// The coordinates of a batch of draws number at most this.
constexpr std::size_t batch_budget = std::size_t{1} << 21;

// The Pareto check of Micaletto and Vehtari (2025). The terms are bounded, so their tail matters only if one
// of them is a fair share of their sum.
constexpr double largest_k = 0.7;
constexpr double telling_share = 0.01;

std::string doubt_about(const stats::Bridge& bridge, double error) {
  if (!(error <= largest_credible_error) || std::isnan(bridge.log_ratio))
    return "the posterior is too unlike a normal";
  for (const Point* terms : {&bridge.numerator_terms, &bridge.denominator_terms}) {
    if (std::ranges::max(*terms) < telling_share * static_cast<double>(terms->size())) continue;
    if (const double k = stats::pareto_k(*terms); k > largest_k)
      return format("a few draws decide it (Pareto k is {:.2f})", k);
  }
  return {};
}

std::vector<Outline> outlines_of(Sampler& sampler, std::span<const Mode> modes, const Settings& settings) {
  std::vector<Outline> outlines;
  for (const Mode& mode : modes) outlines.push_back({mode.centre, mode.metric});
  if (!outlines.empty()) return outlines;
  const Chain& chain = sampler.chain(0);
  const Point& here = chain.position();
  return {
      {here, settings.whole.list.empty() ? chain.metric : std::make_shared<Metric>(Point(here.size(), 1))}};
}

/// A whole coordinate is spread evenly over the unit interval around it, which keeps the mass, and lets a
/// normal follow its correlations.
class Bridging {
 public:
  Bridging(const math::LogDensity& density, Sampler& sampler, std::span<const Trace> earlier,
           std::span<const Mode> modes, const Settings& settings)
      : sampler_(sampler),
        settings_(settings),
        outlines_(outlines_of(sampler, modes, settings)),
        fitter_(outlines_) {
    for (Trace trace : earlier) {
      lanes_.push_back({density.clone(), Rng(settings.seed, "bridge", lanes_.size())});
      spread(trace, lanes_.back().rng);
      learn(trace);
    }
  }

  /// From so many new draws, with an envelope that is fitted to those of the round before.
  MassEstimate round(std::size_t draws, const Deadline& deadline) {
    const Envelope envelope = std::exchange(fitter_, EnvelopeFitter(outlines_)).fit();
    const std::size_t length = std::max(draws / lanes_.size(), shortest_estimating_chain);
    const std::size_t batch = 1 + batch_budget / (lanes_.size() * outlines_.front().centre.size());
    while (lanes_.front().at_posterior.size() < length && !deadline.has_passed()) {
      std::vector<Trace> traces =
          sampler_.draw(std::min(batch, length - lanes_.front().at_posterior.size()), deadline);
      parallel_for(lanes_.size(), settings_.threads,
                   [&](std::size_t i) { weigh(lanes_[i], traces[i], envelope); });
      for (const Trace& trace : traces) learn(trace);
    }
    return lanes_.front().at_posterior.size() < shortest_estimating_chain ? MassEstimate() : conclude();
  }

 private:
  /// What belongs to one chain, with log(density / envelope) at its draws and at as many of the envelope's.
  struct Lane {
    std::unique_ptr<math::LogDensity> density;
    Rng rng;
    Point at_posterior;
    Point at_envelope;
  };

  void spread(Trace& trace, Rng& rng) const {
    for (std::size_t first = 0; first < trace.positions.size(); first += trace.dimension) {
      for (const auto& whole : settings_.whole.list)
        trace.positions[first + whole.place] += rng.uniform() - 0.5;
    }
  }

  void learn(const Trace& trace) {
    for (std::size_t k = 0; k < trace.size(); ++k) fitter_.add(trace.position(k));
  }

  /// It rounds the whole coordinates of `x`.
  double log_ratio(Lane& lane, Point& x, const Envelope& envelope) const {
    const double log_envelope = envelope.log_density(x);
    for (const auto& [place, lower, upper] : settings_.whole.list) {
      x[place] = std::round(x[place]);
      if (x[place] < lower || x[place] > upper) return -math::infinity;
    }
    const double log_density = lane.density->value(x);
    return std::isfinite(log_density) ? log_density - log_envelope : -math::infinity;
  }

  void weigh(Lane& lane, Trace& trace, const Envelope& envelope) const {
    spread(trace, lane.rng);
    Point x(trace.dimension);
    for (std::size_t k = 0; k < trace.size(); ++k) {
      std::ranges::copy(trace.position(k), x.begin());
      lane.at_posterior.push_back(log_ratio(lane, x, envelope));
      envelope.draw(x, lane.rng);
      lane.at_envelope.push_back(log_ratio(lane, x, envelope));
    }
  }

  MassEstimate conclude() {
    Point at_posterior;
    Point at_envelope;
    for (Lane& lane : lanes_) {
      std::ranges::copy(std::exchange(lane.at_posterior, {}), std::back_inserter(at_posterior));
      std::ranges::copy(std::exchange(lane.at_envelope, {}), std::back_inserter(at_envelope));
    }
    const double effective = stats::effective_size(at_posterior, lanes_.size());
    const stats::Bridge bridge(at_posterior, at_envelope,
                               effective / (effective + static_cast<double>(at_envelope.size())));
    const double error = bridge.error(lanes_.size());
    return {.log_mass = bridge.log_ratio,
            .error = error,
            .draws = at_posterior.size(),
            .doubt = doubt_about(bridge, error)};
  }

  Sampler& sampler_;
  const Settings& settings_;
  std::vector<Outline> outlines_;
  EnvelopeFitter fitter_;
  std::vector<Lane> lanes_;
};

}  // namespace

MassEstimate bridge_sample(const math::LogDensity& density, Sampler& sampler, std::span<const Trace> earlier,
                           std::span<const Mode> modes, const Settings& settings, const Deadline& deadline) {
  Bridging bridging(density, sampler, earlier, modes, settings);
  MassEstimate best;
  for (const std::size_t draws : estimation_rounds) {
    const std::size_t before = sampler.evaluations();
    MassEstimate estimate = bridging.round(draws, deadline);
    if (estimate.draws > best.draws) best = std::move(estimate);
    const double operations = static_cast<double>(sampler.evaluations() - before) * cost_of_step(density);
    if (is_settled(best, operations) || deadline.has_passed()) break;
  }
  return best;
}

}  // namespace bmi::sample
