#include "exact/marginals.hpp"

#include <algorithm>
#include <cmath>

#include "exact/events.hpp"
#include "exact/laws/cdf.hpp"
#include "exact/laws/families.hpp"
#include "exact/monotone.hpp"
#include "math/sketch.hpp"

namespace bmi::exact {
namespace {

using Marginal = Posterior::Marginal;

Quantity figures_of(const Law& law, IntervalChoice choice) {
  const Interval interval =
      choice.shortest ? law.shortest_interval(choice.mass) : law.equal_tails(choice.mass);
  return {.distribution = law.name(),
          .mode = law.mode(),
          .median = law.quantile(0.5),
          .lower = interval.lower,
          .upper = interval.upper};
}

void set_moments(Quantity& figures, double mean, double sd) {
  figures.mean = mean;
  figures.sd = sd;
  figures.mcse = 0;
}

std::vector<Marginal> linear_marginals(const LinearRows& rows, IntervalChoice choice, const Joint& joint) {
  std::vector<Marginal> result(rows.size());
  std::unordered_map<LawPointer, Quantity> known;  // Levels with the same data share a law.
  for (std::size_t i = 0; i < rows.size(); ++i) {
    Margin margin = joint.margin(rows.offset(i), rows.entries(i));
    const auto is_moved = [&] { return margin.offset != 0 || margin.factor != 1; };
    if (is_moved() && margin.law->family() == "normal")
      margin = Margin::of(normal_law(margin.mean, margin.sd));

    Quantity& figures = result[i].figures;
    if (margin.law) {
      const auto [found, is_new] = known.try_emplace(margin.law);
      if (is_new) found->second = figures_of(*margin.law, choice);
      figures = found->second;
      figures.cdf = cdf_of(margin.law, margin.offset, margin.factor);
      if (is_moved()) figures.distribution.clear();
      if (margin.factor < 0) std::swap(figures.lower, figures.upper);
      for (double* point : {&figures.mode, &figures.median, &figures.lower, &figures.upper})
        *point = margin.offset + margin.factor * *point;
    } else if (margin.sd == 0) {
      figures.mode = figures.median = figures.lower = figures.upper = margin.mean;
    } else {
      result[i].needs_draws = true;
    }
    if (margin.has_moments) set_moments(figures, margin.mean, margin.sd);
  }
  return result;
}

std::vector<Marginal> condition_marginals(Expr condition, IntervalChoice choice, const Joint& joint) {
  std::vector<Marginal> result;
  for (const double p : probabilities_of(condition, joint)) {
    result.push_back({.needs_draws = std::isnan(p)});
    if (std::isnan(p)) continue;
    const auto quantile = [&](double below) { return below > 1 - p ? 1.0 : 0.0; };
    const double tail = choice.shortest ? 1 - choice.mass : (1 - choice.mass) / 2;
    Quantity& figures = result.back().figures;
    figures = {.mode = quantile(0.5),
               .median = quantile(0.5),
               .lower = quantile(std::min(tail, 0.5)),
               .upper = quantile(std::max(1 - tail, 0.5))};
    set_moments(figures, p, std::sqrt(p * (1 - p)));
  }
  return result;
}

/// For those that no draws will be made of.
void add_sketches(const MonotoneElements& elements, Cdf::Traits traits, std::span<Marginal> marginals) {
  if (std::ranges::all_of(marginals, &Marginal::needs_draws)) return;
  std::vector<math::SketchPoints> points(marginals.size());
  for (std::size_t k = 0; k < math::sketch_levels().size(); ++k) {
    const std::vector<double> quantiles = elements.quantiles(math::sketch_levels()[k]);
    for (std::size_t i = 0; i < points.size(); ++i) points[i][k] = quantiles[i];
  }
  for (std::size_t i = 0; i < points.size(); ++i) marginals[i].figures.cdf = math::sketch(points[i], traits);
}

std::vector<Marginal> monotone_marginals(Expr value, IntervalChoice choice, const Joint& joint) {
  const MonotoneElements elements(value, joint);
  const std::vector<double> lower = elements.quantiles((1 - choice.mass) / 2);
  const std::vector<double> median = elements.quantiles(0.5);
  const std::vector<double> upper = elements.quantiles((1 + choice.mass) / 2);
  const std::vector<Moments> moments = elements.moments();

  std::vector<Marginal> result(value->size);
  for (std::size_t i = 0; i < result.size(); ++i) {
    Quantity& figures = result[i].figures;
    figures.median = median[i];
    if (moments[i].converged) set_moments(figures, moments[i].mean, moments[i].sd);
    // A shortest interval is not kept by a change of scale.
    if (!choice.shortest) std::tie(figures.lower, figures.upper) = std::pair(lower[i], upper[i]);
    result[i].needs_draws = choice.shortest || !moments[i].converged;
  }
  add_sketches(elements, {.is_exact = true, .is_whole = value->range.whole}, result);
  return result;
}

}  // namespace

std::vector<Marginal> marginals_of(Expr value, IntervalChoice interval, const Joint& joint) {
  if (const std::optional<LinearRows> rows = joint.unknowns().linear_rows(value))
    return linear_marginals(*rows, interval, joint);
  if (value->range.is_condition()) return condition_marginals(value, interval, joint);
  return monotone_marginals(value, interval, joint);
}

}  // namespace bmi::exact
