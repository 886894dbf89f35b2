#include "target/tails/exact_fit.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "target/tails/basis.hpp"
#include "target/tails/design.hpp"
#include "target/tails/terms.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using model::Site;

constexpr std::size_t most_scales = 256;
constexpr std::size_t most_likelihoods = 16;

/// A parameter is multiplied by the exponential of plus or minus this, and then of two and three times this.
constexpr double stride = 60;

/// An element of an unknown.
struct Element {
  const Site* site;
  std::size_t place;  ///< Among the values of all the unknowns.

  /// Densities take the range for granted, and so do not show when a value has left it.
  bool allows(double x) const { return site->value->range.lower <= x && x <= site->value->range.upper; }
};

std::vector<Element> elements_of(const model::Model& model, std::span<const Expr> unknowns) {
  std::vector<Element> elements;
  std::size_t first = 0;
  for (const Site& site : model.sites) {
    if (site.role != Site::Role::latent) continue;
    if (std::ranges::find(unknowns, site.value) != unknowns.end()) {
      for (std::size_t i = 0; i < site.value->size; ++i) elements.push_back({&site, first + i});
    }
    first += site.value->size;
  }
  return elements;
}

/// The location of a likelihood as offset + design × coefficients, with the other unknowns held fixed.
struct Regression {
  Point outcomes;
  Point offsets;
  Design design;
  std::vector<Element> coefficients;

  /// Changes `values` to fit the `chosen` rows to within rounding, if it can, and returns their rank.
  std::optional<std::size_t> fit(const std::vector<bool>& chosen, Point& values) const {
    const Point units = design.column_units();
    Basis basis;
    Point solution(design.width);
    std::vector<bool> is_used(design.width);
    auto next = design.rows.begin();
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      const Design::Row entries = next != design.rows.end() && next->number == i ? *next++ : Design::Row{};
      if (!chosen[i]) continue;
      Point row = design.dense(entries, units);
      for (std::size_t j = 0; j < row.size(); ++j) is_used[j] = is_used[j] || row[j] != 0;
      const double miss = outcomes[i] - offsets[i] - dot(row, solution);
      const double length = length_of(row);
      const double size = std::abs(outcomes[i]) + length * length_of(solution);
      basis.remove_from(row);
      if (length_of(row) > 1e-9 * length) {
        const double rest = basis.add(std::move(row));
        subtract(solution, -miss / rest, basis[basis.size() - 1]);
      } else if (!(std::abs(miss) <= 1e-15 * size)) {
        return {};
      }
    }
    const double rounding = 1e-14 * length_of(solution);
    for (std::size_t j = 0; j < design.width; ++j) {
      if (!is_used[j]) continue;
      const double value = std::abs(solution[j]) > rounding ? solution[j] / units[j] : 0;
      if (!coefficients[j].allows(value)) return {};
      values[coefficients[j].place] = value;
    }
    return basis.size();
  }

  /// Those of the `chosen` rows that have the commonest outcome: of them all, or of those with the same
  /// predictors.
  std::vector<bool> ties(std::vector<bool> chosen, bool by_predictors) const {
    std::vector<Point> predictors(outcomes.size());
    for (const Design::Row row : by_predictors ? design.rows : std::vector<Design::Row>()) {
      for (std::size_t k = row.first; k < row.end; ++k)
        predictors[row.number].insert(predictors[row.number].end(),
                                      {1.0 * design.columns[k], design.values[k]});
    }
    std::map<Point, std::map<double, std::vector<std::size_t>>> groups;
    for (std::size_t i = 0; i < outcomes.size(); ++i) {
      if (chosen[i]) groups[predictors[i]][outcomes[i]].push_back(i);
    }
    chosen.assign(chosen.size(), false);
    for (const auto& [predictor, rows] : groups) {
      const auto commonest =
          std::ranges::max_element(rows, {}, [](const auto& tie) { return tie.second.size(); });
      for (const std::size_t i : commonest->second) chosen[i] = true;
    }
    return chosen;
  }
};

std::optional<Regression> regression_of(const model::Model& model, const Site& site,
                                        const dist::LocationScale& form, const Point& values) {
  std::vector<Expr> free = model.unknowns();
  const std::vector<Expr> in_location = graph::inputs_of(form.location);
  const std::vector<Expr> in_scale = graph::inputs_of(form.scale);
  std::erase_if(free, [&](Expr x) {
    return std::ranges::count(in_location, x) == 0 || std::ranges::count(in_scale, x) > 0;
  });
  if (total_size(free) > Design::most_columns) return {};
  const auto affine = graph::affine_form(broadcast(form.location, site.batch), free, Design::most_entries);
  if (!affine) return {};
  const auto evaluate = [&](Expr x) { return Terms(model.unknowns(), {&x, 1}).at(values); };
  return Regression{evaluate(form.of_log ? log(site.value) : site.value), evaluate(affine->offset),
                    Design(*affine, evaluate(affine->coefficients), total_size(free)),
                    elements_of(model, free)};
}

/// Whether the sum of the terms at three even steps curves downwards. A lognormal prior does so, and in the
/// end outweighs any number of rows.
bool bends_down(Point near, const Point& middle, const Point& far) {
  for (std::size_t i = 0; i < near.size(); ++i) near[i] = (near[i] + far[i]) / 2;
  return !holds_up(middle, near, 0.01);
}

[[noreturn]] void fail_exact_fit(const Site& scale, const Site& likelihood, std::size_t rows) {
  fail(scale.where,
       format("the posterior is improper: {} of {} can be fitted exactly, which gives infinite weight to "
              "values of {} that leave no noise",
              count_of(rows, "value"), likelihood.name, scale.name),
       format("give {} a prior that falls away there, such as lognormal(…); if the data were rounded, model "
              "the rounding",
              scale.name),
       {{likelihood.where.locate(), "this is the likelihood"}});
}

/// Under such a likelihood, the rows that are not fitted cost only a power of the scale.
bool has_power_tails(const Site& site) {
  return site.distribution.family->name == "cauchy" || site.distribution.family->name == "student_t";
}

/// `first_term` is where the site's density starts among the terms of the model's.
void check(const model::Model& model, const Site& site, const dist::LocationScale& form, const Point& values,
           std::size_t first_term) {
  const std::optional<Regression> regression = regression_of(model, site, form, values);
  if (!regression) return;
  const Expr log_scale = broadcast(log(form.scale), site.batch);
  Terms log_scales(model.unknowns(), {&log_scale, 1});
  std::vector<Element> elements = elements_of(model, graph::inputs_of(form.scale));
  std::erase_if(elements, [](const Element& element) { return element.site->value->range.lower < 0; });
  elements.resize(std::min(elements.size(), most_scales));

  std::optional<Terms> terms;
  for (const Element& element : elements) {
    for (const double step : {-stride, stride}) {
      const auto moved = [&](Point point, int steps) {
        point[element.place] *= std::exp(steps * step);
        return point;
      };
      if (!element.allows(moved(values, 3)[element.place])) continue;
      const Point near_scales = log_scales.at(moved(values, 1));
      const Point far_scales = log_scales.at(moved(values, 2));
      std::vector<bool> shrinks(near_scales.size());
      double shrinkage = 0;
      for (std::size_t i = 0; i < shrinks.size(); ++i) {
        shrinks[i] = near_scales[i] - far_scales[i] > 1;
        if (shrinks[i]) shrinkage = std::max(shrinkage, near_scales[i] - far_scales[i]);
      }
      if (shrinkage == 0) continue;

      const auto fit_exactly = [&](const std::vector<bool>& chosen) {
        Point fitted = values;
        const auto rank = regression->fit(chosen, fitted);
        if (!rank) return;
        if (!terms) terms.emplace(model);
        const auto terms_after = [&](int steps) {
          Point all = terms->at(moved(fitted, steps));
          const Point scales = log_scales.at(moved(values, steps));
          // The residuals that rounding leaves would swamp these rows' densities.
          for (std::size_t i = 0; i < chosen.size(); ++i) {
            if (chosen[i]) all[first_term + i] = -scales[i];
          }
          return all;
        };
        const Point near = terms_after(1);
        const Point far = terms_after(2);
        if (holds_up(near, far, step - static_cast<double>(*rank) * shrinkage) &&
            !bends_down(near, far, terms_after(3)))
          fail_exact_fit(*element.site, site, std::ranges::count(chosen, true));
      };
      fit_exactly(shrinks);
      if (!has_power_tails(site)) continue;
      for (const bool by_predictors : {false, true}) fit_exactly(regression->ties(shrinks, by_predictors));
    }
  }
}

}  // namespace

void require_no_exact_fit(const model::Model& model, const Point& values) {
  std::size_t first_term = 0;
  std::size_t checked = 0;
  for (const Site& site : model.sites) {
    if (site.role == Site::Role::observed && site.value->shape == site.batch && !site.value->varies &&
        site.log_density->shape == site.batch) {
      const auto form = dist::location_scale(site.distribution);
      if (form && form->scale->varies && checked++ < most_likelihoods)
        check(model, site, *form, values, first_term);
    }
    first_term += site.log_density->size;
  }
}

}  // namespace bmi::target
