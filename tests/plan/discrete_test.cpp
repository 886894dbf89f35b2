#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

const Options unsummed{.no_rewrite = {"summing"}};

TEST_CASE("a mixture has one posterior, summed or not, by either kernel") {
  // Only the first row can be from either component, so w is beta(3, 3) or beta(4, 2) with equal weights of
  // the data, and the odds are B(4, 2) : B(3, 3) = 3 : 2.
  const std::string mixture =
      "data y = [10, 20, 20, 0]\nw ~ beta(1, 1)\nz[1..4] ~ bernoulli(w)\ny ~ normal(20 * z, 1)\n"
      "report both = w * z[1]";
  for (Options options : {Options(), unsummed}) {
    for (const Method method : {Method::automatic, Method::mh}) {
      options.method = method;
      const Fit result = fit(mixture, options);
      if (method == Method::mh) CHECK(result.method == Method::mh);
      if (method != Method::mh && !options.no_rewrite.empty()) CHECK(result.method == Method::nuts);
      CHECK(mentions(result.notes, options.no_rewrite.empty() ? "'summing'" : "Gibbs"));
      check_mean(result, "z[1]", 0.6);
      check_mean(result, "w", 0.6 * 4 / 6 + 0.4 * 3 / 6);
      check_mean(result, "both", 0.6 * 4 / 6);
      CHECK(result.quantity("z[1]").probabilities.size() == 2);
    }
  }
}

TEST_CASE("unbounded counts start above the data and are thinned correctly") {
  // What was missed is Poisson, with the rate times the chance of a miss.
  const Fit result = fit("data seen = [3, 900, 0]\nn[1..3] ~ poisson([10, 2000, 1])\nseen ~ binomial(n, 0.4)",
                         {.method = Method::mh});
  check_mean(result, "n[1]", 3 + 6);
  check_mean(result, "n[2]", 900 + 1200);
  check_mean(result, "n[3]", 0.6);
  CHECK(result.quantity("n[2]").sd == doctest::Approx(std::sqrt(1200)).epsilon(0.1));
}

TEST_CASE("a count and a rate move together") {
  // seen is Poisson(rate / 2), so the rate is gamma(2 + 40, 0.02 + 0.5), and as many again are missed.
  const Fit result = fit("data seen = 40\nrate ~ gamma(2, 0.02)\nn ~ poisson(rate)\nseen ~ binomial(n, 0.5)");
  CHECK(result.method == Method::nuts);
  check_mean(result, "rate", 42 / 0.52);
  check_mean(result, "n", 40 + 21 / 0.52);
}

TEST_CASE("entangled indicators match the binomial that they add up to") {
  const std::string count = "y ~ normal(k, 2)\nreport share = k / 30";
  const double expected = fit("data y = 12\nk ~ binomial(30, 0.2)\n" + count).quantity("share").mean;
  const Fit result = fit("data y = 12\ng[1..30] ~ bernoulli(0.2)\nk = sum(g)\n" + count);
  check_mean(result, "share", expected);
  check_mean(result, "g[7]", expected);
}

TEST_CASE("values that a constraint ties move in pairs") {
  const Fit result =
      fit("a ~ binomial(4, 0.5)\nb ~ binomial(4, 0.5)\nfactor log(a + b == 4)", {.method = Method::mh});
  check_mean(result, "a", 2);
  CHECK(result.quantity("a").probabilities.size() == 5);
}

TEST_CASE("a chain is exact, and Gibbs steps agree") {
  const std::string chain =
      "data y = [0.3, 2.1, 1.7, -0.4, 1.1]\nP = [[0.8, 0.2], [0.3, 0.7]]\nz[1] ~ categorical([0.5, 0.5])\n"
      "for t in 2..5 {\n z[t] ~ categorical(P[z[t-1]])\n}\ny ~ normal(2 * z - 2, 1)";
  const Fit exact = fit(chain, {.draw_exact = true});
  CHECK(exact.method == Method::exact);
  CHECK(exact.draws.columns.size() == 5);
  const Fit sampled = fit(chain, {.method = Method::nuts});
  for (const Quantity& quantity : exact.quantities) check_mean(sampled, quantity.name, quantity.mean);
}

TEST_CASE("a continuous parameter whose prior a discrete one chooses") {
  // y is normal(0, √2) or normal(2, √2), equally far from both; x is then halfway between y and its mean.
  const Fit means = fit("data y = 1\nz ~ bernoulli(0.3)\nx ~ normal(2 * z, 1)\ny ~ normal(x, 1)");
  check_mean(means, "z", 0.3);
  check_mean(means, "x", 0.5 + 0.3);
  check_mean(fit("z ~ bernoulli(0.3)\nx ~ uniform(0, 1 + z)"), "x", 0.65);
}

TEST_CASE("modes that a discrete parent makes in a prior are found, summed or not") {
  for (const Options& options : {Options(), unsummed}) {
    // The data say nothing of z.
    check_mean(
        fit("data y = 0\nz ~ bernoulli(0.5)\nm ~ normal(20 * z, 1)\ny ~ normal(m - 20 * z, 1)", options), "z",
        0.5);
    // Given n, y is normal(20 n, √901).
    check_mean(fit("data y = 30\nn ~ binomial(6, 0.33)\nx ~ normal(20 * n, 1)\ny ~ normal(x, 30)", options),
               "n", 1.756);
  }
  // Given z, y is normal(0, √101) or all but normal(0, 1).
  const Fit spike =
      fit("data y = [2, 3]\nz[1..2] ~ bernoulli(0.5)\nm ~ normal(0, if(z, 10, 0.0001))\ny ~ normal(m, 1)");
  check_mean(spike, "z[1]", 0.419);
  check_mean(spike, "z[2]", 0.895);
}

TEST_CASE("an unbounded count carries its descendants along") {
  // The data say nothing of n.
  const std::string rest = "\nw ~ normal(x, 1)\ndata y = 0\ny ~ student_t(4, w - x, 1)";
  for (const std::string child : {"normal(20 * n, 1)", "uniform(5 * n, 5 * n + 1)",
                                  "student_t(5 + n, 50 * n, 1 + n)", "lognormal(n / 4, 0.01 + n / 200)"})
    check_mean(fit("n ~ poisson(2)\nx ~ " + child + rest), "n", 2);
  const Fit mixed =
      fit("n ~ poisson(2)\nz ~ bernoulli(0.3)\nv ~ mv_normal([20 * n, 0], [[1, 0.5], [0.5, 1]])\nx ~ "
          "normal(20 * z, 1)" +
          rest);
  check_mean(mixed, "n", 2);
  check_mean(mixed, "z", 0.3);
}

TEST_CASE("a mode that is missed beside discrete steps is not trusted") {
  const Fit result =
      fit("data y = 0\nn ~ poisson(2)\nm ~ normal(0, 30)\ny ~ normal(m * (m - 40) / 40, 1)", {.chains = 1});
  CHECK_FALSE(result.trusted);
  CHECK(mentions(result.warnings, "2 separate modes"));
}

TEST_CASE("a count that a recurrence holds still is not trusted") {
  const Fit result =
      fit("n ~ poisson(2)\nx[1] ~ normal(0, 1)\nfor t in 2..4 {\n x[t] ~ normal(x[t-1] + 20 * n, 1)\n}\n"
          "data y = 0\ny ~ student_t(4, x[1], 3)",
          {.chains = 1, .no_rewrite = {"centring", "integrating"}});
  CHECK_FALSE(result.trusted);
  CHECK(mentions(result.warnings, "n never moved"));
}

TEST_CASE("a count hops between distant peaks") {
  // The peaks differ only in their prior mass, by a factor of 0.99^180.
  const double odds = std::pow(0.99, 180);
  check_mean(fit("data y = 0\nn ~ geometric(0.01)\ny ~ normal(min(abs(n - 20), abs(n - 200)), 0.5)\nreport "
                 "far = n > 100"),
             "far", odds / (1 + odds));
}

TEST_CASE("a discrete prior that reaches outside its uses leaves no evidence") {
  for (const std::string use : {"binomial(3, z / 2)", "normal(m[z], 1)"}) {
    const std::string text = "data y = 1\ndata m = [1, 2]\nz ~ discrete_uniform(0, 3)\ny ~ " + use;
    const Fit result = fit(text);
    CHECK(std::isnan(result.log_evidence));
    CHECK(mentions(result.notes, "the density is zero"));
    CHECK_THROWS(fit(text, {.evidence = true}));
  }
}

TEST_CASE("independent discrete and conjugate halves are exact together") {
  const Fit result =
      fit("data k = 3\np ~ beta(1, 1)\nz ~ bernoulli(0.2)\nq ~ beta(3, 1)\nk ~ binomial(10, p)\nreport r = p "
          "* z + q");
  CHECK(result.method == Method::exact);
  CHECK(result.quantity("p").mean == doctest::Approx(4.0 / 12));
  CHECK(result.quantity("z").mean == doctest::Approx(0.2));
  CHECK(result.log_evidence == doctest::Approx(-std::log(11)));
  check_mean(result, "r", 0.2 * 4 / 12 + 0.75);
}

TEST_CASE("threads do not change the draws") {
  const std::string text =
      "data y = 3\nm ~ normal(0, 1)\nn ~ poisson(2)\nz ~ bernoulli(0.5)\ny ~ normal(m + n + z, 1)";
  const Fit one = fit(text, {.draws = 200, .threads = 1});
  const Fit many = fit(text, {.draws = 200, .threads = 4});
  for (std::size_t i = 0; i < 3; ++i) CHECK(one.draws.columns[i].values == many.draws.columns[i].values);
}

}  // namespace
}  // namespace bmi::test
