#include "dist/batch.hpp"
#include "graph/scan.hpp"
#include "graph/traverse.hpp"
#include "math/constants.hpp"
#include "predict/steps.hpp"

namespace bmi::predict {
namespace {

/// Outcomes as a function of their arguments and of some noise.
struct Innovation {
  Outcomes noise;
  Expr value;
};

/// `x`, which has the shape of the outcomes, or NaN where the arguments of `d` are invalid.
Expr if_valid(const dist::Distribution& d, Expr x) {
  for (const dist::Requirement& need : dist::requirements(d)) {
    x = select(dist::for_elements(need.holds, dist::event_shape(d)), x, math::not_a_number);
  }
  return x;
}

/// The quantile of a Poisson or a binomial, at a `u` that a random stream can give; empty for other families.
/// Cornish and Fisher's expansion is within 32 of it there, so a search takes 6 steps where others take 66.
Expr count_quantile(const dist::Distribution& d, Expr u) {
  constexpr int steps = 6;
  const bool is_binomial = d.family->name == "binomial";
  if (!is_binomial && d.family->name != "poisson") return {};
  const Expr p = is_binomial ? d.args[1] : u->graph->constant(0);
  const Expr mean = is_binomial ? d.args[0] * p : d.args[0];
  const Expr z = probit(u);
  Expr too_few =
      floor(mean + sqrt(mean * (1 - p)) * z + (1 - 2 * p) * (square(z) - 1) / 6) - (1 << (steps - 1));
  for (int step = steps; step-- > 0;) {
    const Expr next = too_few + (1 << step);
    too_few = select(dist::log_cdf(d, next) < log(u), next, too_few);
  }
  return if_valid(d, too_few + 1);
}

Innovation by_inversion(const Outcomes& outcomes) {
  graph::Graph& graph = *outcomes.value->graph;
  const Expr u = graph.input(outcomes.batch, {.lower = 0, .upper = 1});
  const dist::Distribution uniform{dist::families_named("uniform").front(),
                                   {graph.constant(0), graph.constant(1)}};
  const Expr count = count_quantile(outcomes.distribution, u);
  return {{u, outcomes.batch, uniform}, count ? count : dist::quantile(outcomes.distribution, u)};
}

bool can_shift(const dist::Distribution& d, std::span<const Expr> unknowns) {
  return dist::location_scale(d) && graph::dependents(arguments_of(dist::standardised(d)), unknowns).empty();
}

/// It keeps a random walk linear, and is far cheaper than a quantile.
Innovation by_shifting(const Outcomes& outcomes) {
  const dist::Distribution& d = outcomes.distribution;
  const dist::LocationScale form = dist::location_scale(d).value();
  const Shape& shape = outcomes.value->shape;
  const Shape event = dist::event_shape(d);
  const Expr noise = outcomes.value->graph->input(shape);
  const Expr z = if_valid(d, form.of_log ? log(noise) : noise);
  const Expr scaled =
      event.empty()
          ? form.scale * z
          : reshape(matmul(dist::for_batch(form.scale, dist::joined(shape, event)), repeat_after(z, {1})),
                    shape);
  const Expr value = dist::for_batch(form.location, shape) + scaled;
  return {{noise, outcomes.batch, dist::standardised(d)}, form.of_log ? exp(value) : value};
}

}  // namespace

bool can_recur(const dist::Distribution& d, std::span<const Expr> unknowns) {
  return dist::has_cdf(d) || can_shift(d, unknowns);
}

std::vector<Step> recurrence_steps(std::span<const Outcomes> cycle,
                                   std::span<const model::Checkpoint> checkpoints) {
  std::vector<Expr> unknowns;
  for (const Outcomes& outcomes : cycle) unknowns.push_back(outcomes.value);
  for (const model::Checkpoint& checkpoint : checkpoints) unknowns.push_back(checkpoint.input);

  std::vector<Step> steps;
  std::vector<Expr> definitions;
  std::size_t size = 0;
  for (const Outcomes& outcomes : cycle) {
    const Innovation innovation =
        can_shift(outcomes.distribution, unknowns) ? by_shifting(outcomes) : by_inversion(outcomes);
    steps.push_back(direct_step(innovation.noise));
    definitions.push_back(graph::broadcast(innovation.value, outcomes.value->shape));
    size += outcomes.value->size;
  }
  for (const model::Checkpoint& checkpoint : checkpoints) definitions.push_back(checkpoint.formula);

  steps.push_back(formula_step(unknowns, graph::resolve(unknowns, definitions)));
  steps.back().size = size;
  return steps;
}

}  // namespace bmi::predict
