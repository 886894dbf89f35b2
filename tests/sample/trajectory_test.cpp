#include "sample/trajectory.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "targets.hpp"

namespace bmi::sample::testing {
namespace {

struct Bench {
  Bench(const Target& target, const Point& position)
      : evaluate(target), trajectory(evaluate, position.size()), state{position, position} {
    evaluate(state);
  }

  Evaluator evaluate;
  Trajectory trajectory;
  State state;
  Rng rng{1};
};

const Metric tilted({2, 0.5, 1}, {{{0.6, 0.8, 0}, 3}}, {{.coordinate = 1, .lean = 0.6}});

TEST_CASE("a leapfrog step on a normal matches its closed form") {
  Bench bench(independent_normals({0}, {2}), {2});
  Particle particle{bench.state, {0.5}, {-1}};
  bench.trajectory.leapfrog(particle, Metric({2}), 0.1);
  // In units of the sd: x = 1 + 0.1 (0.5 - 0.05), and p = 0.45 - 0.05 x.
  CHECK(particle.state.position[0] == doctest::Approx(2 * 1.045));
  CHECK(particle.momentum[0] == doctest::Approx(0.39775));
}

TEST_CASE("leapfrog steps are reversible, and their energy error is of second order") {
  Bench bench(log_gammas(3, 2), {0.3, -0.4, 1});
  Particle start;
  bench.trajectory.launch(start, bench.state, tilted, bench.rng);
  const auto travel = [&](Particle particle, double time, int steps) {
    for (int i = 0; i < steps; ++i) bench.trajectory.leapfrog(particle, tilted, time / steps);
    return particle;
  };
  const Particle back = travel(travel(start, 1, 20), -1, 20);
  for (std::size_t i = 0; i < 3; ++i) {
    CHECK(back.state.position[i] == doctest::Approx(start.state.position[i]).epsilon(1e-12));
  }
  const auto error = [&](int steps) { return travel(start, 1, steps).energy() - start.energy(); };
  CHECK(error(100) / error(200) == doctest::Approx(4).epsilon(0.01));
}

TEST_CASE("a tree on a flat density grows to its depth limit") {
  Bench bench(Target(1, [](Values, Gradient gradient) { return gradient[0] = 0; }), {0});
  const Transition transition = bench.trajectory.advance(bench.state, Metric({1}), 1, 6, bench.rng);
  CHECK(transition.depth == 6);
  CHECK(transition.leapfrogs == 63);
  CHECK(transition.acceptance == 1);
  CHECK(bench.evaluate.count() == 64);
}

TEST_CASE("a tree on a normal stops at the first doubling past half an orbit") {
  constexpr std::size_t size = 500;
  Rng rng(2);
  Point position(size);
  for (double& value : position) value = rng.normal();
  for (const int depth : {3, 4, 5, 6}) {
    Bench bench(standard_normals(size), position);
    const double step_size = 1.4 * std::numbers::pi / (1 << depth);
    const Transition transition =
        bench.trajectory.advance(bench.state, Metric(Point(size, 1)), step_size, 10, rng);
    CHECK(transition.depth == depth);
    CHECK(transition.leapfrogs == (1 << depth) - 1);
  }
}

TEST_CASE("a step that diverges, or leaves the support, is never chosen") {
  for (const double outside : {-2000.0, -HUGE_VAL, HUGE_VAL, std::nan("")}) {
    const auto spike = [=](Values x, Gradient gradient) { return x[0] == 1 ? gradient[0] = 0 : outside; };
    Bench bench(Target(1, spike), {1});
    const Transition transition = bench.trajectory.advance(bench.state, Metric({1}), 1, 10, bench.rng);
    CHECK(transition.met_wall == (outside == -HUGE_VAL));
    CHECK(transition.divergent == !transition.met_wall);
    CHECK(transition.leapfrogs == 1);
    CHECK(transition.acceptance == 0);
    CHECK(bench.state.position[0] == 1);
  }
}

TEST_CASE("a transition leaves exact draws exact, even with a coarse step and a wrong metric") {
  // The logarithm of an exponential variable is log_gammas with shape 1, so exp(x) has mean 1 and sd 1, and x
  // has mean -γ and sd π/√6.
  constexpr int count = 30000;
  Bench bench(log_gammas(3, 1), {0, 0, 0});
  double mean = 0;
  double mean_exp = 0;
  for (int i = 0; i < count; ++i) {
    for (double& value : bench.state.position) value = std::log(bench.rng.exponential());
    bench.evaluate(bench.state);
    bench.trajectory.advance(bench.state, tilted, 0.45, 10, bench.rng);
    mean += bench.state.position[0] / count;
    mean_exp += std::exp(bench.state.position[0]) / count;
  }
  CHECK(std::abs(mean + std::numbers::egamma) < 4 * std::numbers::pi / std::sqrt(6.0 * count));
  CHECK(std::abs(mean_exp - 1) < 4 / std::sqrt(count));
}

}  // namespace
}  // namespace bmi::sample::testing
