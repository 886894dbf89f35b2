#include "base/format.hpp"
#include "bmi/explain.hpp"
#include "bmi/simulate.hpp"
#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

/// A hierarchy of 100 groups that is written out in full. The mean of its outcomes is 0.5.
std::string written_out(const std::string& prior_of_scale) {
  std::string text = "mu ~ normal(0, 1)\ns " + prior_of_scale + "\n";
  for (int i = 1; i <= 100; ++i)
    text +=
        format("data y{0} = {1}\np{0} ~ normal(mu, s)\ny{0} ~ normal(p{0}, 1)\n", i, i % 2 == 0 ? 2.5 : -1.5);
  return text;
}

TEST_CASE("stacked statements keep their names and their posterior") {
  const Fit stacked = fit(written_out("= 1"), {.keep = {"mu", "p2"}});
  CHECK(mentions(stacked.notes, "'stacking' treated 200 statements"));
  CHECK(stacked.quantity("mu").mean == doctest::Approx(25.0 / 51));
  CHECK(stacked.quantity("p2").mean == doctest::Approx((2.5 + 25.0 / 51) / 2));
  const Fit apart = fit(written_out("= 1"), {.no_rewrite = {"stacking"}});
  CHECK(apart.notes.empty());
  CHECK(apart.log_evidence == doctest::Approx(stacked.log_evidence));
}

TEST_CASE("an explanation gives the treatment of each stacked statement") {
  const Explanation plan = explain(Model::compile(written_out("~ half_normal(2)"), "m.bm"), Data());
  CHECK(plan.rewrites.front().name == "stacking");
  CHECK(plan.priors.back().variable == "p100");
  CHECK(plan.priors.back().line == 301);
  CHECK(plan.priors.back().treatment == "integrated out");
}

TEST_CASE("many outcomes that share a chain of definitions are simulated from it") {
  std::string text = "a ~ normal(1, 1)\nd0 = 0\n";
  for (int i = 1; i <= 70; ++i)
    text += format("d{0} = d{1} + a\ndata y{0} = 0\ny{0} ~ normal(d{0}, 1)\n", i, i - 1);
  const Fit prior = simulate(Model::compile(text, "m.bm"), Data());
  check_mean(prior, "y70", 70);
  CHECK(prior.quantity("y3").sd == doctest::Approx(std::sqrt(10)).epsilon(0.02));
}

TEST_CASE("outcomes that feed a chain of definitions are simulated through it") {
  std::string apart = "m0 = 0\n";
  std::string in_one_array = "data y = zeros(64)\nm0 = 0\n";
  for (int i = 1; i <= 64; ++i) {
    apart += format("data y{0} = 0\ny{0} ~ normal(m{1}, 1)\nm{0} = (m{1} + y{0}) / 2\n", i, i - 1);
    in_one_array += format("y[{0}] ~ normal(m{1}, 1)\nm{0} = (m{1} + y[{0}]) / 2\n", i, i - 1);
  }
  const auto sd = doctest::Approx(std::sqrt(1 + 63.0 / 4)).epsilon(0.02);
  CHECK(simulate(Model::compile(apart, "m.bm"), Data(), {.keep = {"y64"}}).quantity("y64").sd == sd);
  CHECK(simulate(Model::compile(in_one_array, "m.bm"), Data()).quantity("y[64]").sd == sd);
}

const std::string many_rows =
    "data y = sin(1..200000)\nmu ~ normal(3, 2)\ny ~ cauchy(mu, 1)\nreport wave = sin(mu)";

TEST_CASE("an explanation does not run a long quadrature") {
  const Explanation plan = explain(Model::compile(many_rows, "m.bm"), Data());
  CHECK(plan.method == Method::quadrature);
  CHECK(mentions(plan.outlook, "A mesh will cover mu"));
}

TEST_CASE("a simulation does not draw outcomes that are not kept") {
  const Fit prior = simulate(Model::compile(many_rows, "m.bm"), Data(), {.keep = {"wave"}});
  CHECK(mentions(prior.notes, "100000 independent draws"));
  check_mean(prior, "wave", std::sin(3) * std::exp(-2));
}

}  // namespace
}  // namespace bmi::test
