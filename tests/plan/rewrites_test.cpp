#include "base/format.hpp"
#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

/// Four groups of ten.
std::string grouped_data() {
  std::vector<std::string> groups;
  std::vector<std::string> outcomes;
  for (int i = 0; i < 40; ++i) {
    groups.push_back(format("{}", 1 + i % 4));
    outcomes.push_back(format("{}", 0.5 * (i % 4) + std::sin(i * i)));
  }
  return format("data g = [{}]\ndata y = [{}]\n", join(groups), join(outcomes));
}

const std::string hierarchy =
    grouped_data() +
    "mu ~ normal(0, 2)\ntau ~ gamma(3, 4)\ns ~ gamma(3, 3)\nu[1..4] ~ normal(mu, tau)\n"
    "y ~ normal(u[g], s)\nreport gap = (u[4] - u[1])^2\nreport z = ((u[2] - mu) / tau)^2\n";

void check_agreement(const Fit& a, const Fit& b) {
  CHECK(a.trusted);
  CHECK(b.trusted);
  REQUIRE(a.quantities.size() == b.quantities.size());
  for (const Quantity& one : a.quantities) {
    const Quantity& other = b.quantity(one.name);
    INFO(one.name);
    CHECK(std::abs(one.mean - other.mean) <= 4 * std::hypot(one.mcse, other.mcse));
  }
}

TEST_CASE("the posterior is the same with each Gaussian rewrite on and off") {
  const Fit plain = fit(hierarchy, {.no_rewrite = {"compressing", "integrating"}});
  CHECK(!mentions(plain.notes, "compressing"));
  CHECK(!mentions(plain.notes, "integrating"));
  for (const std::string off : {"centring", "compressing", "integrating"}) {
    const Fit result = fit(hierarchy, {.no_rewrite = {off}});
    CHECK(mentions(result.notes, "replaced the 40 rows of y by 5") == (off != "compressing"));
    CHECK(mentions(result.notes, "integrated out mu, u") == (off != "integrating"));
    check_agreement(result, plain);
  }
}

TEST_CASE("summed and integrated parameters are redrawn side by side") {
  const std::string text =
      hierarchy + "k ~ bernoulli(0.4)\ndata extra = 1.5\nextra ~ normal(k, s)\nreport both = k * u[4]";
  const Fit result = fit(text);
  CHECK(mentions(result.notes, "'summing'"));
  CHECK(mentions(result.notes, "'integrating'"));
  check_agreement(result, fit(text, {.no_rewrite = {"compressing", "integrating"}}));
}

TEST_CASE("redrawn values depend on neither the threads nor what else is kept") {
  const Fit all = fit(hierarchy, {.draws = 100, .threads = 1});
  const Fit some = fit(hierarchy, {.draws = 100, .threads = 3, .keep = {"gap"}});
  CHECK(some.quantity("gap").mean == all.quantity("gap").mean);
}

}  // namespace
}  // namespace bmi::test
