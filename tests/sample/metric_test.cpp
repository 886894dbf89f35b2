#include "sample/metric.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "base/rng.hpp"
#include "sample/learn_metric.hpp"
#include "targets.hpp"

namespace bmi::sample::testing {
namespace {

constexpr Budget ample{.step = 1e6, .learning = 1e9};

/// The covariance of `correlated_normals`.
Metric exact_metric(std::size_t size, double correlation) {
  const auto count = static_cast<double>(size);
  return Metric(Point(size, std::sqrt(1 - correlation)),
                {{Point(size, 1 / std::sqrt(count)), 1 + count * correlation / (1 - correlation)}});
}

/// States of `target` at independent normal points, whose covariance is `spread`.
Window scattered(const Target& target, const Metric& spread, int count) {
  Evaluator evaluate(target);
  Rng rng(1);
  Window window;
  Point noise(target.dimension());
  for (int i = 0; i < count; ++i) {
    State state{noise, noise};
    for (double& value : noise) value = rng.normal();
    spread.stretch(noise, state.position);
    evaluate(state);
    window.add(state, {});
  }
  return window;
}

Metric learn_from(const Window& window, const Budget& budget) {
  const Window* windows[] = {&window};
  return learn_metric(windows, Metric(Point(window.states.front().position.size(), 1)), budget);
}

TEST_CASE("dense and low-rank metrics apply their covariance") {
  for (const std::size_t size : {2, 11}) {
    const Metric metric = exact_metric(size, 0.6);
    Point unit(size);
    Point round(size);
    Point column(size);
    unit[0] = 1;
    metric.pull_back(unit, round, column);
    metric.stretch(round, column);
    CHECK(column.front() == doctest::Approx(1));
    CHECK(column.back() == doctest::Approx(0.6));
    metric.shrink(column, unit);
    CHECK(unit.back() == doctest::Approx(round.back()));
  }
  CHECK(exact_metric(2, 0.6).log_volume() == doctest::Approx(std::log(0.8)));
  CHECK(distance(Metric({1, 3}), Metric({2, 6})) == doctest::Approx((4 + 0.25) / 2 - 1));
}

TEST_CASE("gradients give a normal's covariance from a few points that are not draws from it") {
  const Window window = scattered(correlated_normals(6, 0.99), Metric(Point(6, 0.01)), 14);
  CHECK(distance(learn_from(window, ample), exact_metric(6, 0.99)) < 0.05);
}

TEST_CASE("a correlation of 1 to ten digits is resolved") {
  const Metric exact = exact_metric(2, 1 - 1e-10);
  CHECK(distance(learn_from(scattered(correlated_normals(2, 1 - 1e-10), exact, 20), ample), exact) < 1e-3);
}

TEST_CASE("the rank of a metric follows what it would save and what can be afforded") {
  constexpr std::size_t size = 200;
  const Metric exact = exact_metric(size, 0.5);
  const Window window = scattered(correlated_normals(size, 0.5), exact, 150);
  const Metric low_rank = learn_from(window, {.step = 1e4, .learning = 1e8});
  REQUIRE(!low_rank.axes().empty());
  CHECK(low_rank.axes().size() < 5);
  CHECK(distance(low_rank, exact) < 0.05);
  CHECK(learn_from(window, {.step = 1e4, .learning = 1e3}).axes().empty());
  CHECK(learn_from(scattered(standard_normals(size), Metric(Point(size, 1)), 150), ample).axes().empty());
}

TEST_CASE("a bend has the inverse and the slopes that it claims") {
  const Bend bend{.centre = -2, .width = 0.7, .lean = 0.9, .unit = 3};
  constexpr double h = 1e-5;
  for (const double straight : {-40.0, -1.0, 0.0, 2.5, 300.0}) {
    const Bend::Image image = bend.image_of(straight);
    const Bend::Image before = bend.image_of(straight - h);
    const Bend::Image after = bend.image_of(straight + h);
    CHECK(bend.straighten(image.position) == doctest::Approx(straight).epsilon(1e-12));
    CHECK(image.slope == doctest::Approx((after.position - before.position) / (2 * h)));
    CHECK(image.log_slope_slope == doctest::Approx(std::log(after.slope / before.slope) / (2 * h)));
  }
}

TEST_CASE("a skewed coordinate is bent, and a normal one is not") {
  const auto bends_of = [](const Target& target, double (*draw)(Rng&)) {
    Evaluator evaluate(target);
    Rng rng(1);
    Window window;
    for (int i = 0; i < 200; ++i) {
      State state{{draw(rng)}, {0}};
      evaluate(state);
      window.add(state, {});
    }
    const Window* windows[] = {&window};
    return learn_bends(windows);
  };
  CHECK(bends_of(standard_normals(1), [](Rng& rng) { return rng.normal(); }).empty());
  const auto bends =
      bends_of(log_gammas(1, 0.5), [](Rng& rng) { return std::log(std::pow(rng.normal(), 2) / 2); });
  REQUIRE(bends.size() == 1);
  CHECK(bends[0].lean > 0);
}

TEST_CASE("only a normal with the metric's covariance is judged nearly normal") {
  const Metric unit(Point(4, 1));
  const auto judge = [&](const Target& target) {
    const Window windows[] = {scattered(target, unit, 100)};
    return is_nearly_normal(windows, unit);
  };
  CHECK(judge(independent_normals(Point(4, 7), Point(4, 1))));
  CHECK(!judge(correlated_normals(4, 0.6)));
  CHECK(!judge(log_gammas(4, 1)));
}

}  // namespace
}  // namespace bmi::sample::testing
