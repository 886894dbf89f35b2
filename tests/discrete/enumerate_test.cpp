#include "discrete/enumerate.hpp"

#include <doctest/doctest.h>

#include "bmi/error.hpp"
#include "tests/discrete/brute_force.hpp"
#include "tests/exact/marginals.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;

struct Solved : Lowered {
  std::unique_ptr<const exact::Posterior> posterior;

  explicit Solved(const std::string& text)
      : Lowered(text), posterior(std::get<0>(discrete::enumerate(model))) {}

  exact::Posterior::Marginal report(exact::IntervalChoice interval = {}) const {
    return all_marginals(*posterior, model.variables.back().value, interval).at(0);
  }
};

void check_against_brute_force(const std::string& text) {
  INFO(text);
  const Solved solved(text);
  for (const model::Variable& variable : solved.model.variables) {
    const BruteForce brute(solved, variable.value);
    CHECK(solved.posterior->log_evidence() == Approx(brute.log_sum).epsilon(1e-12));
    const auto marginals = all_marginals(*solved.posterior, variable.value);
    for (std::size_t i = 0; i < marginals.size(); ++i) {
      CHECK(marginals[i].figures.mean == Approx(brute.mean(i)).epsilon(1e-12));
      for (const Probability& outcome : marginals[i].figures.probabilities) {
        double expected = 0;
        for (const auto& row : brute.rows) expected += row.outputs[i] == outcome.value ? row.probability : 0;
        CHECK(outcome.probability == Approx(expected).epsilon(1e-12));
      }
    }
  }
}

TEST_CASE("parameters and reports have the probabilities that brute force gives") {
  check_against_brute_force("a ~ discrete_uniform(1, 6)\nb ~ discrete_uniform(1, 6)\nreport both = a + b");
  check_against_brute_force(
      "data wet = 1\ncloudy ~ bernoulli(0.5)\nrain ~ bernoulli(if(cloudy, 0.8, 0.2))\n"
      "hose ~ bernoulli(if(cloudy, 0.1, 0.5))\nwet ~ bernoulli(0.9 * (rain or hose))\n"
      "report both = rain and hose\nreport certain = 3");
  check_against_brute_force(
      "data k = 2\nn ~ discrete_uniform(0, 5)\nm ~ binomial(n, 0.7)\nk ~ binomial(m, 0.5)");
  check_against_brute_force(
      "data y = [0.3, 2.1, 1.7, -0.4, 2.6]\nP = [[0.8, 0.2, 0], [0, 0.7, 0.3], [0.5, 0, 0.5]]\nz[1] = 1\n"
      "for t in 2..5 {\n z[t] ~ categorical(P[z[t-1]])\n}\ny ~ normal(z - 1, 1)\n"
      "report ends_meet = z[2] == z[5]\nreport total = sum(z)\nreport moved = z[2..5] != z[1..4]");
}

TEST_CASE("the figures of a binomial") {
  const Solved solved("k ~ binomial(10, 0.2)");
  const Quantity k = solved.report({.mass = 0.8}).figures;
  CHECK(k.mean == Approx(2));
  CHECK(k.sd == Approx(std::sqrt(1.6)));
  // Its cumulative probabilities start 0.107, 0.376, 0.678, 0.879, 0.967.
  CHECK(Numbers{k.mode, k.median, k.lower, k.upper, k.mcse} == Numbers{2, 2, 0, 4, 0});
  const Quantity shortest = solved.report({.mass = 0.8, .shortest = true}).figures;
  CHECK(Numbers{shortest.lower, shortest.upper} == Numbers{0, 3});
}

TEST_CASE("a report on too many values is left to draws") {
  CHECK(Solved("z[1..40] ~ bernoulli(0.5)\nreport n = sum(z)").report().needs_draws);
}

TEST_CASE("what cannot be summed is declined with its reason") {
  const auto reason = [](const std::string& text) {
    const Lowered lowered(text);
    return std::get<exact::Declined>(discrete::enumerate(lowered.model)).reason;
  };
  CHECK(reason("n ~ poisson(3)") == "n has too many values to sum over");
  CHECK(reason("p ~ beta(1, 1)\nz ~ bernoulli(p)") == "p is continuous, while other parameters are discrete");
  CHECK(reason("data y = 1\nz[1..40] ~ bernoulli(0.5)\ny ~ normal(sum(z), 1)").starts_with("line 3 depends"));
  CHECK(reason("z[1..40, 1..40] ~ bernoulli(0.5)\nfor i in 2..40, j in 2..40 {\n"
               " factor 0.1 * (z[i, j] == z[i-1, j])\n factor 0.1 * (z[i, j] == z[i, j-1])\n}")
            .ends_with("too closely to be summed"));
}

TEST_CASE("impossible data are an error") {
  CHECK_THROWS_WITH_AS(
      Solved("data a = 1\ndata b = 1\nz ~ bernoulli(0.5)\na ~ bernoulli(z)\nb ~ bernoulli(1 - z)"),
      doctest::Contains("no values of the parameters"), Error);
}

}  // namespace
}  // namespace bmi::test
