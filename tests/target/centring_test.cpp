#include "target/curvature.hpp"
#include "target/start.hpp"
#include "tests/target/checks.hpp"

namespace bmi::test {
namespace {

TEST_CASE("centring leaves the posterior alone, whatever its settings") {
  const std::string parents = "data y = [0.3, -1, 2]\nm ~ normal(0, 1)\ns ~ half_normal(1)\n";
  const std::string matrix = "[[s, 0.3 * s], [0.3 * s, s + 1]]";
  const std::string pairs = "y ~ normal(x[:, 1] + x[:, 2], 1)";
  const Names layers = {
      "x[1..3] ~ normal(m, s)\ny ~ normal(x, 1)",
      "x[1..3] ~ normal(m * y, precision = s)",
      "x[1..3] ~ student_t(3 + s, m, s)\nz ~ laplace(x, s)\ny ~ normal(z, 1)",
      "x[1..3] ~ skew_normal(m, s, 2)\nu ~ gumbel(m, s)\nv ~ logistic(u, s)\nw ~ cauchy(v, s)",
      "x[1..3] ~ lognormal(m, s)\ny ~ normal(x, 1)",
      "x[1] ~ normal(0, 1)\nfor t in 2..3 { x[t] ~ normal(m * x[t-1], s) }\ny ~ normal(x, 1)",
      "x[1] ~ normal(0, 1)\nfor t in 2..3 { x[t] ~ normal(sin(x[t-1]), s + x[t-1]^2) }",
      "x ~ mv_normal([m, 0], precision = " + matrix + ")",
      "x[1..3] ~ mv_normal([m, 0], " + matrix + ")\n" + pairs,
      "x[1..3] ~ mv_student_t(4, [m, 0], " + matrix + ")\n" + pairs,
  };
  Rng rng(1);
  for (const std::string& layer : layers) {
    INFO(layer);
    const Lowered lowered(parents + layer);
    target::Target target(lowered.model, true);
    REQUIRE(target.has_hierarchy());
    check_change_of_variables(lowered, target, rng);
    Point settings = target.settings();
    for (double& setting : settings) setting = 3 * rng.uniform();
    target.set_settings(settings);
    check_change_of_variables(lowered, target, rng);
  }
}

TEST_CASE("only a layer with an unknown scale and no bounds is centred") {
  const auto is_centred = [](const std::string& layer, bool allowed = true) {
    const Lowered lowered("m ~ normal(0, 1)\ns ~ half_normal(1)\n" + layer);
    return target::Target(lowered.model, allowed).has_hierarchy();
  };
  CHECK(is_centred("x[1..3] ~ normal(m, s)"));
  CHECK(!is_centred("x[1..3] ~ normal(m, s)", false));
  CHECK(!is_centred("x[1..3] ~ normal(m, 2)"));
  CHECK(!is_centred("x[1..3] ~ truncated(normal(m, s), lower = 0)"));
  CHECK(!is_centred("x ~ normal(m, s)\nz ~ exponential(x)"));
}

TEST_CASE("normal children are learnt exactly, through the layers below") {
  const Lowered lowered(
      "data y = [0.3, -1]\ndata se = [0.5, 2]\ns ~ half_normal(1)\n"
      "a[1..2] ~ normal(0, s)\nb ~ normal(a, s)\ny ~ normal(b, se)");
  target::Target target(lowered.model, true);
  Rng rng(1);
  const Point values{1.5, 0.2, -0.4, 0.1, 0.6};
  target::CentringLearner(target).learn({&values, 1}, rng);

  // Given a, y has the variance s² + se²; given b, se².
  const Point expected{1 / 2.5, 1 / 6.25, 0.3, -1, 0, 4, 0.25, 0.3, -1, 0};
  for (std::size_t i = 0; i < expected.size(); ++i)
    CHECK(target.settings()[i] == doctest::Approx(expected[i]));
}

TEST_CASE("a search for modes also starts far from where a layer was centred") {
  const Lowered lowered(
      "data y = [50, 51]\nm ~ normal(50, 1)\ns ~ half_normal(1)\nu[1..2] ~ normal(m, s)\ny ~ normal(u, "
      "0.01)");
  target::Target target(lowered.model, true);
  Rng rng(1);
  const Point values{50, 1, 50, 51};
  target::CentringLearner(target).learn({&values, 1}, rng);
  const Point settings = target.settings();
  const std::vector<Point> points = target::disperse(target, target.coordinates_of(values), 4, rng);
  CHECK(target.settings() == settings);
  CHECK(std::ranges::count_if(points, [&](const Point& point) { return target.values_at(point)[2] < 20; }) ==
        2);
}

TEST_CASE("the density keeps its digits in the neck of a funnel") {
  const Lowered lowered("v ~ normal(0, 30)\nx ~ normal(5, exp(v))");
  const auto density = target::Target(lowered.model, true).density();
  CHECK(density->value(Point{-60, 0.7}) ==
        doctest::Approx(normal(-60, 0, 30) + normal(0.7, 0, 1)).epsilon(1e-12));
}

}  // namespace
}  // namespace bmi::test
