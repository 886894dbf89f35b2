#include <algorithm>
#include <unordered_map>

#include "base/allowance.hpp"
#include "base/deadline.hpp"
#include "base/format.hpp"
#include "bmi/infer.hpp"
#include "bmi/report.hpp"
#include "bmi/simulate.hpp"
#include "model/lower.hpp"
#include "stats/summary.hpp"

namespace bmi {
namespace {

// The most numbers to draw for each part.
constexpr std::size_t prior_budget = 1'000'000;
constexpr std::size_t posterior_budget = 10'000'000;
constexpr std::size_t predictive_budget = 1'000'000;
constexpr std::size_t testing_budget = 40'000'000;  ///< For predictions, until there are enough to test.

/// A part is left out if its fewest draws would cost this many times its budget.
constexpr std::size_t overdraft = 20;

constexpr std::size_t most_prior_draws = 100'000;
constexpr std::size_t fewest_prior_draws = 2000;
constexpr std::size_t most_draws = 4000;
constexpr std::size_t fewest_draws = 100;
constexpr std::size_t enough_to_test = 1000;
constexpr std::size_t priors_per_variable = 100;

/// How many draws of `size` numbers to make; 0 if even the fewest would cost too much.
std::size_t affordable(std::size_t budget, std::size_t size, std::size_t fewest, std::size_t most) {
  if (size * fewest > overdraft * budget) return 0;
  return std::clamp(budget / std::max<std::size_t>(size, 1), fewest, most);
}

/// With about `count` draws in all, evenly spaced along each chain, and no figures.
Fit thinned(const Fit& fit, const Draws& draws, std::size_t count) {
  const std::size_t length = std::min(draws.per_chain, (count + draws.chains - 1) / draws.chains);
  Fit thin{.method = fit.method, .draws = {draws.chains, length}, .seed = fit.seed};
  for (const Draws::Column& column : draws.columns) {
    std::vector<double> values(draws.chains * length);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = column.values[i * draws.per_chain / length];
    thin.draws.columns.push_back({column.name, std::move(values)});
  }
  return thin;
}

class Gatherer {
 public:
  Gatherer(const Model& model, const Data& data, const Fit& fit, const Options& options,
           Background& background)
      : model_(model), data_(data), fit_(fit), options_(options), background_(background) {
    const model::Model lowered = model::lower(model.program(), data.catalogue());
    for (const model::Variable& variable : lowered.variables) elements_ += variable.value->size;
    for (const model::Site& site : lowered.sites)
      outcomes_ += site.role == model::Site::Role::observed ? site.value->size : 0;
  }

  void add_priors() {
    const std::size_t count = affordable(prior_budget, elements_, fewest_prior_draws, most_prior_draws);
    if (fit_.prior_only) return;
    if (count == 0) return too_large("priors");
    const Draws draws = draw_priors(model_, data_, drawing(count));
    stop_if_asked();
    std::unordered_map<std::string_view, std::span<const double>> columns;
    for (const Draws::Column& column : draws.columns) columns[column.name] = column.values;

    stats::Summariser summariser(
        {.chains = draws.chains, .per_chain = draws.per_chain, .independent = true, .sketch = true});
    std::unordered_map<std::string_view, std::size_t> taken;
    std::vector<Quantity>& priors = background_.priors.emplace();
    for (const Quantity& quantity : fit_.quantities) {
      const auto column = columns.find(quantity.name);
      if (column == columns.end() || ++taken[quantity.variable] > priors_per_variable) continue;
      const bool is_discrete =
          !quantity.probabilities.empty() || (quantity.cdf && quantity.cdf->traits.is_whole);
      priors.push_back({quantity.name, quantity.variable, quantity.index, quantity.is_report});
      summariser.summarise(column->second, is_discrete ? stats::Values::discrete : stats::Values::continuous,
                           priors.back());
    }
  }

  void add_draws() {
    if (!fit_.draws.columns.empty()) return;
    const std::size_t count = affordable(posterior_budget, elements_, fewest_draws, most_draws);
    if (count == 0) return too_large("draws");
    Options every = drawing(count);
    every.keep.clear();
    every.evidence = false;
    background_.draws = infer(model_, data_, every).draws;
  }

  void add_prediction() {
    const Draws& draws = fit_.draws.columns.empty() ? background_.draws : fit_.draws;
    if (outcomes_ == 0 || draws.columns.empty()) return;
    const std::size_t count = std::max(affordable(testing_budget, outcomes_, fewest_draws, enough_to_test),
                                       std::min(predictive_budget / outcomes_, most_draws));
    if (count == 0) return too_large("predictions");
    Prediction prediction = posterior_predictive(model_, data_, thinned(fit_, draws, count), {}, options_);
    stop_if_asked();
    background_.prediction = std::move(prediction);
    if (count >= enough_to_test) return;
    background_.notes.push_back(
        format("The data are many, so they are set against only {} replicates, which can miss a "
               "misfit. A prediction uses every draw.",
               count));
  }

 private:
  Options drawing(std::size_t count) const {
    Options options = options_;
    options.draw_exact = true;
    options.draws = std::max(1, static_cast<int>(count) / options.chains);
    return options;
  }

  void stop_if_asked() const { Deadline(options_.stop).throw_if_cancelled(); }

  void too_large(std::string_view part) {
    background_.notes.push_back(format("The model is too large for a report to make {}.", part));
  }

  const Model& model_;
  const Data& data_;
  const Fit& fit_;
  const Options& options_;
  Background& background_;
  std::size_t elements_ = 0;
  std::size_t outcomes_ = 0;
};

}  // namespace

Background background_of(const Model& model, const Data& data, const Fit& fit, const Options& options) {
  Background background;
  if (fit.method == Method::map || fit.method == Method::mle) return background;
  const auto is_stopped = [&] { return options.stop.stop_requested(); };
  if (!is_stopped()) {
    const Allowance allowance({.threads = options.threads, .max_memory = options.max_memory});
    Gatherer gatherer(model, data, fit, options, background);
    // A fit is worth showing even if its model cannot be simulated, or some of its variables were not kept.
    const auto attempt = [&](void (Gatherer::*add)(), std::string_view part) {
      try {
        if (!is_stopped()) (gatherer.*add)();
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::internal) throw;
        if (!is_stopped())
          background.notes.push_back(format("The report has no {}: {}.", part, error.diagnostic().message));
      }
    };
    attempt(&Gatherer::add_priors, "priors");
    attempt(&Gatherer::add_draws, "draws");
    attempt(&Gatherer::add_prediction, "predictions");
  }
  if (is_stopped())
    background.notes.emplace_back("It was stopped, so priors and predictions may be missing.");
  return background;
}

}  // namespace bmi
