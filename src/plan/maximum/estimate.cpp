#include <algorithm>
#include <cmath>
#include <tuple>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "plan/draws/draw_table.hpp"
#include "plan/maximum/maximum.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using graph::infinity;
using target::Point;

/// The bounds of each element of a block, given the other parameters.
std::pair<Expr, Expr> bounds_of(const target::Block& block) {
  const Expr value = block.site->value;
  const auto filled = [&](Expr bound, double otherwise) {
    return graph::broadcast(bound ? bound : value->graph->constant(otherwise), value->shape);
  };
  switch (block.support.kind) {
    case dist::Support::Kind::simplex: return {filled({}, 0), filled({}, 1)};
    case dist::Support::Kind::correlation: return {filled({}, -1), filled({}, 1)};
    case dist::Support::Kind::positive_definite:
      return {select(graph::triangle(value, 0, 1), 0.0, -infinity), filled({}, infinity)};
    default: return {filled(block.support.lower, -infinity), filled(block.support.upper, infinity)};
  }
}

/// The point `errors` standard errors from the estimate on the scale that stretches `range` over the whole
/// line: the log of the distance to a single bound, or the logit between two.
double wald_limit(const Quantity& quantity, const graph::Range& range, double errors) {
  const double below = quantity.estimate - range.lower;
  const double above = range.upper - quantity.estimate;
  const double slope = 1 / below + 1 / above;
  const double step = errors * quantity.se;
  if (slope == 0) return quantity.estimate + step;
  // Written as a change in the estimate, so that distant bounds cost no digits.
  const double change = 1 / (slope / std::expm1(std::abs(step) * slope) + 1 / (step > 0 ? above : below));
  return std::clamp(quantity.estimate + std::copysign(change, step), range.lower, range.upper);
}

class Estimates {
 public:
  Estimates(const Problem& problem, Maximum& maximum, Fit& fit)
      : problem_(problem),
        fit_(fit),
        maximum_(maximum),
        objective_(maximum_.objective()),
        summit_(maximum_.summit()) {
    std::vector<Expr> lower;
    std::vector<Expr> upper;
    for (const target::Block& block : maximum_.target().blocks()) {
      std::tie(lower.emplace_back(), upper.emplace_back()) = bounds_of(block);
    }
    lower_ = objective_.evaluate(lower, summit_.position);
    upper_ = objective_.evaluate(upper, summit_.position);
  }

  void report() {
    const std::vector<Expr> values = values_of(problem_.kept);
    const Point estimates = objective_.evaluate(values, summit_.position);
    const Point errors = objective_.spread(values, summit_.position, summit_.axes);
    const Point blunt =
        summit_.is_on_kink ? objective_.spread(values, summit_.position, summit_.blunt_axes) : errors;

    fit_.quantities = named_quantities(problem_.kept);
    std::size_t next = 0;
    for (const model::Variable* variable : problem_.kept) {
      for (std::size_t i = 0; i < variable->value->size; ++i, ++next) {
        fit_.quantities[next].estimate = estimates[next];
        add_error(fit_.quantities[next], range_of(*variable, i), errors[next], blunt[next]);
      }
    }
    remark("on a boundary", on_boundary_);
    remark("on a kink, or level between two,", on_kink_);
    fit_.log_likelihood = log_likelihood();
  }

 private:
  graph::Range range_of(const model::Variable& variable, std::size_t element) {
    if (const auto unknown = maximum_.unknown_at(variable, element))
      return {lower_[*unknown], upper_[*unknown]};
    const graph::Range& stated = variable.value->range;
    const graph::Range& narrowed = objective_.in_coordinates(variable.value)->range;
    return {std::max(stated.lower, narrowed.lower), std::min(stated.upper, narrowed.upper)};
  }

  void add_error(Quantity& quantity, const graph::Range& range, double error, double blunt_error) {
    const bool is_inside = quantity.estimate > range.lower && quantity.estimate < range.upper;
    const bool is_pinned = summit_.axes.size() < summit_.position.size();
    if (!is_inside || !(error > 0) || !std::isfinite(error)) {
      if (is_pinned && !is_inside && !quantity.is_report) on_boundary_.push_back(quantity.name);
    } else if (!(std::abs(error - blunt_error) < 0.01 * error)) {
      if (!quantity.is_report) on_kink_.push_back(quantity.name);
    } else {
      const double half_width = normal_half_width(problem_.options);
      quantity.se = error;
      quantity.lower = wald_limit(quantity, range, -half_width);
      quantity.upper = wald_limit(quantity, range, half_width);
    }
  }

  void remark(std::string_view where, const std::vector<std::string>& names) {
    if (names.empty()) return;
    fit_.notes.push_back(
        format("The maximum is {} in {}, which therefore {} no standard error. Those of the other quantities "
               "take {} as known.",
               where, some_of(names), names.size() == 1 ? "has" : "have", names.size() == 1 ? "it" : "them"));
  }

  double log_likelihood() {
    std::vector<Expr> terms;
    for (const model::Site& site : problem_.model.sites) {
      if (site.role != model::Site::Role::latent) terms.push_back(site.log_density);
    }
    // Without its guards, which rounding can fail where the maximum is on a bound that moves.
    const Expr total = target::total(*problem_.model.graph, terms).smooth;
    return objective_.evaluate({&total, 1}, summit_.position).front();
  }

  const Problem& problem_;
  Fit& fit_;
  Maximum& maximum_;
  target::Objective& objective_;
  const sample::Summit& summit_;
  Point lower_;  ///< For each element of the unknowns.
  Point upper_;
  std::vector<std::string> on_boundary_;
  std::vector<std::string> on_kink_;
};

/// The likelihood integrates over missing cells. Maximising over them would fit each perfectly, and so bias
/// the rest.
void require_complete_data(const model::Model& model) {
  const auto site = std::ranges::find_if(model.sites, &model::Site::is_missing_data);
  if (site == model.sites.end()) return;
  fail(site->where,
       format("{} has missing cells that the model needs, and maximising over them would bias the estimates",
              site->name),
       "leave the method to bmi, which integrates over them, or remove the incomplete rows");
}

Plan estimating_plan(const Problem& problem, Method method, target::Criterion criterion) {
  if (problem.options.draw_exact) {
    fail_usage("a point estimate has no draws to write",
               "the method 'laplace' draws from a normal approximation");
  }
  require_complete_data(problem.model);
  require_maximisable(problem.model, criterion);
  return {method, "", [&problem, criterion](Fit& fit) {
            Maximum maximum(problem, criterion);
            if (maximum.confirm(fit)) Estimates(problem, maximum, fit).report();
          }};
}

}  // namespace

Proposal propose_mle(const Problem& problem) {
  return estimating_plan(problem, Method::mle, target::Criterion::likelihood);
}

Proposal propose_map(const Problem& problem) {
  return estimating_plan(problem, Method::map, target::Criterion::posterior);
}

}  // namespace bmi::plan
