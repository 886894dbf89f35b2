#include "discrete/enumerate.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "discrete/factor_graph.hpp"
#include "exec/program.hpp"
#include "math/sketch.hpp"

namespace bmi::discrete {
namespace {

using model::Site;

constexpr double max_operations = 1 << 25;
constexpr std::size_t most_listed_values = 1024;

/// A cumulative probability that rounding leaves this little short of a level has reached it.
constexpr double rounding = 1e-12;

/// In ascending order, with each value once and probabilities that sum to 1.
std::vector<Probability> merged(std::vector<Probability> outcomes) {
  std::ranges::stable_sort(outcomes, {}, &Probability::value);
  std::vector<Probability> result;
  double total = 0;
  for (const auto [value, probability] : outcomes) {
    if (result.empty() || result.back().value != value) result.push_back({value + 0.0, 0});  // Not "-0".
    result.back().probability += probability;
    total += probability;
  }
  for (Probability& outcome : result) outcome.probability /= total;
  return result;
}

double quantile(std::span<const Probability> outcomes, double level) {
  double reached = 0;
  for (const auto [value, probability] : outcomes) {
    reached += probability;
    if (reached >= level - rounding) return value;
  }
  return outcomes.back().value;
}

/// Of the intervals that are equally short, the one with the most mass.
std::pair<double, double> shortest_interval(std::span<const Probability> outcomes, double mass) {
  std::pair best(outcomes.front().value, outcomes.back().value);
  double best_mass = 1;
  double inside = 0;
  auto first = outcomes.begin();
  for (const auto [last, probability] : outcomes) {
    inside += probability;
    while (first->value < last && inside - first->probability >= mass - rounding)
      inside -= first++->probability;
    if (inside < mass - rounding) continue;
    if (std::pair(last - first->value, -inside) >= std::pair(best.second - best.first, -best_mass)) continue;
    best = {first->value, last};
    best_mass = inside;
  }
  return best;
}

Quantity figures_of(std::vector<Probability> outcomes, exact::IntervalChoice interval) {
  Quantity figures{.mode = std::ranges::max(outcomes, {}, &Probability::probability).value,
                   .median = quantile(outcomes, 0.5),
                   .mcse = 0};
  std::tie(figures.lower, figures.upper) = interval.shortest
                                               ? shortest_interval(outcomes, interval.mass)
                                               : std::pair(quantile(outcomes, (1 - interval.mass) / 2),
                                                           quantile(outcomes, (1 + interval.mass) / 2));
  // About the mode, so that a small spread of large values keeps its digits.
  double shift = 0;
  for (const auto [value, probability] : outcomes) shift += probability * (value - figures.mode);
  double variance = 0;
  for (const auto [value, probability] : outcomes)
    variance += probability * std::pow(value - figures.mode - shift, 2);
  if (std::isfinite(shift)) {
    figures.mean = figures.mode + shift;
    figures.sd = std::sqrt(variance);
  }
  if (outcomes.size() <= most_listed_values) {
    figures.probabilities = std::move(outcomes);
  } else {
    figures.cdf = math::sketch([&](double below) { return quantile(outcomes, below); }, {.is_exact = true});
  }
  return figures;
}

class Enumerated final : public exact::Posterior {
 public:
  Enumerated(const model::Model& model, std::unique_ptr<FactorGraph> factors, Sum sum)
      : factors_(std::move(factors)), sum_(std::move(sum)), weights_(sum_) {
    log_evidence_ = weights_.weigh(*exec::evaluate(sum_.log_tables)) + exec::evaluate(sum_.rest)->front();
    if (!(log_evidence_ > -graph::infinity)) {
      fail(model.sites.back().where, "no values of the parameters make the data possible",
           "check that some values make every argument valid and every outcome possible");
    }
    if (std::isinf(log_evidence_))
      fail(model.sites.back().where, "the density is infinite at some values of the parameters");
    const auto is_unnormalised = [](const Site& site) {
      return site.role == Site::Role::latent && !dist::is_normalised(site.distribution);
    };
    if (std::ranges::any_of(model.sites, is_unnormalised)) log_evidence_ = undefined;
  }

  std::string description() const override {
    return "The parameters are all discrete, and every combination of their values was summed.";
  }

  double log_evidence() const override { return log_evidence_; }

  void marginals(Expr value, exact::IntervalChoice interval, const Take& take) const override {
    const std::optional<Tabulated> table = value->size > 0 ? factors_->tabulate(value) : std::nullopt;
    if (!table) return leave_to_draws(value, take);
    Positions probes = table->scopes;
    std::erase(probes, Scopes::none);
    std::ranges::sort(probes);
    probes.erase(std::unique(probes.begin(), probes.end()), probes.end());
    const std::optional<Sum> probed = factors_->sum(probes);
    if (!probed) return leave_to_draws(value, take);

    Weights weights(*probed);
    weights.weigh(*exec::evaluate(probed->log_tables));
    const std::vector<double> probabilities = weights.marginals();
    const auto starts = std::span(probed->plan->table_starts).last(probes.size() + 1);
    const Values values = exec::evaluate(table->values);
    for (std::size_t i = 0; i < value->size; ++i) {
      const bool is_certain = table->scopes[i] == Scopes::none;
      std::size_t cell = starts[std::ranges::lower_bound(probes, table->scopes[i]) - probes.begin()];
      std::vector<Probability> outcomes;
      for (const std::int32_t at : table->entries(i)) {
        const double probability = is_certain ? 1 : probabilities[cell++];
        if (probability > 0) outcomes.push_back({(*values)[at], probability});
      }
      // A value that can be NaN is left to the draws, which say how often it is.
      if (std::ranges::any_of(outcomes, [](const Probability& p) { return std::isnan(p.value); })) {
        take({.needs_draws = true});
      } else {
        take({figures_of(merged(std::move(outcomes)), interval)});
      }
    }
  }

  void draw(Rng& rng, std::span<double> unknowns) const override { weights_.draw(rng, unknowns); }

 private:
  std::unique_ptr<FactorGraph> factors_;
  Sum sum_;
  Weights weights_;
  double log_evidence_;
};

}  // namespace

std::variant<std::unique_ptr<const exact::Posterior>, exact::Declined> enumerate(const model::Model& model) {
  Finite variables;
  for (const Site& site : model.sites) {
    if (site.role != Site::Role::latent) continue;
    if (!is_discrete(site))
      return exact::Declined{format("{} is continuous, while other parameters are discrete", site.name),
                             site.where};
    if (!variables.add(site))
      return exact::Declined{format("{} has too many values to sum over", site.name), site.where};
  }
  auto factors = std::make_unique<FactorGraph>(*model.graph, std::move(variables), max_operations);
  for (const Site& site : model.sites) {
    if (factors->add(site)) continue;
    return exact::Declined{format("line {} depends on too many combinations of discrete values to sum over",
                                  site.where.locate().line),
                           site.where};
  }
  std::optional<Sum> sum = factors->sum();
  if (!sum) {
    return exact::Declined{"the discrete parameters depend on one another too closely to be summed",
                           std::ranges::find_if(model.sites, is_discrete)->where};
  }
  return std::make_unique<const Enumerated>(model, std::move(factors), std::move(*sum));
}

}  // namespace bmi::discrete
