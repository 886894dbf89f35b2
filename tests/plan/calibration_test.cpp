#include <algorithm>
#include <cmath>

#include "base/rng.hpp"
#include "bmi/calibrate.hpp"
#include "data/catalogue.hpp"
#include "fitting.hpp"

namespace bmi::test {
namespace {

const Model counts = Model::compile("data y = [0, 0]\nrate ~ gamma(2, 1)\ny ~ poisson(rate)");

/// Metropolis steps on the log of the rate in `counts`. Without its Jacobian, the shape falls short by 1.
Fit walk_on_log_rate(const Data& data, const Options& options, bool has_jacobian) {
  const Values y = data.catalogue().find("y")->numbers();
  const double shape = (*y)[0] + (*y)[1] + (has_jacobian ? 2 : 1);
  const auto log_density = [&](double u) { return shape * u - 3 * std::exp(u); };
  Rng rng(options.seed, "walk");
  Fit fit{.method = Method::mh, .draws = {1, 50, {{"rate"}}}};
  double u = std::log(shape / 3);
  for (int step = 1; step <= 1000; ++step) {
    const double next = u + 2 / std::sqrt(shape) * rng.normal();
    if (std::log(rng.uniform()) < log_density(next) - log_density(u)) u = next;
    if (step % 20 == 0) fit.draws.columns[0].values.push_back(std::exp(u));
  }
  return fit;
}

const Model normal_mean = Model::compile("data y = [0, 0, 0]\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)");

/// The verdicts on `normal_mean`, whose posterior has an sd of 0.5, when each draw is moved by `distort`.
Calibration distorted(const std::function<double(double mean, double z)>& distort) {
  const auto fit = [&](const Model& model, const Data& data, Options options) {
    options.draws = 25;
    Fit result = infer(model, data, options);
    const double mean = result.quantity("mu").mean;
    for (double& draw : result.draws.columns[0].values) draw = distort(mean, 2 * (draw - mean));
    return result;
  };
  return calibrate(normal_mean, {}, {}, {.fit = fit});
}

TEST_CASE("calibration catches a sampler that forgets its Jacobian, and passes it once mended") {
  for (const bool has_jacobian : {false, true}) {
    const auto fit = [=](const Model&, const Data& data, const Options& options) {
      return walk_on_log_rate(data, options, has_jacobian);
    };
    const Calibration result = calibrate(counts, {}, {}, {.fit = fit});
    CHECK(result.passed == has_jacobian);
    CHECK(result.quantities[0].verdict.starts_with(has_jacobian ? "calibrated" : "too low"));
  }
}

TEST_CASE("calibration names the kind of fault, and measures it") {
  const auto shifted = distorted([](double mean, double z) { return mean + (z + 0.5) / 2; }).quantities[0];
  CHECK(shifted.verdict == "too high");
  CHECK(std::abs(shifted.bias - 0.5) < 4 / std::sqrt(200));
  CHECK(distorted([](double mean, double z) { return mean + z / 3; }).quantities[0].verdict == "too narrow");
  CHECK(distorted([](double mean, double z) { return mean + z; }).quantities[0].verdict == "too wide");
}

TEST_CASE("only the log likelihood catches a method that returns the prior") {
  const auto fit = [](const Model& model, const Data& data, Options options) {
    options.draws = 25;
    return Fit{.method = Method::exact, .draws = draw_priors(model, data, options)};
  };
  const Calibration result = calibrate(normal_mean, {}, {}, {.fit = fit});
  CHECK(result.quantities[0].passed);
  CHECK(result.quantities[1].name == "log likelihood");
  CHECK_FALSE(result.quantities[1].passed);
}

TEST_CASE("fits that fail are counted, and too many fail the calibration") {
  const auto fit = [](const Model&, const Data& data, const Options& options) {
    if (options.seed % 4 == 0) throw Error(Error::Kind::input, {.message = "no start"});
    return walk_on_log_rate(data, options, true);
  };
  const Calibration result = calibrate(counts, {}, {}, {.replicates = 60, .fit = fit});
  CHECK_FALSE(result.passed);
  CHECK(mentions(result.warnings, std::to_string(result.failures.size()) + " had no fit"));
  CHECK(result.quantities[0].replicates + result.failures.size() == 60);
  CHECK(result.failures.at(0).failure.ends_with("no start"));
}

TEST_CASE("replicates that are run apart and in any order give the same verdict") {
  const Options options{.seed = 5, .draws = 25};
  std::vector<Replicate> replicates;
  for (std::size_t number = 10; number > 0; --number)
    replicates.push_back(Calibrator(normal_mean, {}, options).replicate(number));
  const Calibrator calibrator(normal_mean, {}, options);
  CHECK(calibrator.judge(replicates).quantities[0].bias ==
        calibrate(normal_mean, {}, options, {.replicates = 10}).quantities[0].bias);
  replicates.push_back(replicates.front());
  CHECK_THROWS_AS(calibrator.judge(replicates), Error);
}

TEST_CASE("a stop leaves the replicates that were finished, and no pass") {
  const std::stop_source source;
  int fits = 0;
  const auto fit = [&](const Model& model, const Data& data, const Options& options) {
    if (++fits > 5) source.request_stop();
    return infer(model, data, options);
  };
  Options options{.threads = 1};
  options.stop = source.get_token();
  const Calibration result = calibrate(normal_mean, {}, options, {.fit = fit});
  CHECK(result.stopped);
  CHECK_FALSE(result.passed);
  CHECK(result.replicates == 5);
}

TEST_CASE("every simulated data set has the label that the model compares with") {
  for (const char* likelihood : {"(said == \"yes\") ~ bernoulli(p)",
                                 "t ~ censored(exponential(p), upper = if(said == \"yes\", inf, t))"}) {
    Data data;
    data.set("said", std::vector<std::string>{"yes", "no", "no", "no"});
    data.set("t", std::vector<double>{1, 2, 1, 3});
    const Model model = Model::compile(std::string("data said, t\np ~ beta(1, 1)\n") + likelihood);
    const Calibration result = calibrate(model, data, {.draws = 100}, {.replicates = 30});
    CHECK(result.failures.empty());
    CHECK(result.passed);
  }
}

TEST_CASE("priors are drawn where they and those above them are proper") {
  const Model model = Model::compile(
      "data y = 1\nm ~ flat()\ns ~ exponential(2)\nt ~ normal(m, s)\ny ~ normal(t, 1)\n"
      "report v = s^2\nreport d = t - s");
  const Draws draws = draw_priors(model, {});
  REQUIRE(draws.columns.size() == 2);
  CHECK(draws.columns[0].name == "s");
  CHECK(draws.columns[1].name == "v");
  const auto below_median =
      std::ranges::count_if(draws.columns[0].values, [](double s) { return s < std::log(2) / 2; });
  CHECK(std::abs(below_median - 2000) < 4 * std::sqrt(1000));
}

}  // namespace
}  // namespace bmi::test
