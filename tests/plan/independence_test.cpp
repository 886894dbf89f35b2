#include <numbers>

#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

/// Four skewed, correlated coordinates: a, and the gaps between the others, are logs of gamma(8, 1)
/// variables.
const std::string skewed = R"(
a ~ flat()
b ~ flat()
c ~ flat()
d ~ flat()
factor 8 * d - exp(a) - exp(b - a) - exp(c - b) - exp(d - c)
report gap = exp(d - c)
report square = (exp(a) - 8)^2
report low = exp(a) < 3
)";

/// The share of gamma(8, 1) below 3 is the chance that a Poisson(3) count is at least 8.
constexpr double low_share = 0.011904503856357388;

TEST_CASE("independence proposals get a skewed posterior right, tails included") {
  const Fit result = fit_by_chains(skewed, {.draws = 10'000});
  CHECK(result.method == Method::mh);
  CHECK(result.reason.find("independence proposals") != std::string::npos);
  check_mean(result, "gap", 8);
  check_mean(result, "square", 8);
  check_mean(result, "low", low_share);
  CHECK(result.quantity("a").ess_bulk > 0.7 * 40'000);
  CHECK(result.draws.columns.back().name == "accept_stat__");
}

TEST_CASE("independence proposals do not depend on the threads") {
  const Fit one = fit_by_chains(skewed, {.threads = 1});
  const Fit three = fit_by_chains(skewed, {.threads = 3});
  CHECK(one.method == Method::mh);
  CHECK(one.draws.columns.front().values == three.draws.columns.front().values);
}

TEST_CASE("NUTS runs when it is asked for or tuned") {
  CHECK(fit_by_chains(skewed, {.method = Method::nuts}).method == Method::nuts);
  CHECK(fit_by_chains(skewed, {.nuts = {.target_accept = 0.9}}).method == Method::nuts);
}

TEST_CASE("heavy tails keep their mass") {
  // Each is a t with 3 degrees of freedom.
  const std::string text = "x[1..3] ~ flat()\nfactor -2 * sum(log(1 + x^2 / 3))\nreport far = abs(x[1]) > 3";
  const double beyond = 1.0 / 3 - std::numbers::sqrt3 / 2 / std::numbers::pi;
  for (const std::uint64_t seed : {1U, 2U, 3U})
    check_mean(fit_by_chains(text, {.seed = seed}), "far", beyond);
}

TEST_CASE("a funnel is left to NUTS") {
  const std::string text =
      "v ~ normal(0, 1)\nx[1..6] ~ flat()\nfactor -6 * v - sum(x^2) * exp(-2 * v) / 2\nreport neck = v < -1";
  for (const std::uint64_t seed : {1U, 2U, 3U})
    CHECK(fit_by_chains(text, {.seed = seed, .draws = 1000}).method == Method::nuts);
}

}  // namespace
}  // namespace bmi::test
