// Each family's stated information, against the expectation of its squared score.

#include "dist/information.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numeric>
#include <set>

#include "dist/batch.hpp"
#include "dist/ignorance/tilt.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

/// Outcomes with their probabilities: all of them, a quadrature rule, or else a sample.
struct Outcomes {
  Array x;
  std::vector<double> weights;
  double tolerance = 1e-6;
};

Outcomes outcomes_of(const Specification& specification) {
  Graph graph;
  const Distribution d = with_constants(graph, specification);
  const Support where = support(graph, d);
  Outcomes found;
  if (where.kind == Support::Kind::integer) {
    const Expr all = sequence(graph, 0, 2000);
    found = {{all->shape, all->values->copy()}, exec::evaluate(exp(log_density(d, all)))->copy()};
  } else if (where.kind == Support::Kind::real) {
    std::vector<double> levels;
    for (const double half : {0.0, 0.5}) {
      for (const Atom& node : unit_rule()) {
        if (std::min(node.x, 1 - node.x) < 1e-13) continue;
        levels.push_back(half + node.x / 2);
        found.weights.push_back(std::exp(node.log_weight) / 2);
      }
    }
    found.x = {{levels.size()}, exec::evaluate(quantile(d, graph.constant({levels.size()}, levels)))->copy()};
  } else {
    constexpr std::size_t count = 20'000;
    Rng rng(1);
    found = {{joined({count}, event_shape(d)), draw(d, {count}, rng, graph.constant(7))},
             std::vector(count, 1.0 / count),
             0.07};
  }
  return found;
}

/// A direction that keeps a matrix symmetric or triangular, and probabilities summing to 1.
Array direction(Domain domain, Array at, double size) {
  const std::size_t length = at.shape.empty() ? 1 : at.shape.back();
  for (std::size_t i = 0; i < at.values.size(); ++i) {
    const std::size_t antidiagonal = i / length + i % length;
    at.values[i] *= size / static_cast<double>(1 + antidiagonal);
  }
  if (domain == Domain::simplex) at.values.back() -= std::accumulate(at.values.begin(), at.values.end(), 0.0);
  return at;
}

/// Checks the information along a line that moves the chosen arguments, unless it is not stated.
bool check_along(const Specification& specification, const Outcomes& outcomes,
                 const std::vector<std::size_t>& moved) {
  Graph graph;
  Unknowns unknowns;
  Distribution d = with_constants(graph, specification);
  std::vector<Expr> changes;
  for (const std::size_t i : moved) {
    d.args[i] = unknowns.add(graph, specification.args[i]);
    const double size = i % 2 == 0 ? 1 : -0.7;
    changes.push_back(
        constant(graph, direction(d.family->parameters[i].domain, specification.args[i], size)));
  }
  graph::Tangents tangents(unknowns.inputs, changes);
  const Expr x = constant(graph, outcomes.x);
  const auto stated = information(d, x, tangents);
  if (std::holds_alternative<NoInformation>(stated)) return false;

  Expr total = graph.constant(0);
  for (const BatchSquare& term : std::get<0>(stated))
    total = total + term.copies * sum(chain(exp(term.log_weight), square(term.change)));
  const double found = unknowns.evaluate(total)[0] / static_cast<double>(outcomes.weights.size());
  const Expr score = tangents(log_density(d, x));
  const double expected =
      unknowns.evaluate(sum(chain(graph.constant(score->shape, outcomes.weights), square(score))))[0];
  CHECK_MESSAGE(close(found, expected, outcomes.tolerance, 1e-30), "moving ", moved.size(), " from argument ",
                moved[0], ": ", found, " should be ", expected);
  return true;
}

/// Moves each argument alone, and then together all those for which it is stated. Gives the names of the
/// others.
std::vector<std::string> check_information(const Specification& specification) {
  const Outcomes outcomes = outcomes_of(specification);
  std::vector<std::size_t> stated;
  std::vector<std::string> unstated;
  for (std::size_t i = 0; i < specification.args.size(); ++i) {
    const Parameter& parameter = specification.family->parameters[i];
    if (parameter.domain == Domain::count || parameter.domain == Domain::integer ||
        parameter.domain == Domain::size)
      continue;
    if (check_along(specification, outcomes, {i})) {
      stated.push_back(i);
    } else {
      unstated.push_back(std::string(specification.family->name) + " " + std::string(parameter.name));
    }
  }
  if (stated.size() > 1) CHECK(check_along(specification, outcomes, stated));
  return unstated;
}

TEST_CASE("the information is the expected square of the score") {
  std::set<std::string> unstated;
  for (const Case& c : reference_cases()) {
    Graph graph;
    const Distribution d = with_constants(graph, c.specification);
    if (c.is_extreme || !d.parts.empty() || !is_normalised(d)) continue;
    INFO(c.text);
    for (const std::string& name : check_information(c.specification)) unstated.insert(name);
  }
  CHECK(unstated == std::set<std::string>{"flat lower", "flat upper", "inv_wishart df", "lkj eta",
                                          "log_uniform lower", "log_uniform upper", "mv_student_t df",
                                          "neg_binomial dispersion", "pareto minimum", "uniform lower",
                                          "uniform upper", "wishart df"});
}

TEST_CASE("the information keeps its digits as a shape grows") {
  for (const char* text :
       {"student_t ( df 150 location 1 scale 2 )", "student_t ( df 400 location 1 scale 2 )",
        "gamma ( shape 5000 rate 2 )", "skew_normal ( location 1 scale 2 shape 40 )"}) {
    INFO(std::string(text));
    CHECK(check_information(parse(text)).empty());
  }
}

}  // namespace
}  // namespace bmi::dist::testing
