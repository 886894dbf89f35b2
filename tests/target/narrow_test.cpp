#include "tests/target/checks.hpp"

namespace bmi::test {
namespace {

/// The values when every coordinate is `at`.
Point values_at(const std::string& text, double at) {
  const Lowered lowered(text);
  target::Target target(lowered.model, false);
  return target.values_at(Point(target.dimension(), at));
}

TEST_CASE("the data narrow a parameter's range") {
  CHECK(values_at("data y = [2, 7, 3]\ntop ~ exponential(1)\ny ~ uniform(0, 2 * top)", -50) == Point{3.5});
  const std::string pareto = "data y = [2, 7, 3]\nleast ~ gamma(2, 1)\ny ~ pareto(least, 3)";
  CHECK(values_at(pareto, 50) == Point{2});
  CHECK(values_at(pareto, -800) == Point{0});
  CHECK(values_at("data y = [2, 7, 3]\ndata g = [1, 1, 2]\ntop[1..3] ~ uniform(1, 9)\ny ~ uniform(0, top[g])",
                  -50) == Point{7, 3, 1});
}

TEST_CASE("a wall that the data put across two parameters becomes a moving bound") {
  const Lowered lowered("data y = [4, 9]\nc ~ normal(0, 9)\nh ~ lognormal(0, 2)\ny ~ uniform(c - h, c + h)");
  target::Target target(lowered.model, false);
  CHECK(target.values_at(Point{5, -50}) == Point{5, 4});
  CHECK(target.values_at(Point{10, -50}) == Point{10, 6});
  CHECK(target.notes().empty());
  Rng rng(1);
  check_change_of_variables(lowered, target, rng);
}

TEST_CASE("an argument's domain narrows a range, and a note says so") {
  for (const std::string use : {"y ~ normal(0, x)", "y ~ normal(0, sqrt(x))", "p ~ dirichlet([x, 1])"}) {
    INFO(use);
    const Lowered lowered("data y = 1\nx ~ normal(0, 1)\n" + use);
    target::Target target(lowered.model, false);
    CHECK(target.values_at(Point(target.dimension(), -800))[0] == 0);
    REQUIRE(target.notes().size() == 1);
    CHECK(target.notes()[0].find("line 3") != std::string::npos);
  }
  CHECK(values_at("data y = 1\np ~ normal(0, 1)\ny ~ bernoulli(p)", 0) == Point{0.5});
  CHECK(values_at("data y = 1\nc[1..3] ~ normal(0, 1)\ny ~ ordered_logistic(0, c)", 0) == Point{0, 1, 2});
}

TEST_CASE("one component of a mixture does not narrow anything") {
  CHECK(values_at("data y = 7\ntop ~ exponential(1)\ny ~ mixture([0.5, 0.5], uniform(0, top), normal(0, 9))",
                  0) == Point{1});
}

TEST_CASE("an empty range and counts with no total are errors at the prior") {
  CHECK_THROWS_WITH(values_at("data y = [1, 7.2]\ntop ~ uniform(0, 5)\ny ~ uniform(0, top)", 0),
                    "m.bm:2:1: no value of top is possible: it would have to be above 7.2 and below 5");
  CHECK_THROWS_WITH(values_at("m ~ normal(0, 1)\nk ~ multinomial([0.5, 0.5])", 0),
                    doctest::Contains("m.bm:2:1: k cannot be a parameter"));
}

}  // namespace
}  // namespace bmi::test
