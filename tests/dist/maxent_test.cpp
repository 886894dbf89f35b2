// A density of the form exp(a x + b x²) that meets the constraints is the one of greatest entropy. So each
// solution is checked by integrating it.

#include <doctest/doctest.h>

#include <cmath>

#include "dist/batch.hpp"
#include "dist/formula.hpp"
#include "exec/program.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

struct Maxent {
  Graph graph;

  std::variant<Distribution, std::string> solve(const std::string& constraints) {
    const Distribution d = with_constants(graph, parse("maxent ( " + constraints + " )"));
    return d.family->solve(d);
  }
  Distribution solved(const std::string& constraints) { return std::get<Distribution>(solve(constraints)); }

  static double value(Expr x) { return exec::evaluate(x)->front(); }

  static void check_moments(Expr x, Expr masses, double mean, std::optional<double> sd) {
    CHECK(close(value(sum(masses)), 1, 1e-8));
    CHECK(close(value(sum(masses * x)), mean, 1e-8));
    if (sd) CHECK(close(std::sqrt(value(sum(masses * square(x - mean)))), *sd, 1e-7));
  }

  /// By Simpson's rule over a range that holds the mass.
  void check_continuous(const std::string& constraints, double from, double to, double mean,
                        std::optional<double> sd = {}) {
    INFO(constraints);
    constexpr std::size_t steps = 40'000;
    const Distribution d = solved(constraints);
    const Expr index = sequence(graph, 0, steps + 1);
    const Expr x = from + (to - from) * (index / steps);
    const Expr weights = select(equal(index * (steps - index), 0), 1, 2 + 2 * (index - 2 * floor(index / 2)));
    check_moments(x, exp(log_density(d, x)) * weights * ((to - from) / steps / 3), mean, sd);

    const Expr levels = graph.constant({3}, {0.001, 0.4, 0.97});
    const Values quantiles = exec::evaluate(quantile(d, levels));
    for (std::size_t i = 0; i < 3; ++i) {
      const Expr below = from + ((*quantiles)[i] - from) * (index / steps);
      const Expr mass = sum(exp(log_density(d, below)) * weights) * (((*quantiles)[i] - from) / steps / 3);
      CHECK(close(value(mass), (*levels->values)[i], 1e-7));
    }
  }

  void check_discrete(const std::string& constraints, double mean, std::optional<double> sd = {}) {
    INFO(constraints);
    const Expr x = sequence(graph, -20, 60);
    check_moments(x, exp(log_density(solved(constraints), x)), mean, sd);
  }
};

TEST_CASE_FIXTURE(Maxent, "maxent is a known family where there is one") {
  const auto family = [&](const std::string& constraints) {
    return std::string(solved(constraints).family->name);
  };
  CHECK(family("mean 1 sd 3") == "normal");
  CHECK(family("mean 2 lower 0") == "exponential");
  CHECK(family("mean 2 sd 2 lower 0") == "exponential");
  CHECK(family("lower -1 upper 4") == "uniform");
  CHECK(family("mean 2 sd 1 lower 0") == "truncated");
  CHECK(family("values [ 3 4 5 ]") == "discrete_uniform");
  CHECK(family("values [ 1 2 3 ] mean 1.5") == "categorical");
}

TEST_CASE_FIXTURE(Maxent, "continuous solutions meet their constraints") {
  check_continuous("mean -1 lower -3", -3, 80, -1, 2);
  check_continuous("mean 1 upper 4", -120, 4, 1, 3);
  check_continuous("mean 1.25 lower 0 upper 4", 0, 4, 1.25);
  check_continuous("mean 2 lower 0 upper 4", 0, 4, 2, 4 / std::sqrt(12.0));
  check_continuous("mean 0.001 lower 0 upper 1e6", 0, 0.04, 0.001, 0.001);
  check_continuous("mean 1.5 sd 0.875 lower 0 upper 4", 0, 4, 1.5, 0.875);
  check_continuous("mean 0.5 sd 0.001 lower 0 upper 1", 0.49, 0.51, 0.5, 0.001);
  check_continuous("mean 0.4 sd 0.45 lower 0 upper 1", 0, 1, 0.4, 0.45);
  check_continuous("mean 1 sd 1.5 lower 0 upper 30", 0, 30, 1, 1.5);
  check_continuous("mean 1 sd 0.9999 lower 0", 0, 40, 1, 0.9999);
  check_continuous("mean -2 sd 1.5 upper 0", -30, 0, -2, 1.5);
  check_continuous("sd 0.2 lower 0 upper 1", 0, 1, 0.5, 0.2);
  check_continuous("sd 0.4 lower 0 upper 1", 0, 1, 0.5, 0.4);
}

TEST_CASE_FIXTURE(Maxent, "discrete solutions meet their constraints") {
  check_discrete("values [ 1 2 3 4 5 6 ] mean 4.5", 4.5);
  check_discrete("values [ 1 2 3 4 5 6 ] mean 6", 6);
  check_discrete("values [ 10 -2 0 3 ] mean 2 sd 4", 2, 4);
  check_discrete("values [ 0 1 ] mean 0.2 sd 0.4", 0.2, 0.4);
  check_discrete("values [ 1 2 3 4 5 6 ] sd 1.2", 3.5, 1.2);
  check_discrete("values [ 1 2 3 4 5 6 ] sd 2.2", 3.5, 2.2);
  check_discrete("values [ 1 2 3 4 5 6 ] sd 2.5", 3.5, 2.5);
  check_discrete("values [ 0 2 7 ]", 3);
}

TEST_CASE_FIXTURE(Maxent, "constraints with no solution, or with several, are refused") {
  const auto says = [&](const std::string& constraints, const std::string& text) {
    const auto found = solve(constraints);
    const auto* why = std::get_if<std::string>(&found);
    CHECK_MESSAGE((why && why->find(text) != std::string::npos), constraints, ": ", (why ? *why : "solved"));
  };
  for (const char* constraints :
       {"", "mean 1", "lower 0", "sd 1 lower 0", "mean 1 sd 2 lower 0", "mean -1 lower 0",
        "mean 2 lower 0 upper 1", "mean 0.5 sd 0.5 lower 0 upper 1", "values [ 1 2 3 ] mean 4",
        "values [ 1 2 3 ] mean 1.5 sd 0.1", "values [ 1 2 3 ] sd 1.1"}) {
    says(constraints, "has no solution");
  }
  for (const char* constraints : {"sd 1", "values [ 0 1 ] sd 0.3", "values [ 1 2 3 4 5 6 ] sd 0.3"})
    says(constraints, "no single solution");
  says("values [ 0.5 1 ]", "whole numbers");
  says("values [ 1 1 2 ]", "must all differ");
  says("mean 1 sd -1 lower 0", "must be positive");
}

}  // namespace
}  // namespace bmi::dist::testing
