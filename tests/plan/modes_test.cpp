#include <functional>
#include <numbers>

#include "fitting.hpp"

namespace bmi::test {
namespace {

using Function = std::function<double(double)>;

double square(double x) { return x * x; }

/// The probability that x > 0, under a log density on (-reach, reach), by the midpoint rule.
double share_above_zero(double reach, const Function& log_density) {
  constexpr int steps = 100'000;
  double above = 0;
  double below = 0;
  for (int i = 0; i < steps; ++i) {
    const double x = reach * (i + 0.5) / steps;
    above += std::exp(log_density(x));
    below += std::exp(log_density(-x));
  }
  return above / (above + below);
}

void check_on_seeds(const std::string& text, const std::string& name, double expected) {
  for (std::uint64_t seed = 1; seed <= 5; ++seed) {
    CAPTURE(seed);
    check_mean(fit_by_chains(text, {.seed = seed}), name, expected);
  }
}

const std::string either_root =
    "data y = 16\nx ~ normal(1, 3)\ny ~ normal(x^2, 0.25)\nreport positive = x > 0\n";
const double positive_root =
    share_above_zero(6, [](double x) { return -square(x - 1) / 18 - square((16 - x * x) / 0.25) / 2; });

TEST_CASE("two modes get their shares, even if every chain starts in the lighter") {
  check_on_seeds(either_root, "positive", positive_root);
  Data start;
  start.set("x", -4.0);
  const Fit result = fit_by_chains(either_root, {.init = start});
  check_mean(result, "positive", positive_root);
  CHECK(mentions(result.notes, "2 separate modes"));
  check_mean(fit_by_chains(either_root, {.chains = 1}), "positive", positive_root);
}

TEST_CASE("modes are weighed by mass and not by height") {
  const double positive = share_above_zero(70, [](double x) {
    const double prior =
        0.4 / 0.05 * std::exp(-square((x + 20) / 0.05) / 2) + 0.6 / 4 * std::exp(-square((x - 35) / 4) / 2);
    return std::log(prior) - 2.5 * std::log1p(square((12 - x) / 25) / 4);
  });
  check_on_seeds(
      "data y = 12\nx ~ mixture([0.4, 0.6], normal(-20, 0.05), normal(35, 4))\ny ~ student_t(4, x, "
      "25)\nreport positive = x > 0",
      "positive", positive);
}

TEST_CASE("an angle is found on both sides of the seam") {
  const double positive = share_above_zero(std::numbers::pi, [](double mu) {
    return 16 * (std::cos(3 - mu) + std::cos(-2.9 - mu) + std::cos(2.85 - mu));
  });
  check_on_seeds(
      "data y = [3, -2.9, 2.85]\nmu ~ uniform(-pi, pi)\ny ~ von_mises(mu, 16)\nreport positive = mu > 0",
      "positive", positive);
}

TEST_CASE("a frequency and its alias are found among dozens of peaks") {
  // At whole times the likelihood is the same at f and at 1 - f, which the prior weighs as 0.3 to 0.7.
  std::string times;
  std::string heights;
  for (const int t : {2, 4, 5, 7, 9, 11, 16, 18, 25, 26, 31, 34, 38, 41, 43, 47}) {
    times += (times.empty() ? "" : ", ") + std::to_string(t);
    heights += (heights.empty() ? "" : ", ") + std::to_string(2 * std::cos(2 * std::numbers::pi * 0.3 * t));
  }
  const Fit result = fit_by_chains("data t = [" + times + "]\ndata y = [" + heights +
                                   "]\nf ~ beta(2, 1)\na ~ normal(0, 2)\ny ~ normal(a * cos(2 * pi * f * t), "
                                   "0.5)\nreport alias = f > 0.5");
  check_mean(result, "alias", 0.7);
}

TEST_CASE("chains are taken out of a mode that holds nothing") {
  // Each missing x is integrated out by hand: its y is normal with variance b² + 0.25.
  const auto density = [](double b) {
    const double known = square(0.9 - 0.5 * b) + square(0.3 * b - 0.2) + square(0.6 * b - 0.8);
    const double variance = b * b + 0.25;
    return std::exp(-b * b / 8 - 2 * known - std::log(variance) - (3.8 * 3.8 + 3.1 * 3.1) / (2 * variance));
  };
  double mass = 0;
  double moment = 0;
  for (int i = -8000; i < 8000; ++i) {
    mass += density(i / 1000.0);
    moment += i / 1000.0 * density(i / 1000.0);
  }
  check_on_seeds(
      "data x = [0.5, -0.3, -0.6]\ndata y = [0.9, -0.2, -0.8]\ndata v = [3.8, -3.1]\nb ~ normal(0, 2)\n"
      "z[1..2] ~ normal(0, 1)\ny ~ normal(b * x, 0.5)\nv ~ normal(b * z, 0.5)",
      "b", moment / mass);
}

TEST_CASE("modes are weighed where there is no gradient") {
  const Fit result = fit_by_chains(either_root + "z ~ normal(0, 1)\nfactor if(z > 0, 1, 0)");
  CHECK(result.method == Method::mh);
  check_mean(result, "positive", positive_root);
}

TEST_CASE("modes too many to list are weighed by tempering") {
  const double positive =
      share_above_zero(4, [](double x) { return -square(x - 0.5) / 8 - square((4 - x * x) / 0.7) / 2; });
  const Fit result = fit_by_chains(
      "data y = [4, 4, 4, 4, 4, 4, 4]\nx[1..7] ~ normal(0.5, 2)\ny ~ normal(x^2, 0.7)\nreport positive = "
      "mean(x > 0)");
  CHECK(mentions(result.notes, "parallel tempering"));
  check_mean(result, "positive", positive);
}

TEST_CASE("a sampler that was asked for is not trusted beside another mode, whatever is kept") {
  for (const Method method : {Method::nuts, Method::mh}) {
    const Fit result =
        fit_by_chains("data y = 16\nx ~ normal(1, 3)\ny ~ normal(x^2, 0.01)\nreport square = x^2",
                      {.method = method, .chains = 1, .keep = {"square"}});
    CHECK(!result.trusted);
    CHECK(mentions(result.warnings, "2 separate modes"));
  }
}

TEST_CASE("labels that switch give a symmetric answer, and advice") {
  const Fit result = fit_by_chains(
      "data y = [-5.2, -4.9, -4.1, -5.8, 5.2, 4.9, 4.1, 5.8]\nmu[1..2] ~ normal(0, 10)\n"
      "y ~ mixture([0.5, 0.5], normal(mu[1], 1), normal(mu[2], 1))");
  check_mean(result, "mu[1]", 0);
  CHECK(mentions(result.notes, "ordered"));
}

TEST_CASE("the neck of a centred hierarchy is not taken for a mode") {
  const Fit result = fit_by_chains(
      "data y = [-9, 4, 12, -3, 7, 0]\nt ~ half_normal(10)\nu[1..6] ~ normal(0, t)\ny ~ normal(u, 1)",
      {.no_rewrite = {"centring"}});
  CHECK(result.trusted);
  CHECK(!mentions(result.notes, "mode"));
}

TEST_CASE("the search and the jumps do not depend on the threads") {
  CHECK(fit_by_chains(either_root, {.threads = 1}).draws.columns[0].values ==
        fit_by_chains(either_root, {.threads = 3}).draws.columns[0].values);
}

TEST_CASE("a chain is taken out of a mode too low to rival the others'") {
  // Any subject's two rates can trade places. The logs of the true rates of absorption average 0.41.
  const Fit result =
      fit("data id = ceil((1..96) / 6)\ndata t = 2^((1..96) - 6 * id + 4)\n"
          "fn curve(a, b, v) = log(a / (a - b) * (exp(-b * t) - exp(-a * t)) / v)\n"
          "data y = curve(1.5 + 0.5 * sin(id), 0.11 + 0.03 * cos(2 * id), 1 + 0.2 * sin(3 * id)) +\n"
          "  0.1 * sin((1..96)^2)\n"
          "m[1..3] ~ normal([0.5, -2, 0], 0.5)\ns[1..3] ~ half_normal(0.5)\na[id] ~ lognormal(m[1], s[1])\n"
          "b[id] ~ lognormal(m[2], s[2])\nv[id] ~ lognormal(m[3], s[3])\n"
          "y ~ normal(curve(a[id], b[id], v[id]), 0.1)",
          {.seed = 2});
  CHECK(result.trusted);
  CHECK(std::abs(result.quantity("m[1]").mean - 0.41) < 0.05);
}

TEST_CASE("the stretches of a bent ridge are not modes to jump between") {
  // b keeps its prior, whose tails such jumps would never reach.
  const Fit result = fit("data y = [1, 2, 3, 2.5]\na ~ flat()\nb ~ normal(0, 10)\ny ~ logistic(a + b^3, 1)",
                         {.seed = 2, .draws = 100});
  CHECK_FALSE(mentions(result.notes, "jumps between them"));
  CHECK_FALSE(result.trusted);
}

}  // namespace
}  // namespace bmi::test
