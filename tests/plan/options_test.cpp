#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

void check_refused(const Options& options, const std::string& name) {
  INFO(name);
  try {
    fit(robust_mean, options);
    FAIL_CHECK("it was accepted");
  } catch (const Error& error) {
    CHECK(error.kind() == Error::Kind::usage);
    CHECK(error.diagnostic().message.starts_with(name));
  }
}

TEST_CASE("a bad option is reported by name") {
  check_refused({.chains = 0}, "chains");
  check_refused({.draws = 0}, "draws");
  check_refused({.draws = 2'000'000'000}, "draws");
  check_refused({.warmup = -1}, "warmup");
  check_refused({.threads = -1}, "threads");
  check_refused({.max_seconds = undefined}, "max_seconds");
  check_refused({.interval = 95}, "interval");
  check_refused({.keep = {"y"}}, "keep");
  check_refused({.no_rewrite = {"centering"}}, "no_rewrite");
  check_refused({.nuts = {.target_accept = 1}}, "target_accept");
  check_refused({.nuts = {.max_depth = 0}}, "max_depth");
}

TEST_CASE("keeping fewer variables leaves their draws as they were") {
  const Fit all = fit(robust_mean, {.draws = 100});
  const Fit some = fit(robust_mean, {.draws = 100, .keep = {"s"}});
  CHECK(some.draws.columns.size() == all.draws.columns.size() - 1);
  CHECK(some.draws.columns[0].values == all.draws.columns[1].values);
  CHECK(some.draws.columns[1].name == "lp__");
  CHECK_THROWS_AS(some.quantity("mu"), Error);
}

TEST_CASE("starting values choose where the chains begin") {
  const std::string two_modes = "data y = 16\nx ~ normal(0, 3)\ns ~ gamma(2, 1)\ny ~ normal(x^2, 0.1)";
  const auto from = [&](std::string_view values) {
    return fit(two_modes, {.method = Method::nuts, .init = Data().assign(values)});
  };
  CHECK(from("x=-4").quantity("x").upper < 0);
  CHECK(from("x=4,s=1").quantity("x").lower > 0);
  CHECK_THROWS_WITH(from("s=-1"), doctest::Contains("m.bm:3:1: the value given for s"));
  CHECK_THROWS_WITH(from("z=1"), doctest::Contains("'z'"));
}

}  // namespace
}  // namespace bmi::test
