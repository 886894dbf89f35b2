#include "exact/marginals.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "exact/events.hpp"
#include "exact/laws/cdf.hpp"
#include "exact/laws/families.hpp"
#include "exact/monotone.hpp"
#include "math/sketch.hpp"

namespace bmi::exact {
namespace {

using Marginal = Posterior::Marginal;
using Take = Posterior::Take;

/// Where there are more distinct laws than this, few of the rest come again.
constexpr std::size_t most_laws_known = 20'000;

/// The figures of a law that take work to find.
struct Landmarks {
  std::string name;
  double mode;
  double median;
  Interval interval;
};

Landmarks landmarks_of(const LawPointer& law, IntervalChoice choice) {
  return {law->name(), law->mode(), law->quantile(0.5),
          choice.shortest ? law->shortest_interval(choice.mass) : law->equal_tails(choice.mass)};
}

void set_moments(Quantity& figures, double mean, double sd) {
  figures.mean = mean;
  figures.sd = sd;
  figures.mcse = 0;
}

void linear_marginals(std::size_t count, const std::function<Margin(std::size_t)>& margin_of,
                      bool reads_each_once, IntervalChoice choice, const Take& take) {
  std::unordered_map<LawPointer, Landmarks> known;  // Levels with the same data share a law.
  const auto landmarks = [&](const LawPointer& law) {
    if (const auto found = known.find(law); found != known.end()) return found->second;
    // Some are made for one element alone. Otherwise its margin holds it, and each block that has it.
    const bool can_come_again = law.use_count() > (reads_each_once ? 2 : 1);
    Landmarks own = landmarks_of(law, choice);
    if (can_come_again && known.size() < most_laws_known) known.emplace(law, own);
    return own;
  };
  for (std::size_t i = 0; i < count; ++i) {
    Margin margin = margin_of(i);
    const auto is_moved = [&] { return margin.offset != 0 || margin.factor != 1; };
    if (is_moved() && margin.law->family() == "normal")
      margin = Margin::of(normal_law(margin.mean, margin.sd));

    Marginal marginal;
    Quantity& figures = marginal.figures;
    if (margin.law) {
      auto [name, mode, median, interval] = landmarks(margin.law);
      figures = {.distribution = std::move(name),
                 .mode = mode,
                 .median = median,
                 .lower = interval.lower,
                 .upper = interval.upper};
      figures.cdf = cdf_of(margin.law, margin.offset, margin.factor);
      if (is_moved()) figures.distribution.clear();
      if (margin.factor < 0) std::swap(figures.lower, figures.upper);
      for (double* point : {&figures.mode, &figures.median, &figures.lower, &figures.upper})
        *point = margin.offset + margin.factor * *point;
    } else if (margin.sd == 0) {
      figures.mode = figures.median = figures.lower = figures.upper = margin.mean;
    } else {
      marginal.needs_draws = true;
    }
    if (margin.has_moments) set_moments(figures, margin.mean, margin.sd);
    take(std::move(marginal));
  }
}

void condition_marginals(Expr condition, IntervalChoice choice, const Joint& joint, const Take& take) {
  for (const double p : probabilities_of(condition, joint)) {
    if (std::isnan(p)) {
      take({.needs_draws = true});
      continue;
    }
    const auto quantile = [&](double below) { return below > 1 - p ? 1.0 : 0.0; };
    const double tail = choice.shortest ? 1 - choice.mass : (1 - choice.mass) / 2;
    Quantity figures{.mode = quantile(0.5),
                     .median = quantile(0.5),
                     .lower = quantile(std::min(tail, 0.5)),
                     .upper = quantile(std::max(1 - tail, 0.5))};
    set_moments(figures, p, std::sqrt(p * (1 - p)));
    take({std::move(figures)});
  }
}

std::vector<math::SketchPoints> sketch_points(const MonotoneElements& elements, std::size_t count) {
  std::vector<math::SketchPoints> points(count);
  for (std::size_t k = 0; k < math::sketch_levels().size(); ++k) {
    const std::vector<double> quantiles = elements.quantiles(math::sketch_levels()[k]);
    for (std::size_t i = 0; i < points.size(); ++i) points[i][k] = quantiles[i];
  }
  return points;
}

void monotone_marginals(Expr value, IntervalChoice choice, const Joint& joint, const Take& take) {
  const MonotoneElements elements(value, joint);
  const std::vector<double> lower = elements.quantiles((1 - choice.mass) / 2);
  const std::vector<double> median = elements.quantiles(0.5);
  const std::vector<double> upper = elements.quantiles((1 + choice.mass) / 2);
  const std::vector<Moments> moments = elements.moments();

  // A shortest interval is not kept by a change of scale.
  const auto needs_draws = [&](const Moments& own) { return choice.shortest || !own.converged; };
  const bool is_sketched = !std::ranges::all_of(moments, needs_draws);
  const std::vector<math::SketchPoints> points =
      is_sketched ? sketch_points(elements, value->size) : std::vector<math::SketchPoints>();

  for (std::size_t i = 0; i < value->size; ++i) {
    Quantity figures;
    figures.median = median[i];
    if (moments[i].converged) set_moments(figures, moments[i].mean, moments[i].sd);
    if (!choice.shortest) std::tie(figures.lower, figures.upper) = std::pair(lower[i], upper[i]);
    if (is_sketched)
      figures.cdf = math::sketch(points[i], {.is_exact = true, .is_whole = value->range.whole});
    take({std::move(figures), needs_draws(moments[i])});
  }
}

}  // namespace

void marginals_of(Expr value, IntervalChoice interval, const Joint& joint, const Take& take) {
  if (value->op == graph::Op::input) {
    const Column first = joint.unknowns().first_column(value);
    const auto margin_of = [&](std::size_t i) { return joint.margin(0, std::array{Entry{first + i, 1}}); };
    return linear_marginals(value->size, margin_of, true, interval, take);
  }
  if (const std::optional<LinearRows> rows = joint.unknowns().linear_rows(value)) {
    const auto margin_of = [&](std::size_t i) { return joint.margin(rows->offset(i), rows->entries(i)); };
    return linear_marginals(rows->size(), margin_of, false, interval, take);
  }
  if (value->range.is_condition()) return condition_marginals(value, interval, joint, take);
  monotone_marginals(value, interval, joint, take);
}

}  // namespace bmi::exact
