#include "target/start.hpp"
#include "tests/target/checks.hpp"

namespace bmi::test {
namespace {

void check_model(const std::string& text, const std::vector<std::size_t>& free = {}) {
  INFO(text);
  const Lowered lowered(text);
  target::Target target(lowered.model, false);
  Rng rng(1);
  for (int trial = 0; trial < 3; ++trial) check_change_of_variables(lowered, target, rng, free);
}

TEST_CASE("bounds have the right Jacobian") {
  check_model("a ~ normal(1, 2)\nb[1..2] ~ gamma(2, 3)\nc ~ beta(2, 3)\nd ~ uniform(-3, 0)");
  check_model("a ~ truncated(normal(0, 1), upper = 0.5)\nb ~ uniform([1, -2], [3, 7])");
  check_model("a ~ truncated(normal(0, 1), lower = [0, -inf, -1, -inf], upper = [inf, 2, 1, inf])");
}

TEST_CASE("bounds may move with other parameters, and with a site's own earlier elements") {
  check_model("a ~ uniform(0, 4)\nb ~ uniform(0, a)\nc ~ flat(lower = b, upper = a)");
  check_model("a ~ exponential(1)\nb ~ truncated(normal(0, 1), upper = if([1, 0], a, inf))");
  check_model("x[1] ~ uniform(0, 1)\nfor t in 2..5 { x[t] ~ uniform(x[t-1], 2 * x[t-1] + 1) }");
}

TEST_CASE("ascending vectors have the right Jacobian") {
  check_model("x[1..4] ~ ordered(normal(0, 1))");
  check_model("x[1..3] ~ ordered(gamma(2, 1))");
  check_model("top ~ gamma(2, 1)\nx[1..3] ~ ordered(uniform(-1, top))");
}

TEST_CASE("simplexes and matrices have the right Jacobian, in batches too") {
  check_model("p ~ dirichlet([1, 2, 3, 0.5])", {0, 1, 2});
  check_model("p[1..2] ~ dirichlet([1, 2, 3])", {0, 1, 3, 4});
  check_model("R ~ lkj(4, 2.5)", {4, 8, 9, 12, 13, 14});
  check_model("R[1..2] ~ lkj(3, 0.7)", {3, 6, 7, 12, 15, 16});
  check_model("W ~ wishart(5, identity(3))", {0, 3, 4, 6, 7, 8});
  check_model("W[1..2] ~ inv_wishart(4, [[2, 1], [1, 3]])", {0, 2, 3, 4, 6, 7});
}

TEST_CASE("the density stays accurate where a probability rounds to 0 or 1") {
  // In the logit u, beta(2, 3) has the density 12 p² (1 - p)³.
  const Lowered beta("p ~ beta(2, 3)");
  const auto density = target::Target(beta.model, false).density();
  CHECK(density->value(Point{800}) == doctest::Approx(std::log(12) - 2400).epsilon(1e-12));
  CHECK(density->value(Point{-800}) == doctest::Approx(std::log(12) - 1600).epsilon(1e-12));

  const Lowered dirichlet("p ~ dirichlet([2, 3])");
  CHECK(target::Target(dirichlet.model, false).density()->value(Point{-800}) ==
        doctest::Approx(std::log(12) - 1600).epsilon(1e-12));
}

TEST_CASE("beyond a wall the density is zero, and not undefined") {
  const Lowered lowered("a ~ normal(0, 1)\nb ~ normal(0, 1)\ndata y = [1, 2]\ny ~ normal(0, a * b)");
  CHECK(target::Target(lowered.model, false).density()->value(Point{1, -1}) == -graph::infinity);
}

TEST_CASE("starts take their scale from the priors, and keep the values given") {
  const Lowered lowered("a ~ normal(4e9, 1)\nb ~ normal(0, 1e-12)\nc[1..2] ~ uniform(0, a)");
  target::Target target(lowered.model, false);
  Rng rng(1);
  const Point start = target.values_at(target::StartFinder(target, true, {NAN, NAN, NAN, 7}).find(rng));
  CHECK(std::abs(start[0] - 4e9) < 10);
  CHECK(std::abs(start[1]) < 1e-11);
  CHECK(start[3] == doctest::Approx(7));
}

}  // namespace
}  // namespace bmi::test
