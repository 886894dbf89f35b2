#include "conjugate/collapse.hpp"

#include <numeric>

#include "tests/gaussian/points.hpp"

namespace bmi::test {
namespace {

using Kind = conjugate::Layer::Kind;

const std::string parents =
    "data g, h, x, d, w, y\na ~ lognormal(0, 1)\nb ~ lognormal(0, 1)\nc ~ normal(0, 1)\n"
    "data k = [3, 0, 7, 2]\n";

/// Draws a layer into `point`, and gives the log density of that draw by the textbook formula.
double redraw(const conjugate::Layer& layer, const model::Model& rest, Point& point, Rng& rng) {
  const Shape& shape = layer.input->shape;
  const Numbers first = value_at(broadcast(layer.first, shape), rest, point);
  const Numbers second = value_at(broadcast(layer.second, shape), rest, point);
  Numbers& values = point[layer.input];
  conjugate::draw(layer, first, second, rng, values);

  double total = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double a = first[i];
    const double b = second[i];
    const double x = values[i];
    total += (layer.kind == Kind::inverse_gamma ? -a - 1 : a - 1) * std::log(x) - std::lgamma(a);
    if (layer.kind == Kind::beta) total += (b - 1) * std::log1p(-x) - std::lgamma(b) + std::lgamma(a + b);
    if (layer.kind == Kind::gamma) total += a * std::log(b) - b * x;
    if (layer.kind == Kind::inverse_gamma) total += a * std::log(b) - b / x;
    if (layer.kind == Kind::dirichlet && i % shape.back() == 0)
      total += std::lgamma(std::accumulate(first.data() + i, first.data() + i + shape.back(), 0.0));
  }
  return total;
}

/// The log density of what is left of a model, when its one other parameter is `value`.
double marginal_at(const std::string& text, double value) {
  const Lowered stated(text);
  const auto collapse = conjugate::collapse(stated.model);
  REQUIRE(collapse);
  return density_at(collapse->model, {{collapse->model.unknowns().at(0), {value}}});
}

TEST_CASE("the joint density is the marginal times the conditional, however the layer is spelt") {
  const std::vector<std::string> layers{
      "p[g] ~ beta(a + 1, b + 1)\nd ~ bernoulli(p[g])",
      "p[g] ~ beta(a + 1, 2)\nd ~ bernoulli(1 - p[g])",
      "p[1..4] ~ beta(a + 1, b + 1)\nk ~ binomial(9, p)",
      "p[1..4] ~ beta(a + 1, b + 1)\nk ~ geometric(p)",
      "p ~ uniform(0, 1)\nd ~ bernoulli(p)\nk ~ binomial(8, p)",
      "r[g] ~ gamma(a + 1, b)\nd ~ poisson(w * r[g])",
      "r[g] ~ gamma(a + 1, mean = b)\nd ~ poisson(r[g] * exp(c * x) / 3)",
      "r[g] ~ gamma(a + 1, scale = b)\ny ~ exponential(r[g])",
      "r[g] ~ exponential(a)\ny ~ exponential(mean = w / r[g])",
      "r[g] ~ chi_square(a + 2)\ny ~ gamma(b, r[g])",
      "r[g] ~ inv_gamma(a + 1, b)\ny ~ exponential(mean = r[g])",
      "r[rows(y)] ~ gamma(a + 1, a + 1)\ny ~ normal(c * x, b / sqrt(r))",
      "r[rows(y)] ~ inv_gamma(a + 1, b)\ny ~ normal(c, sqrt(r))",
      "r[1..9] ~ gamma(a + 1, b)\nk ~ poisson(r[2..5])",
      "r ~ gamma(2, 1)\nfactor 3 * log(r) - a * r",
      "r[g] ~ gamma(a + 1, b)\ns[g] ~ gamma(b + 1, a)\nd ~ poisson(if(x < c, r[g], s[g]))",
      "p ~ dirichlet([1, 2, 3, 4] + a)\nk ~ multinomial(p)",
      "data z = [1, 3, 3, 2, 3]\np ~ dirichlet([1 + a, 2, 1 + b])\nz ~ categorical(p)",
      "data n = [[3, 0, 1], [0, 9, 2]]\nfor i in 1..2 {\np[i] ~ dirichlet([1, 2, 1] + a)\nn[i] ~ "
      "multinomial(p[i])\n}",
  };
  Rng rng(1);
  for (const std::string& layer : layers) {
    INFO(layer);
    const Lowered stated(parents + layer, {random_table(rng, 12)});
    const auto collapse = conjugate::collapse(stated.model);
    REQUIRE(collapse);
    CHECK(collapse->model.unknowns().size() == 3);
    for (int trial = 0; trial < 3; ++trial) {
      Point point = random_point(stated.model, rng);
      double log_density = density_at(collapse->model, point);
      for (const conjugate::Layer& each : collapse->layers)
        log_density += redraw(each, collapse->model, point, rng);
      CHECK(log_density == about(density_at(stated.model, point), 1e-9));
      check_gradient(collapse->model, point);
    }
  }
}

TEST_CASE("near misses stay in the model") {
  const std::vector<std::string> misses{
      "p[g] ~ beta(a, b)\nd ~ bernoulli(0.9 * p[g])",
      "p[g] ~ beta(a, b)\nd ~ poisson(p[g])",
      "p[g] ~ truncated(beta(a, b), upper = 0.8)\nd ~ bernoulli(p[g])",
      "r[g] ~ gamma(a, b)\nd ~ poisson(r[g] + 1)",
      "r[g] ~ gamma(a, b)\nd ~ poisson(r[g]^2)",
      "r[g] ~ gamma(a, b)\ny ~ exponential(mean = r[g])",
      "r[g] ~ gamma(a, b)\nd ~ poisson(r[g] * c)",
      "r[g] ~ gamma(a, b)\ny ~ uniform(0, r[g])",
      "r[1..4] ~ gamma(a, b)\nk ~ poisson(r * r[1])",
      "r ~ gamma(a, b)\nfactor 2 * r",
      "r ~ gamma(2, 2)\ny ~ normal(c, precision = r)",
      "r ~ gamma(2, 2)\ns ~ exponential(r)\ny ~ logistic(c, s)",
  };
  Rng rng(2);
  for (const std::string& miss : misses) {
    INFO(miss);
    const Lowered stated(parents + miss, {random_table(rng, 12)});
    CHECK_FALSE(conjugate::collapse(stated.model));
  }
}

TEST_CASE("of two layers that multiply each other, the larger goes") {
  Rng rng(3);
  const Lowered stated(parents + "r[h] ~ gamma(a, b)\ns[g] ~ gamma(b, a)\nd ~ poisson(r[h] * s[g])",
                       {random_table(rng, 12)});
  CHECK(conjugate::collapse(stated.model).value().names == std::vector<std::string>{"s"});
}

TEST_CASE("huge shapes and counts keep their digits") {
  // A layer with no spread leaves the plain likelihood.
  const std::string flat = "k ~ flat(lower = 0)\n";
  CHECK(marginal_at(flat + "data y = 3\np ~ beta(k, 3 * k)\ny ~ binomial(10, p)", 1e25) ==
        about(std::log(120 * std::pow(0.25, 3) * std::pow(0.75, 7))));
  CHECK(marginal_at(flat + "data y = 3\nr ~ gamma(2 * k, k)\ny ~ poisson(r)", 1e25) ==
        about(std::log(8.0 / 6) - 2));

  // A uniform probability makes every count as likely, and an exponential rate makes them geometric.
  CHECK(marginal_at(flat + "data y = 2e14\np ~ beta(k, k)\ny ~ binomial(8e14, p)", 1) ==
        about(-std::log(8e14)));
  CHECK(marginal_at(flat + "data y = 2e14\nr ~ exponential(k)\ny ~ poisson(r)", 1e-14) ==
        about(std::log(1e-14) - 2));
  CHECK(marginal_at(flat + "data y = [1e14, 2e14, 1e14]\np ~ dirichlet([k, k, k])\ny ~ multinomial(p)", 1) ==
        about(std::log(2 / (4e14 * 4e14))));

  // A tiny shape is not lost beside 1.
  CHECK(marginal_at(flat + "data y = 1\np ~ beta(k, 1)\ny ~ bernoulli(p)", 1e-30) == about(std::log(1e-30)));
}

}  // namespace
}  // namespace bmi::test
