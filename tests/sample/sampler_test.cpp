#include "sample/sampler.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/rng.hpp"
#include "sample/start.hpp"
#include "stats/summary.hpp"
#include "targets.hpp"

namespace bmi::sample::testing {
namespace {

using Make = decltype(&make_nuts);
using Statistic = std::function<double(Values)>;

std::vector<Point> dispersed_starts(Target target, Needs needs = Needs::gradient) {
  Rng rng(1);
  std::vector<Point> starts(4);
  for (Point& start : starts) {
    start.resize(target.dimension());
    do {
      for (double& x : start) x = 4 * rng.uniform() - 2;
    } while (!can_start(target, start, needs));
  }
  return starts;
}

/// A default run, whose estimates can be held to known values.
struct Run {
  Run(Make make, const Target& target) : Run(make, target, dispersed_starts(target)) {}

  Run(Make make, const Target& target, const std::vector<Point>& starts,
      const Settings& settings = {.threads = 1}) {
    const auto sampler = make(target, starts, settings);
    warm_up = sampler->warm_up({});
    traces = sampler->draw(1000);
  }

  void expect_mean(double expected, const Statistic& statistic) const {
    std::vector<double> values;
    for (const Trace& trace : traces) {
      for (std::size_t i = 0; i < trace.size(); ++i) values.push_back(statistic(trace.position(i)));
    }
    Quantity found;
    stats::Summariser({.chains = 4, .per_chain = 1000}).summarise(values, stats::Values::continuous, found);
    CAPTURE(expected);
    CAPTURE(found.mean);
    CHECK(std::abs(found.mean - expected) < 4 * found.mcse);
    CHECK(found.rhat < 1.01);
    CHECK(std::min(found.ess_bulk, found.ess_tail) > 400);
  }

  void expect_moments(double mean, double sd, const Statistic& statistic) const {
    expect_mean(mean, statistic);
    expect_mean(1, [&](Values x) { return std::pow((statistic(x) - mean) / sd, 2); });
  }

  WarmUpReport warm_up;
  std::vector<Trace> traces;
};

Statistic coordinate(std::size_t i) {
  return [i](Values x) { return x[i]; };
}

double mean_of(const std::vector<Trace>& traces, auto Transition::* member) {
  double total = 0;
  for (const Trace& trace : traces) {
    for (const Transition& transition : trace.transitions) total += transition.*member;
  }
  return total / static_cast<double>(traces.size() * traces.front().size());
}

void for_both_samplers(const std::function<void(Make)>& test) {
  SUBCASE("NUTS") { test(make_nuts); }
  SUBCASE("Metropolis-Hastings") { test(make_metropolis); }
}

TEST_CASE("correlated normals") {
  for_both_samplers([](Make make) {
    const Run run(make, correlated_normals(8, 0.999));
    run.expect_moments(0, 1, coordinate(0));
    run.expect_moments(0, std::sqrt(0.002), [](Values x) { return x[1] - x[7]; });
  });
}

TEST_CASE("a long tail beside a wall keeps its moments through the bends") {
  // The log of a gamma variable has mean ψ(shape) and variance ψ'(shape).
  const Run run(make_nuts, log_gammas(3, 0.5));
  for (std::size_t i = 0; i < 3; ++i) {
    run.expect_moments(-std::numbers::egamma - std::log(4), std::numbers::pi / std::sqrt(2), coordinate(i));
    run.expect_mean(0.5, [i](Values x) { return std::exp(x[i]); });
  }
}

TEST_CASE("scales and offsets far from 1") {
  for_both_samplers([](Make make) {
    const Point means = {4e9, 3e-12, 0, -5};
    const Point sds = {1, 1e-13, 1e9, 1e-6};
    const Run run(make, independent_normals(means, sds));
    for (std::size_t i = 0; i < means.size(); ++i) run.expect_moments(means[i], sds[i], coordinate(i));
  });
}

TEST_CASE("a location that is reached only down a long funnel") {
  for_both_samplers([](Make make) {
    for (const auto& [centre, spread] : {std::pair(4e9, 1.0), {3e-12, 1e-13}}) {
      Run(make, location_and_scale(centre, spread))
          .expect_moments(centre, spread / std::sqrt(7), coordinate(0));
    }
  });
}

TEST_CASE("a regression on raw timestamps") {
  for_both_samplers([](Make make) {
    const Run run(make, two_counts(1.7e9, 1.70003e9));
    run.expect_moments(20, std::sqrt(20), [](Values x) { return std::exp(x[0] + x[1] * 1.7e9); });
    run.expect_moments(60, std::sqrt(60), [](Values x) { return std::exp(x[0] + x[1] * 1.70003e9); });
  });
}

TEST_CASE("skewed and heavy-tailed targets") {
  for_both_samplers([](Make make) {
    Run(make, log_gammas(3, 1))
        .expect_moments(-std::numbers::egamma, std::numbers::pi / std::sqrt(6), coordinate(0));
    // The mass of a t with 4 degrees of freedom beyond ±2 is 1 - 5 / √32.
    Run(make, student_ts(3, 4)).expect_mean(1 - 5 / std::sqrt(32), [](Values x) {
      return std::abs(x[0]) > 2;
    });
  });
}

TEST_CASE("NUTS finds one long direction among hundreds") {
  const Run run(make_nuts, correlated_normals(300, 0.5, 1e4));
  run.expect_moments(0, 1, coordinate(0));
  run.expect_moments(0, 1, [](Values x) { return x[1] - x[299]; });
  CHECK(mean_of(run.traces, &Transition::leapfrogs) < 20);
}

TEST_CASE("NUTS spends few gradients on a normal") {
  const Run run(make_nuts, correlated_normals(12, 0.9, 1e6));
  run.expect_moments(0, 1, coordinate(0));
  CHECK(run.warm_up.draws <= 170);
  CHECK(mean_of(run.traces, &Transition::leapfrogs) <= 3);
}

TEST_CASE("gliding keeps the skew of a nearly normal posterior") {
  // The log of a gamma(20) has mean digamma(20), variance trigamma(20) and third central moment
  // tetragamma(20).
  constexpr double mean = 2.970523992242149;
  const Target target = log_gammas(30, 20);
  const Run run(make_nuts, target, dispersed_starts(target), {.threads = 1, .may_glide = true});
  CHECK(mean_of(run.traces, &Transition::depth) < 0.5);
  const auto moment = [](int power) {
    return [power](Values x) {
      double total = 0;
      for (const double element : x) total += std::pow(element - mean, power);
      return total / static_cast<double>(x.size());
    };
  };
  run.expect_mean(0, moment(1));
  run.expect_mean(0.05127082293520312, moment(2));
  run.expect_mean(-0.0026281224023146545, moment(3));
}

TEST_CASE("Metropolis-Hastings crosses jumps, gaps and flat stretches") {
  // Heights 1, 0 and 3 on three unit intervals.
  const Target steps(1, [](Values x, Gradient) {
    return std::log(x[0] > 0 && x[0] < 1 ? 1 : x[0] > 2 && x[0] < 3 ? 3 : 0);
  });
  Run(make_metropolis, steps, dispersed_starts(steps, Needs::value)).expect_mean(2, coordinate(0));
}

TEST_CASE("a chain is rescued from a mode with no mass, but not from a low, wide one") {
  const auto chains_on_the_right = [](double log_height, double sd) {
    const Target modes(1, [=](Values x, Gradient gradient) {
      const double z = x[0] < 1000 ? x[0] : (x[0] - 100 * sd - 1000) / sd;
      gradient[0] = x[0] < 1000 ? -z : -z / sd;
      return (x[0] < 1000 ? 0 : log_height) - z * z / 2;
    });
    const std::vector<Point> starts = {{0}, {1}, {-1}, {1000 + 100 * sd}};
    const auto sampler = make_nuts(modes, starts, {});
    sampler->warm_up({});
    return std::ranges::count_if(sampler->positions(), [](const Point& x) { return x[0] > 1000; });
  };
  CHECK(chains_on_the_right(-100, 1) == 0);
  CHECK(chains_on_the_right(-40, std::exp(40)) == 1);
}

TEST_CASE("draws depend on the seed and the attempt, but not on threads or batches") {
  for_both_samplers([](Make make) {
    const Target target = correlated_normals(5, 0.9, 1e6);
    const auto last_batch = [&](const Settings& settings, std::size_t skipped) {
      const auto sampler = make(target, dispersed_starts(target), settings);
      sampler->warm_up({});
      sampler->draw(skipped);
      std::vector<double> result;
      for (const Trace& trace : sampler->draw(60 - skipped)) {
        result.insert(result.end(), trace.positions.end() - 50, trace.positions.end());
      }
      return result;
    };
    const auto expected = last_batch({.threads = 1}, 0);
    CHECK(last_batch({.threads = 2}, 0) == expected);
    CHECK(last_batch({.threads = 8}, 25) == expected);
    CHECK(last_batch({.seed = 2}, 0) != expected);
    CHECK(last_batch({.attempt = 1}, 0) != expected);
  });
}

TEST_CASE("a fixed warm-up is honoured, and returns its last draws") {
  for_both_samplers([](Make make) {
    const Target target = standard_normals(3);
    for (const std::size_t draws : {0, 1, 16, 45, 333}) {
      const auto sampler = make(target, dispersed_starts(target), {});
      const WarmUpReport report = sampler->warm_up({.draws = draws, .keep = 80});
      CHECK(report.draws == draws);
      REQUIRE(report.recent[3].size() == std::min<std::size_t>(draws, 80));
      const Point before = dispersed_starts(target)[3];
      CHECK(std::ranges::equal(sampler->positions()[3],
                               draws == 0 ? before : report.recent[3].position(report.recent[3].size() - 1)));
      CHECK(mean_of(sampler->draw(50), &Transition::acceptance) > 0.1);
    }
  });
}

TEST_CASE("warming up again reaches a higher acceptance") {
  const Target target = log_gammas(10, 2);
  const auto sampler = make_nuts(target, dispersed_starts(target), {});
  sampler->warm_up({});
  CHECK(mean_of(sampler->draw(200), &Transition::acceptance) < 0.93);
  sampler->warm_up({.target_accept = 0.99});
  CHECK(mean_of(sampler->draw(200), &Transition::acceptance) > 0.97);
}

TEST_CASE("nothing is drawn after the deadline") {
  const Target target = standard_normals(3);
  const auto sampler = make_nuts(target, dispersed_starts(target), {});
  CHECK(sampler->warm_up({.deadline = Deadline::after(0)}).draws == 0);
  CHECK(sampler->draw(100, Deadline::after(0)).front().size() == 0);
}

TEST_CASE("warm-up ends on an improper density, and the draws stay finite") {
  for_both_samplers([](Make make) {
    for (const double slope : {0.0, 1.0}) {
      const Target ramp(1, [=](Values x, Gradient gradient) {
        return slope == 0 ? gradient[0] = 0 : (gradient[0] = slope) * x[0];
      });
      const auto sampler = make(ramp, dispersed_starts(ramp), {.max_depth = 4});
      CHECK(sampler->warm_up({}).draws < 5000);
      sampler->draw(100);
      CHECK(std::isfinite(sampler->positions()[0][0]));
    }
  });
}

}  // namespace
}  // namespace bmi::sample::testing
