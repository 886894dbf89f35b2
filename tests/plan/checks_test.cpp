#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

TEST_CASE("chains lengthen until the checks pass") {
  // Steps this short make a slow random walk.
  const Fit result = fit_by_chains(robust_mean, {.nuts = {.target_accept = 0.99, .max_depth = 1}});
  CHECK(result.trusted);
  CHECK(result.draws.per_chain > 1000);
  for (const Quantity& quantity : result.quantities) {
    CHECK(quantity.rhat <= 1.01);
    CHECK(std::min(quantity.ess_bulk, quantity.ess_tail) >= 400);
  }
}

TEST_CASE("too few draws are not trusted") {
  const Fit few = fit_by_chains(robust_mean, {.draws = 30});
  CHECK(!few.trusted);
  CHECK(few.draws.per_chain == 30);
  CHECK(mentions(few.warnings, "mu ("));
  CHECK(mentions(few.warnings, "more draws"));
  CHECK(!fit_by_chains(robust_mean, {.draws = 1}).trusted);

  const Fit hurried = fit_by_chains(robust_mean, {.max_seconds = 1e-9});
  CHECK(!hurried.trusted);
  CHECK(mentions(hurried.warnings, "time limit"));
}

TEST_CASE("constant and undefined reports do not fail the checks") {
  const Fit result = fit_by_chains(robust_mean + "report always = mu < 1000\nreport root = sqrt(mu - 2)");
  CHECK(result.trusted);
  CHECK(result.quantity("always").mean == 1);
  CHECK(std::isnan(result.quantity("root").mean));
  CHECK(mentions(result.warnings, "root is not a number"));
}

TEST_CASE("a tail with infinite mass is refused, and a heavy one is not") {
  CHECK_THROWS_WITH(
      fit_by_chains("data y = [4.9, -2.8, 5.6]\ns ~ log_flat()\nm[1..3] ~ normal(0, s)\ny ~ normal(m, 1)"),
      doctest::Contains("m.bm:2:1: the posterior is improper"));
  CHECK_THROWS_WITH(fit_by_chains("data y = [0, 1]\nb ~ flat()\ny ~ bernoulli(inv_logit(b * [-1, 1]))"),
                    doctest::Contains("m.bm:2:1: the posterior is improper"));
  check_mean(fit_by_chains("data y = 3\nm ~ flat()\ny ~ cauchy(m, 2)\nreport near = 1 < m < 5"), "near", 0.5);
  check_mean(fit_by_chains("m ~ ordered(normal([1e6, 9e6], 1e5))"), "m[1]", 1e6);
}

TEST_CASE("flat priors along a ridge are refused, naming the parameters on it") {
  const std::string data = "data y = [4.1, 5.3, 4.8, 5.9, 4.4, 5.1]\ndata x = [1, 2, 3, 4, 6, 9]\n";
  const std::string flat = data + "a ~ flat()\nb ~ flat()\nc ~ flat()\n";
  CHECK_THROWS_WITH(fit_by_chains(flat + "y ~ student_t(5, a + b * x + c, 1)"),
                    doctest::Contains("improper: a and c have"));
  CHECK_THROWS_WITH(fit_by_chains(flat + "y ~ student_t(5, a + b * x + c * (0.1 * x + 0.3), 1)"),
                    doctest::Contains("improper: a, b and c have"));
  CHECK_THROWS_WITH(
      fit_by_chains(data +
                    "u[1..3] ~ flat()\ny ~ logistic(u[[1, 1, 2, 2, 3, 3]] - u[[2, 3, 1, 3, 1, 2]], 1)"),
      doctest::Contains("improper: elements of u have"));

  // Columns that are nearly collinear, or that a curve tells apart, are of full rank.
  CHECK_NOTHROW(fit_by_chains(data + "a ~ flat()\nb ~ flat()\ny ~ logistic(a + b * (4e9 + x), 1)",
                              {.draws = 10, .warmup = 0}));
  CHECK(fit_by_chains(data + "a ~ flat()\nb ~ flat()\ny ~ logistic(a + b, 1)\nfactor -b^4").trusted);
}

TEST_CASE("with no possible start, the statement to blame is named") {
  CHECK_THROWS_WITH(
      fit_by_chains("data y = 1\nm ~ normal(0, 1)\ny ~ normal(0, sin(m) - 2)\ns ~ exponential(1)"),
      doctest::Contains("m.bm:3:1: "));
}

}  // namespace
}  // namespace bmi::test
