#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/format.hpp"
#include "dist/batch.hpp"
#include "dist/conditions.hpp"
#include "dist/ignorance/tilt.hpp"
#include "dist/ignorance/tilted.hpp"
#include "exec/program.hpp"

namespace bmi::dist {
namespace {

using Solution = std::variant<Distribution, std::string>;

constexpr double widest_values = 1e5;

/// A truncated normal whose location is more scales than this from the mean would lose its digits.
constexpr double farthest_location = 30;

/// Empty if the argument was left out.
Expr stated(Expr arg) { return std::isnan(uniform_value(arg).value_or(0)) ? Expr() : arg; }

std::string no_solution(std::string_view why) { return format("maxent has no solution: {}", why); }

std::string describe(std::optional<double> mean, std::optional<double> sd) {
  if (mean && sd) return format("a mean of {} and an sd of {}", *mean, *sd);
  return mean ? format("a mean of {}", *mean) : format("an sd of {}", *sd);
}

/// Why these cannot be solved for numerically, if they cannot.
std::string unsolvable(const Distribution& d, Expr mean, Expr sd) {
  if (std::ranges::any_of(d.args, [](Expr arg) { return arg->varies; })) {
    return "maxent solves these constraints once, so they cannot depend on parameters";
  }
  if (mean && !is_always(abs(mean) < infinity)) return "the mean of maxent must be finite";
  if (sd && !is_always(logical_and(sd > 0, sd < infinity)))
    return "the sd of maxent must be positive and finite";
  return {};
}

/// The constraints on one continuous value that has a bound.
struct Constraints {
  double lower = 0, upper = 0, mean = 0;
  std::optional<double> sd;

  auto operator<=>(const Constraints&) const = default;
};

std::variant<Tilt, std::string> solve_one(const Constraints& c) {
  const double nearer = std::min(c.mean - c.lower, c.upper - c.mean);
  if (!(nearer > 0))
    return no_solution(format("a mean of {} is not between {} and {}", c.mean, c.lower, c.upper));
  const double widest = std::sqrt(c.mean - c.lower) * std::sqrt(c.upper - c.mean);
  if (c.sd >= widest * (1 - 1e-12)) {
    return no_solution(
        format("between {} and {}, a mean of {} needs an sd below {:.6g}", c.lower, c.upper, c.mean, widest));
  }
  if (widest == infinity && c.sd > nearer * (1 + 1e-12)) {
    return no_solution(format(
        "with one bound, the entropy has no maximum if the sd is above the mean's distance from it, {}",
        nearer));
  }
  // The rule is laid out from the mean, so that a distant origin costs no digits.
  const double scale = c.sd.value_or(nearer);
  const double reach = scale > nearer && widest < infinity ? infinity : tilted_reach * scale;
  std::vector<Atom> atoms;
  for (const double length : {std::max(c.lower - c.mean, -reach), std::min(c.upper - c.mean, reach)}) {
    for (const Atom& node : unit_rule())
      atoms.push_back({length * node.x, node.log_weight + std::log(std::abs(length))});
  }
  std::optional<Tilt> tilt = tilt_to(atoms, 0, c.sd);
  if (!tilt)
    return format("maxent cannot be solved accurately for {} with these bounds", describe(c.mean, c.sd));
  tilt->centre = c.mean;
  if (reach < std::max(c.mean - c.lower, c.upper - c.mean)) tilt->quadratic = std::min(tilt->quadratic, 0.0);
  return *tilt;
}

/// One tilt for each member of `batch`, as a truncated normal if they all are.
Distribution from_tilts(std::span<const Tilt> tilts, const Shape& batch, Expr lower, Expr upper) {
  const auto column = [&](double Tilt::* field) {
    std::vector<double> values;
    for (const Tilt& tilt : tilts) values.push_back(tilt.*field);
    return lower->graph->constant(batch, std::move(values));
  };
  const Expr centre = column(&Tilt::centre);
  const Expr scale = column(&Tilt::scale);
  const Expr linear = column(&Tilt::linear);
  const Expr quadratic = column(&Tilt::quadratic);
  const Expr precision = -2 * quadratic;
  if (is_always(logical_and(precision > 1e-3, abs(linear) < farthest_location * sqrt(precision)))) {
    return named("truncated", {lower, upper},
                 {named("normal", {centre + scale * linear / precision, scale / sqrt(precision)})});
  }
  return tilted({lower, upper, centre, scale, linear, quadratic, column(&Tilt::log_total)});
}

Solution solve_numerically(const Distribution& d, Expr mean, Expr sd, Expr lower, Expr upper) {
  if (std::string why = unsolvable(d, mean, sd); !why.empty()) return why;
  if (!is_always(lower < upper)) return "the lower bound of maxent must be below its upper bound";
  Shape batch;
  for (const Expr arg : d.args) batch = longer(batch, arg->shape);
  const auto values = [&](Expr x) { return exec::evaluate(broadcast(x, batch)); };
  const std::array columns{values(lower), values(upper), values(mean), values(sd ? sd : mean)};
  std::map<Constraints, Tilt> solved;
  std::vector<Tilt> tilts;
  for (std::size_t i = 0; i < size_of(batch); ++i) {
    const Constraints c{(*columns[0])[i], (*columns[1])[i], (*columns[2])[i],
                        sd ? std::optional((*columns[3])[i]) : std::nullopt};
    if (!solved.contains(c)) {
      const auto found = solve_one(c);
      if (const auto* why = std::get_if<std::string>(&found)) return *why;
      solved[c] = std::get<Tilt>(found);
    }
    tilts.push_back(solved[c]);
  }
  return from_tilts(tilts, batch, lower, upper);
}

/// It falls away from its one bound, upwards if `direction` is 1 and downwards if it is -1.
Solution exponential_from(Expr mean, Expr lower, Expr upper, double direction) {
  Graph& graph = *mean->graph;
  const Expr distance = direction > 0 ? mean - lower : upper - mean;
  if (!distance->varies && !is_always(distance > 0)) return no_solution("the mean must lie inside the bound");
  if (direction > 0 && is_always(equal(lower, 0))) return named("exponential", {1 / mean});
  return tilted(
      {lower, upper, mean, distance, graph.constant(-direction), graph.constant(0), 1 + log(distance)});
}

Solution solve_continuous(const Distribution& d) {
  const Expr mean = stated(d.args[0]);
  const Expr sd = stated(d.args[1]);
  const Expr lower = d.args[2];
  const Expr upper = d.args[3];
  const bool has_lower = !is_always(lower <= -infinity);
  const bool has_upper = !is_always(upper >= infinity);
  if (!has_lower && !has_upper) {
    if (mean && sd) return named("normal", {mean, sd});
    if (sd)
      return "maxent has no single solution: a normal with this sd may have any mean, so state the mean";
  }
  if (has_lower && has_upper) {
    if (!mean && !sd) return named("uniform", {lower, upper});
    // With the mean left free, the entropy is greatest when it is central.
    return solve_numerically(d, mean ? mean : 0.5 * lower + 0.5 * upper, sd, lower, upper);
  }
  if (!mean || (!sd && !has_lower && !has_upper)) {
    return no_solution(
        "the entropy has no maximum unless there are two bounds, or a mean with an sd or a bound");
  }
  if (sd && !is_always(equal(sd, has_lower ? mean - lower : upper - mean)))
    return solve_numerically(d, mean, sd, lower, upper);
  return exponential_from(mean, lower, upper, has_lower ? 1 : -1);
}

/// The tilted probabilities of the atoms, with zeros in their gaps.
Distribution on_values(Graph& graph, std::span<const Atom> atoms, const Tilt& tilt) {
  const double least = atoms.front().x;
  const auto count = static_cast<std::size_t>(atoms.back().x - least) + 1;
  if (count == atoms.size() && tilt.linear == 0 && tilt.quadratic == 0) {
    return named("discrete_uniform", {graph.constant(least), graph.constant(atoms.back().x)});
  }
  std::vector<double> masses(count);
  for (const Atom& atom : atoms)
    masses[static_cast<std::size_t>(atom.x - least)] = std::exp(tilt.log_density(atom.x));
  const Expr p = graph.constant({count}, std::move(masses));
  return least == 1 ? named("categorical", {p}) : tabulated(graph.constant(least), p);
}

Solution solve_discrete(const Distribution& d) {
  const Expr values = d.args[0];
  if (std::string why = unsolvable(d, stated(d.args[1]), stated(d.args[2])); !why.empty()) return why;
  if (values->shape.size() != 1 || values->size == 0 || d.args[1]->size != 1 || d.args[2]->size != 1) {
    return "maxent takes one vector of values, with one mean and one sd";
  }
  if (!is_always(logical_and(is_whole(values), abs(values) < infinity))) {
    return "the values of maxent must be whole numbers; change their unit, and divide by it afterwards";
  }
  std::vector<double> sorted = exec::evaluate(values)->copy();
  std::ranges::sort(sorted);
  if (std::ranges::adjacent_find(sorted) != sorted.end()) return "the values of maxent must all differ";
  if (sorted.back() - sorted.front() > widest_values) {
    return format("the values of maxent must lie within {} of one another", widest_values);
  }
  std::vector<Atom> atoms;
  for (const double value : sorted) atoms.push_back({value});
  const auto number = [](Expr arg) {
    return stated(arg) ? std::optional(exec::evaluate(arg)->front()) : std::nullopt;
  };
  const std::optional<double> mean = number(d.args[1]);
  const std::optional<double> sd = number(d.args[2]);

  std::vector<Tilt> best;
  if (mean) {
    if (const auto tilt = tilt_to(atoms, *mean, sd)) best.push_back(*tilt);
  } else {
    best = sd ? tilts_to_sd(atoms, *sd)
              : std::vector{Tilt{.log_total = std::log(static_cast<double>(atoms.size()))}};
  }
  if (best.size() == 1) return on_values(*values->graph, atoms, best[0]);
  if (!mean && 2 * *sd <= sorted.back() - sorted.front()) {
    return "maxent has no single solution: several means give this sd the same entropy, so state the mean";
  }
  return no_solution(format("no distribution on these values has {}", describe(mean, sd)));
}

}  // namespace

std::vector<Family> maxent_families() {
  const Parameter mean{"mean", Domain::real, true, not_a_number};
  const Parameter sd{"sd", Domain::positive, true, not_a_number};
  return {
      {.name = "maxent", .parameters = {mean, sd, optional_lower, optional_upper}, .solve = solve_continuous},
      {.name = "maxent",
       .parameters = {{"values", Domain::real_vector, true}, mean, sd},
       .solve = solve_discrete}};
}

}  // namespace bmi::dist
