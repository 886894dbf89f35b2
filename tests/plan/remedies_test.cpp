#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

double normal_density(double x, double sd) { return std::exp(-x * x / (2 * sd * sd)) / sd; }

TEST_CASE("a narrow component that few starts reach gets its weight") {
  const double wide = std::pow(normal_density(2, std::sqrt(101)), 3);
  const double narrow = std::pow(normal_density(3, std::sqrt(100.0025)), 3);
  check_mean(
      fit("x[1..3] ~ normal(0, 10)\n"
          "factor log_sum_exp([sum(log_density(normal(2, 1), x)), sum(log_density(normal(-3, 0.05), x))])\n"
          "report narrow = sum(x) < -8"),
      "narrow", narrow / (narrow + wide));
}

TEST_CASE("so does one under quadrature") {
  const double wide = normal_density(1, std::sqrt(109));
  const double narrow = normal_density(15, 10);
  check_mean(
      fit("x ~ normal(0, 10)\ndata y = 1\ny ~ mixture([0.5, 0.5], normal(x, 3), normal(x - 14, 0.001))\n"
          "report narrow = abs(x - 15) < 0.1"),
      "narrow", narrow / (narrow + wide));
}

TEST_CASE("modes that divergences once bridged are weighed when those have gone") {
  check_mean(fit("data y = [3.1, 2.9, 3.05, 2.95]\na ~ normal(0, 3)\nb ~ normal(0, 3)\ns ~ half_normal(1)\n"
                 "y ~ normal(a * b, s)\nreport positive = a > 0"),
             "positive", 0.5);
}

TEST_CASE("a spike and its slab are weighed, however they are written") {
  double near = 0;
  double all = 0;
  for (int i = -20'000; i < 20'000; ++i) {
    const double x = (i + 0.5) / 1000;
    const double weight = (normal_density(x, 0.02) + normal_density(x, 3)) / std::pow(std::cosh(x - 1.5), 2);
    all += weight;
    near += std::abs(x) < 0.1 ? weight : 0;
  }
  for (const std::string prior : {"x[1..3] ~ mixture([0.5, 0.5], normal(0, 0.02), normal(0, 3))",
                                  "z[1..3] ~ bernoulli(0.5)\nx[1..3] ~ normal(0, if(z, 3, 0.02))"}) {
    check_mean(fit(prior + "\ndata y = [1.5, 0.5, 2.5]\ny ~ logistic(x, 0.5)\nreport near = abs(x[1]) < 0.1"),
               "near", near / all);
  }
}

TEST_CASE("a start is found in a small region with curved walls") {
  const Fit result = fit(
      "data y = [5, 50, 500]\nx[1..3] ~ normal(0, 100)\ny ~ uniform(exp(x / 10) - 0.01, exp(x / 10) + 0.01)");
  check_mean(result, "x[2]", 10 * std::log(50));
}

TEST_CASE("a random walk takes over where walls shape the posterior") {
  // Nearly flat priors leave m and m + d * 100 uniform within 0.01 of the outcomes.
  const Fit result =
      fit("data y = [1, 2, 0]\nm ~ normal(0, 1e3)\nd ~ normal(0, 1e3)\ne ~ normal(0, 1e3)\n"
          "f = [m, m + 100 * d, m + 100 * d + e]\nfactor log(abs(f - y) < [10, 0.01, 0.01])");
  CHECK(result.method == Method::mh);
  check_mean(result, "d", 0.01);
}

TEST_CASE("chains that hop between spikes and slabs need no other remedy") {
  const Fit result =
      fit("data y = [0.1, 1, 2, 3]\nb[1..4] ~ mixture([0.5, 0.5], normal(0, 0.01), normal(0, 2))\n"
          "y ~ logistic(b, 0.5)\nreport on = abs(b[3]) > 0.05");
  CHECK(!mentions(result.notes, "separate modes"));
  double all = 0;
  double on = 0;
  for (int i = -20'000; i < 20'000; ++i) {
    const double x = (i + 0.5) / 1000;
    const double weight = (normal_density(x, 0.01) + normal_density(x, 2)) / std::pow(std::cosh(x - 2), 2);
    all += weight;
    on += std::abs(x) > 0.05 ? weight : 0;
  }
  check_mean(result, "on", on / all);
}

}  // namespace
}  // namespace bmi::test
