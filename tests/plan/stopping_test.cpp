#include <set>

#include "tests/plan/fitting.hpp"

namespace bmi {
namespace {

using test::fit;
using test::mentions;
using test::robust_mean;

const std::string conjugate = "a ~ beta(2, 3)\nb ~ beta(4, 1)\nreport product = a * b\n";

/// Asks for a stop as `stage` begins.
Options stopping_at(const std::string& stage, Options options = {}) {
  const std::stop_source source;
  options.stop = source.get_token();
  options.on_progress = [source, stage](const Progress& progress) {
    if (progress.stage == stage) source.request_stop();
  };
  return options;
}

void check_partial(const Fit& result) {
  CHECK_FALSE(result.trusted);
  CHECK(mentions({result.warnings.at(0)}, "stopped"));
  CHECK_FALSE(mentions(result.warnings, "time limit"));
  CHECK_FALSE(mentions(result.notes, "time limit"));
}

TEST_CASE("a listener hears of each stage, and changes nothing") {
  std::set<std::string> stages;
  Options options{.method = Method::nuts, .draws = 500};
  const double unheard = fit(robust_mean, options).quantity("mu").mean;
  options.on_progress = [&](const Progress& progress) {
    stages.emplace(progress.stage);
    if (progress.stage == "sampling") CHECK(progress.total == 2000);
  };
  CHECK(fit(robust_mean, options).quantity("mu").mean == unheard);
  CHECK(stages.contains("warming up"));
  CHECK(stages.contains("sampling"));
}

TEST_CASE("a stop before there are any figures is an error") {
  const auto check_refused = [](const char* stage, Method method) {
    CHECK_THROWS_WITH_AS(fit(robust_mean, stopping_at(stage, {.method = method})),
                         doctest::Contains("stopped before"), Error);
  };
  for (const Method method : {Method::nuts, Method::mh}) {
    check_refused("warming up", method);
    check_refused("sampling", method);
  }
  for (const Method method : {Method::map, Method::mle, Method::laplace}) check_refused("maximising", method);
}

TEST_CASE("a stop after the first draws keeps them, untrusted") {
  for (const bool evidence : {false, true}) {
    const Fit result = fit(
        robust_mean, stopping_at("looking for other modes", {.method = Method::nuts, .evidence = evidence}));
    check_partial(result);
    CHECK(result.draws.per_chain == 1000);
    CHECK(result.quantity("mu").ess_bulk > 400);
  }
}

TEST_CASE("a stop cuts short the draws of a closed form") {
  const Fit result = fit(conjugate, stopping_at("drawing", {.draws = 500'000}));
  check_partial(result);
  CHECK(result.quantity("a").mean == doctest::Approx(0.4));
  CHECK_FALSE(mentions(result.notes, "2000000"));
}

}  // namespace
}  // namespace bmi
