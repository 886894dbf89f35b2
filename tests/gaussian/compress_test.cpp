#include "gaussian/compress.hpp"

#include "tests/gaussian/points.hpp"

namespace bmi::test {
namespace {

const std::string priors =
    "data g, h, x, d, w, y\na ~ cauchy(0, 1)\nb[1..2] ~ cauchy(0, 1)\nu[g] ~ cauchy(0, 1)\n"
    "s ~ exponential(1)\nt[h] ~ exponential(1)\n";

TEST_CASE("sufficient statistics keep the density and its gradient, and do not grow with the rows") {
  for (const char* likelihood : {
           "y ~ normal(a, s)",
           "y ~ normal(0, s)",
           "y ~ normal(a + b[1] * x + b[2] * x * d, s)",
           "y ~ lognormal(a + u[g] - b[1] * x / 3 + w, s)",
           "y ~ normal(a + b[1] * x + b[2] * (2 * x), w)",
           "y ~ normal(a * b[1] + exp(b[2]) * x, s / sqrt(w))",
           "y ~ normal(a + s * u[g], w * t[h])",
           "y ~ normal(u[g] * x, var = t[h] + s * d)",
           "y ~ normal(if(d == 1, a, b[1] * x), precision = s)",
           "y ~ normal(exp(a * d), s)",
       }) {
    INFO(std::string(likelihood));
    Rng rng(1);
    for (const std::size_t rows : {200, 900}) {
      const Lowered stated(priors + likelihood, {random_table(rng, rows)});
      const auto compressed = gaussian::compress(stated.model);
      REQUIRE(compressed);
      CHECK(compressed->rows_before == rows);
      CHECK(compressed->rows_after <= 40);
      const Point point = random_point(stated.model, rng);
      CHECK(density_at(compressed->model, point) == about(density_at(stated.model, point)));
      const Numbers expected = gradient_at(stated.model, point);
      const Numbers found = gradient_at(compressed->model, point);
      for (std::size_t i = 0; i < expected.size(); ++i) CHECK(found[i] == about(expected[i], 1e-9));
    }
  }
}

TEST_CASE("a likelihood with no sufficient statistics is left alone") {
  Rng rng(2);
  for (const char* likelihood :
       {"y ~ normal(exp(a * x), s)", "y ~ normal(a, exp(b[1] * x))", "y ~ student_t(4, a, s)",
        "y ~ truncated(normal(a, s), lower = 0)", "k ~ poisson(3)\ny ~ normal(a * k, s)"}) {
    INFO(std::string(likelihood));
    CHECK(!gaussian::compress(Lowered(priors + likelihood, {random_table(rng, 100)}).model));
  }
}

TEST_CASE("sufficient statistics still rule out a negative variance") {
  Rng rng(3);
  const Lowered stated(priors + "y ~ normal(0, var = t[h] - 5)", {random_table(rng, 100)});
  const auto compressed = gaussian::compress(stated.model);
  REQUIRE(compressed);
  const Point point = random_point(stated.model, rng);
  CHECK(std::ranges::any_of(compressed->model.sites, [&](const model::Site& site) {
    return value_at(sum(site.log_density), compressed->model, point)[0] == -graph::infinity;
  }));
}

TEST_CASE("sufficient statistics keep their digits far from 0") {
  std::string table = "x,y\n";
  for (int i = 0; i < 5000; ++i)
    table += format("{},{}\n", 1'000'000'000 + i % 7, 2'000'000'000 + i % 7 + i % 3);
  const Lowered stated("data x, y\na ~ flat()\nb ~ flat()\ns ~ exponential(1)\ny ~ normal(a + b * x, s)",
                       {table});
  const std::vector<Expr> unknowns = stated.model.unknowns();
  const Point point{{unknowns[0], {1'000'000'001}}, {unknowns[1], {1}}, {unknowns[2], {0.8}}};
  CHECK(density_at(gaussian::compress(stated.model).value().model, point) ==
        about(density_at(stated.model, point), 1e-8));
}

}  // namespace
}  // namespace bmi::test
