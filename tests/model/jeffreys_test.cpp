#include <doctest/doctest.h>

#include <algorithm>
#include <functional>

#include "bmi/error.hpp"
#include "graph/traverse.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;
using std::numbers::pi;

const std::string rows = "data x = [-1, 0.5, 2, 3]\ndata k = [0, 1, 0, 1]\ndata y = [1.2, 0.4, 2.5, 3.1]\n";
constexpr double xs[] = {-1, 0.5, 2, 3};

/// A model on those rows, whose first statement is the prior under test.
struct Prior : Lowered {
  explicit Prior(const std::string& text) : Lowered(rows + text) {}

  const dist::Distribution& distribution(std::size_t site = 0) const {
    return model.sites[site].distribution;
  }
  std::string family(std::size_t site = 0) const { return std::string(distribution(site).family->name); }

  graph::Expr total() const {
    graph::Expr all = model.graph->constant(0);
    for (const model::Site& site : model.sites) {
      if (site.where.begin == model.sites[0].where.begin) all = all + graph::sum(site.log_density);
    }
    return all;
  }
  double operator()(const Numbers& point) const { return at(total(), point)[0]; }

  /// Checks the log density, up to a constant, and its gradient.
  void check(const std::function<double(const Numbers&)>& expected, const Numbers& a,
             const Numbers& b) const {
    CHECK((*this)(a) - (*this)(b) == Approx(expected(a) - expected(b)).epsilon(1e-9));
    const Numbers slopes = at(graph::concat(graph::gradient(total(), model.unknowns())), a);
    for (std::size_t i = 0; i < a.size(); ++i) {
      Numbers above = a, below = a;
      above[i] += 1e-5;
      below[i] -= 1e-5;
      CHECK(slopes[i] == Approx((expected(above) - expected(below)) / 2e-5).epsilon(1e-6));
    }
  }
};

/// ½ log det X'WX for an intercept and the slope on x, by the Cauchy-Binet formula.
double half_log_det(const std::function<double(double)>& weight) {
  double total = 0;
  for (const double a : xs) {
    for (const double b : xs) total += weight(a) * weight(b) * (a - b) * (a - b) / 2;
  }
  return 0.5 * std::log(total);
}

double logistic_weight(double eta) { return 1 / (2 + 2 * std::cosh(eta)); }

TEST_CASE("jeffreys is a known family where there is one, however the model is spelt") {
  const std::pair<const char*, const char*> cases[] = {
      {"m ~ jeffreys()\ny ~ gumbel(3 * m + x, 2)", "flat"},
      {"m ~ jeffreys()\ns ~ exponential(1)\ny ~ skew_normal(m, s, 3)", "flat"},
      {"t ~ jeffreys()\ny ~ normal(0, exp(t))", "flat"},
      {"b[1..2] ~ jeffreys()\ny ~ normal(b[1] + b[2] * x, 1)", "flat"},
      {"v ~ jeffreys()\ny ~ normal(0, sqrt(v * x^2))", "log_flat"},
      {"a ~ jeffreys()\ny ~ pareto(0.1, a)", "log_flat"},
      {"r ~ jeffreys()\nc ~ gamma(2, 2)\ny ~ gamma(c, c / r)", "log_flat"},
      {"s ~ jeffreys(lower = 0.1, upper = 10)\ny ~ normal(0, s)", "log_uniform"},
      {"p ~ jeffreys()\nk ~ bernoulli(1 - p)", "beta"},
      {"p ~ jeffreys()\nk + 1 ~ categorical([p^2, 2 * p * (1 - p), (1 - p)^2])", "beta"},
      {"p[1..2] ~ jeffreys()\nk ~ bernoulli(p[[1, 2, 2, 2]])", "beta"},
      {"p ~ jeffreys(lower = 0.5)\nk ~ bernoulli(p)", "truncated"},
      {"p[1..3] ~ jeffreys()\nk + 1 ~ categorical(p)", "dirichlet"}};
  for (const auto& each : cases)
    CHECK_MESSAGE(Prior(each.first).family() == each.second, std::string(each.first));
}

TEST_CASE("jeffreys leaves out constant factors, and is normalised when it can be") {
  CHECK(Prior("r ~ jeffreys()\nk ~ poisson(r * y)")({4}) == Approx(-std::log(2)));
  CHECK(Prior("t ~ jeffreys()\nk ~ poisson(exp(t + x))")({3}) == Approx(1.5));
  CHECK(Prior("p ~ jeffreys()\nk ~ geometric(p)")({0.75}) == Approx(-std::log(0.375)));
  CHECK(Prior("a ~ jeffreys()\ny ~ gamma(a, 2)")({1}) == Approx(0.5 * std::log(pi * pi / 6)));
  CHECK(Prior("r ~ jeffreys(upper = 9)\nk ~ poisson(r)")({4}) == Approx(-std::log(12)).epsilon(1e-10));
  CHECK(Prior("c ~ jeffreys()\nk ~ bernoulli(c / 100)")({50}) == Approx(-std::log(50 * pi)).epsilon(1e-9));
  CHECK(Prior("m ~ jeffreys()\ny ~ von_mises(m, 2)")({1}) == Approx(-std::log(2 * pi)));
  CHECK(Prior("p[1..3] ~ jeffreys()\nk + 1 ~ categorical(p)")({0.25, 0.25, 0.5}) ==
        Approx(-std::log(2 * pi) + 0.5 * std::log(32)));
}

TEST_CASE("on the log odds it is the hyperbolic secant, far into the tails and for each level") {
  const Prior one("eta ~ jeffreys()\nk ~ bernoulli(inv_logit(eta))");
  for (const double eta : {-800.0, 0.7, 800.0}) {
    const double expected = -std::abs(eta) / 2 - std::log1p(std::exp(-std::abs(eta))) - std::log(pi);
    CHECK(one({eta}) == Approx(expected).epsilon(1e-10));
    CHECK(one.at(graph::gradient(one.total(), one.model.unknowns())[0], {eta})[0] ==
          Approx(-std::tanh(eta / 2) / 2));
  }
  const Prior each("eta[1..2] ~ jeffreys()\nk ~ bernoulli(inv_logit(eta[[1, 2, 2, 2]]))");
  CHECK(each({-800, 0.7}) == Approx(one({-800}) + one({0.7})).epsilon(1e-10));

  constexpr std::size_t count = 4000;
  dist::Distribution prior = one.distribution();
  graph::Substitution anywhere;
  anywhere.replace(one.model.sites[0].value, one.model.graph->constant(0));
  for (graph::Expr& arg : prior.args) arg = anywhere(arg);
  Rng rng(1);
  const Numbers draws = dist::draw(prior, {count}, rng);
  for (const double eta : {-5.0, 0.0, 1.5}) {
    const double p = 2 / pi * std::atan(std::exp(eta / 2));
    const auto below = static_cast<double>(std::ranges::count_if(draws, [&](double x) { return x < eta; }));
    CHECK(std::abs(below - count * p) < 4 * std::sqrt(count * p * (1 - p)));
  }
}

TEST_CASE("the joint rule takes the determinant") {
  Prior("a, b, s ~ jeffreys()\ny ~ normal(a + b * x, s)")
      .check([](const Numbers& v) { return -3 * std::log(v[2]); }, {1, 2, 3}, {0, 1, 0.2});
  Prior("c, s ~ jeffreys()\ny ~ weibull(c, s)")
      .check([](const Numbers& v) { return -std::log(v[1]); }, {1, 2}, {3, 0.5});
  const auto firth = [](const Numbers& v) {
    return half_log_det([&](double x) { return logistic_weight(v[0] + v[1] * x); });
  };
  Prior("a, b ~ jeffreys()\nk ~ bernoulli(inv_logit(a + b * x))").check(firth, {0.3, -1.2}, {2, 0.5});
  const Prior by_array("b[1..2] ~ jeffreys()\nk ~ bernoulli(inv_logit(b[1] + b[2] * x))");
  by_array.check(firth, {0.3, -1.2}, {2, 0.5});
  CHECK(by_array({800, 1}) - by_array({100, 1}) == Approx(-700));
  Prior("a, b ~ jeffreys()\nk ~ poisson(exp(a + b * x))")
      .check(
          [](const Numbers& v) { return half_log_det([&](double x) { return std::exp(v[0] + v[1] * x); }); },
          {0.3, -1.2}, {2, 0.5});
  Prior(
      "s, t, r ~ jeffreys(lower = 0, upper = 1)\n[y[1], y[2]] ~ mv_normal(0, [[s^2, r * s * t], [r * s * t, "
      "t^2]])")
      .check([](const Numbers& v) { return -std::log(v[0] * v[1]) - 1.5 * std::log(1 - v[2] * v[2]); },
             {0.3, 0.6, 0.5}, {0.8, 0.1, 0.2});
}

TEST_CASE("another parameter stays in the prior only if it does not factor out") {
  const auto over_rows = [](const std::function<double(double)>& term) {
    double total = 0;
    for (const double x : xs) total += term(x);
    return 0.5 * std::log(total);
  };
  Prior("b ~ jeffreys()\na ~ normal(0, 1)\ns ~ exponential(1)\ny ~ normal(a * exp(b * x), s)")
      .check(
          [&](const Numbers& v) {
            return over_rows([&](double x) { return x * x * std::exp(2 * v[0] * x); });
          },
          {0.3, -1, 2}, {-1, 4, 0.5});
  for (const double unit : {1e-8, 1.0, 1e4}) {
    const Prior prior("b ~ jeffreys()\na ~ normal(0, 1)\nk ~ bernoulli(inv_logit(a + b * x * " +
                      std::to_string(unit * 1e4) + " / 1e4))");
    const auto expected = [&](double b, double a) {
      return over_rows([&](double x) { return x * x * logistic_weight(a + b * x); });
    };
    CHECK(prior({0.3 / unit, -1}) - prior({-1 / unit, 2}) == Approx(expected(0.3, -1) - expected(-1, 2)));
  }
}

TEST_CASE("likelihoods add their information, and a recurrence carries it") {
  Prior("r ~ jeffreys()\nk ~ poisson(r)\ny[1] ~ exponential(r)")
      .check([](const Numbers& v) { return 0.5 * std::log(4 / v[0] + 1 / (v[0] * v[0])); }, {0.3}, {5});
  Prior("r ~ jeffreys()\nm[1] = 1\nfor t in 2..4 {\nm[t] = r * m[t - 1]\n}\ny ~ normal(m, 1)")
      .check(
          [](const Numbers& v) { return 0.5 * std::log(1 + 4 * std::pow(v[0], 2) + 9 * std::pow(v[0], 4)); },
          {0.3}, {-2});
  Prior("r ~ jeffreys()\nm[1] = 1\nfor t in 2..4 {\nm[t] = r + m[t - 1]^2\n}\ny[3] ~ normal(m[3], 1)")
      .check([](const Numbers& v) { return std::log(3 + 2 * v[0]); }, {0.3}, {2});
}

TEST_CASE("the range follows from the use") {
  const auto range = [](const std::string& use) {
    const Prior prior("t ~ jeffreys()\n" + use);
    return Numbers{prior.model.sites[0].value->range.lower, prior.model.sites[0].value->range.upper};
  };
  constexpr double inf = graph::infinity;
  CHECK(range("k ~ poisson(t + y)") == Numbers{-0.4, inf});
  CHECK(range("k ~ bernoulli(exp(t))") == Numbers{-inf, 0});
  CHECK(range("k ~ bernoulli(1 / t)") == Numbers{1, inf});
  CHECK(range("k ~ bernoulli(1 - exp(-t * y))") == Numbers{0, inf});
  CHECK(range("y ~ normal(log(t), 1)") == Numbers{0, inf});
  CHECK(range("y ~ normal(t * x, sqrt(1 - t^2))") == Numbers{-1, 1});
}

TEST_CASE("jeffreys is refused with the reason") {
  const std::pair<const char*, const char*> cases[] = {
      {"t ~ jeffreys()\nm ~ normal(0, t)\ny ~ normal(m, 1)", "hyperparameter"},
      {"t ~ jeffreys()\nfactor -t^2", "a factor uses it"},
      {"t ~ jeffreys()", "information is 0"},
      {"t[1..2] ~ jeffreys()\ny ~ normal(t[1], 1)", "its element 2"},
      {"a, b ~ jeffreys()\ny ~ normal(a + b, 1)", "singular"},
      {"t ~ jeffreys()\ny ~ uniform(0, t)", "support of uniform moves"},
      {"t ~ jeffreys()\nk ~ neg_binomial(mean = 2, dispersion = t)", "no formula for the Fisher information"},
      {"t ~ jeffreys()\nb ~ exponential(1)\nk ~ poisson(t + b)", "its range depends"},
      {"t ~ jeffreys()\nk ~ poisson(t * x)", "no range of values"},
      {"t ~ jeffreys()\ny[2..4] ~ normal(t * y[1..3], 1)", "depends on the outcomes"},
      {"y ~ jeffreys()", "whole prior of a parameter"},
      {"t[1..2] ~ ordered(jeffreys())", "whole prior of a parameter"}};
  for (const auto& each : cases) {
    std::string said;
    try {
      const Prior prior(each.first);
    } catch (const Error& error) {
      said = error.what();
    }
    CHECK_MESSAGE(said.find(each.second) != std::string::npos, std::string(each.first), " says: ", said);
  }
}

}  // namespace
}  // namespace bmi::test
