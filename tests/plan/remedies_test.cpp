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

TEST_CASE("a density that is written out may end where a log or a root does") {
  // Each makes the squared radius beta(1, 3).
  const std::string plane = "x ~ uniform(-2, 2)\ny ~ uniform(-2, 2)\nreport r = x^2 + y^2\nfactor ";
  for (const char* density : {"2 * log1p(-r)", "4 * log(sqrt(1 - r))", "8 * log((1 - r)^0.25)"}) {
    const Fit result = fit(plane + density, {.method = Method::nuts});
    check_mean(result, "r", 0.25);
    CHECK(mentions(result.notes, "turned back"));
  }
}

TEST_CASE("either side of a conflict between heavy tails may be the outlier, in one group of many") {
  const Fit result =
      fit("data y = concat(60, zeros(29))\nm[1..30] ~ student_t(5, 0, 0.5)\ny ~ student_t(5, m, 0.4)\n"
          "report follows_data = m[1] > 30");
  // Far apart, the masses are as the other's tail, which is its scale to the power of df.
  check_mean(result, "follows_data", 1 / (1 + std::pow(0.4 / 0.5, 5)));
}

TEST_CASE("one group of many may be explained by either component of a mixture") {
  const auto density = [](double variance) { return std::exp(-72 / variance) / std::sqrt(variance); };
  for (const std::uint64_t seed : {1, 16, 18}) {
    const Fit result =
        fit("data y = concat(12, zeros(29))\nm[1..30] ~ normal(0, 1)\n"
            "y ~ mixture([0.99, 0.01], normal(m, 0.1), normal(0, 1.03))\nreport follows_data = m[1] > 6",
            {.seed = seed});
    check_mean(result, "follows_data", 1 / (1 + density(1.03 * 1.03) / (99 * density(1.01))));
  }
}

TEST_CASE("a threshold inside a factor gets a bound, and not a wall") {
  // Given the rate, the gap below the least outcome is exponential, and the rate is gamma(4, 1 + 6).
  const Fit result =
      fit("data y = [3, 4, 5, 6]\nthreshold ~ flat()\nrate ~ exponential(1)\n"
          "factor log_density(exponential(rate), y - threshold)",
          {.method = Method::nuts});
  check_mean(result, "rate", 4.0 / 7);
  CHECK(!mentions(result.notes, "turned back"));
}

TEST_CASE("a needle is found among many parameters, though another has taken up its signal") {
  // A source by the first sensor explains its reading. A bias would too, at odds of about exp(-14).
  const Fit result =
      fit("data at = [50, 10, 30, 70, 90, 20], y = [5, 0.1, -0.2, 0, 0.3, -0.1]\n"
          "bias[1..6] ~ logistic(0, 0.2)\nsource ~ uniform(0, 100)\npower ~ normal(5, 0.1)\n"
          "y ~ student_t(20, bias + power * exp(-((at - source) / 0.02)^2), 0.2)\n"
          "report is_near = abs(source - 50) < 0.02");
  CHECK(result.trusted);
  CHECK(result.quantity("is_near").mean > 0.99);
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

TEST_CASE("a hierarchy of intercepts beside an uncentred year is one mode") {
  const auto trend = [](const std::string& offset) {
    return "data year = " + offset +
           " + round(8 * sin(7 * (1..200))), g = floor((0..199) / 25)\n"
           "data y = 0.1 * (year - " +
           offset +
           ") + 2 * sin(3 * g) > 2.5 * sin(11 * (1..200))\n"
           "a ~ flat()\nb ~ flat()\ns ~ uniform(0, 1000)\nu[g] ~ normal(a, s)\n"
           "y ~ bernoulli(inv_logit(u[g] + b * year))";
  };
  const Quantity centred = fit(trend("0")).quantity("s");
  for (std::uint64_t seed = 1; seed <= 6; ++seed) {
    const Fit result = fit(trend("2015"), {.seed = seed});
    const Quantity& s = result.quantity("s");
    CHECK(result.trusted);
    CHECK(!mentions(result.notes, "separate modes"));
    CHECK(std::abs(s.mean - centred.mean) < 4 * std::hypot(s.mcse, centred.mcse));
  }
}

TEST_CASE("a raw predictor does not strand the chains where a sigmoid is level") {
  const auto curve = [](const std::string& unit) {
    return "data e = sin(7 * (1..300)), y = round(2 + 2 * sin(11 * (1..300))) * (e < sin(13 * (1..300)))\n"
           "a ~ normal(0, 10)\nb ~ normal(0, 1e5 / " +
           unit + ")\nrate ~ exponential(0.1)\nreport slope = b * " + unit +
           "\n"
           "y ~ zero_inflated(inv_logit(a + slope * (6 + e)), poisson(rate))";
  };
  const Quantity scaled = fit(curve("1")).quantity("slope");
  for (std::uint64_t seed = 1; seed <= 4; ++seed) {
    const Quantity slope = fit(curve("1e5"), {.seed = seed}).quantity("slope");
    CHECK(std::abs(slope.mean - scaled.mean) < 4 * std::hypot(slope.mcse, scaled.mcse));
  }
}

TEST_CASE("a start far up the wall of an exponential does not spoil the fit") {
  const auto curve = [](const std::string& offset) {
    return "data x = " + offset +
           " + 1.4 * sin(7 * (1..300)), g = floor((0..299) / 10)\n"
           "data y = round(7 * exp(0.7 * sin(3 * g)) + 2 * sin(11 * (1..300)))\n"
           "a ~ flat()\nb ~ flat()\nc ~ flat()\ntau ~ flat(lower = 0)\nu[g] ~ normal(0, tau)\n"
           "y ~ poisson(exp(a + b * x + c * x^2 / 300 + u[g]))";
  };
  // Under flat priors, the offset leaves the posterior of tau as it is.
  const Quantity centred = fit(curve("0")).quantity("tau");
  for (const std::uint64_t seed : {14, 45, 47, 59}) {
    Options options;
    options.seed = seed;
    const Quantity tau = fit(curve("300"), options).quantity("tau");
    CHECK(std::abs(tau.mean - centred.mean) < 4 * std::hypot(tau.mcse, centred.mcse));
  }
}

}  // namespace
}  // namespace bmi::test
