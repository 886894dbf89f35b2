#include "bmi/compare.hpp"

#include <numbers>
#include <numeric>

#include "bmi/log_likelihood.hpp"
#include "fitting.hpp"

namespace bmi::test {
namespace {

Comparison compared(const std::string& a, const std::string& b, const CompareOptions& options = {}) {
  return compare(std::vector{Model::compile(a, "a.bm"), Model::compile(b, "b.bm")}, Data(), {}, options);
}

/// The exact figure for a model with a closed form, from its evidence with and without each value.
void check_against_refits(const std::vector<double>& y, const std::string& text, double tolerance,
                          const Options& options = {}, const std::string& as_oracle = {}) {
  const Model model = Model::compile("data y\n" + text);
  const Model oracle = as_oracle.empty() ? model : Model::compile("data y\n" + as_oracle);
  const Data data = Data().set("y", y);
  const Comparison result = compare(std::vector{model, model}, data, options);
  INFO(text);
  CHECK(result.trusted);
  REQUIRE(result.models[0].loo.pointwise.size() == y.size());
  for (std::size_t i = 0; i < y.size(); ++i) {
    std::vector<double> rest = y;
    rest[i] = undefined;
    const double expected =
        infer(oracle, data).log_evidence - infer(oracle, Data().set("y", rest)).log_evidence;
    INFO("unit ", i, " has ", result.models[0].loo.pointwise[i], ", against ", expected);
    CHECK(std::abs(result.models[0].loo.pointwise[i] - expected) < tolerance);
  }
}

const std::string six = "data y = [4.9, 5.6, 4.2, 6.1, 5.3, 5.8]\nmu ~ normal(1, 3)\n";

TEST_CASE("psychokinesis: the Bayes factor, its strength, and the probabilities under prior odds") {
  const std::string trials = "data hits = 52263471\n";
  const std::string chance = trials + "hits ~ binomial(104490000, 0.5)";
  const Comparison result =
      compared(chance, trials + "p ~ uniform(0, 1)\nhits ~ binomial(104490000, p)", {{1, 4}});
  CHECK(std::exp(result.log_bayes_factor) == doctest::Approx(11.8955596));
  CHECK(result.strength == "positive");
  CHECK(result.models[0].probability == doctest::Approx(11.8955596 / 15.8955596));
  CHECK(result.trusted);
  CHECK(std::isnan(result.models[0].loo.elpd));
  CHECK(mentions(result.warnings, "only one outcome"));
}

TEST_CASE("leave-one-out matches exact refits") {
  check_against_refits({4.9, 5.6, 4.2, 6.1, 5.3, 5.8, 4.4, 5.0}, "mu ~ normal(1, 3)\ny ~ normal(mu, 2)",
                       0.03);
}

TEST_CASE("where importance sampling fails, refits take over, exact or sampled") {
  const std::string text = "u[1..4] ~ normal(0, 3)\ny ~ normal(u, 0.5)";
  check_against_refits({-4, 0.5, 1, 6}, text, 1e-9);
  check_against_refits({-4, 0.5, 1, 6}, text, 0.3, {.method = Method::nuts});

  const std::string whole = "data y = [-4, 0.5, 1, 6]\n" + text;
  const Comparison limited = compared(whole, whole, {.max_refits = 1});
  CHECK(!limited.trusted);
  CHECK(limited.models[0].loo.refits == 1);
  CHECK(mentions(limited.warnings, "Importance sampling failed"));
}

TEST_CASE("an outcome that bounds a parameter is refitted, though its Pareto k is low") {
  // Without the 9, the posterior is pareto(2, 5), and the density of 9 is 5 * 2^5 / (6 * 9^6).
  const std::string text = "data y = [1, 2, 1.5, 9]\ntop ~ pareto(1, 2)\ny ~ uniform(0, top)";
  CHECK(std::abs(compared(text, text).models[0].loo.pointwise[3] - std::log(5 * 32 / (6 * std::pow(9, 6)))) <
        0.8);
}

TEST_CASE("an outcome's own discrete parameter is summed over") {
  const std::vector<double> y{0.1, 8.2, 7.9, -0.3, 0.4};
  check_against_refits(y, "z[1..5] ~ bernoulli(0.3)\ny ~ normal(8 * z, 0.5)", 1e-9);
  check_against_refits(y,
                       "move = [[0.9, 0.1], [0.2, 0.8]]\nz[1] ~ categorical([0.5, 0.5])\n"
                       "for t in 2..5 { z[t] ~ categorical(move[z[t-1]]) }\ny ~ normal(8 * (z - 1), 0.5)",
                       1e-6);
}

TEST_CASE("outcomes that are jointly normal are each predicted from all the others") {
  const std::vector<double> y{0.3, 1.1, 0.8, -0.4, 0.2};
  // Each oracle is the same joint distribution, with independent outcomes given its parameters.
  check_against_refits(
      y, "m ~ normal(0, 0.3)\ny ~ mv_normal(m * ones(5), identity(5) + 2 * outer(ones(5), ones(5)))", 0.02,
      {}, "m ~ normal(0, var = 2.09)\ny ~ normal(m, 1)");
  const std::string lagged = "y[1] ~ normal(0, 1)\nfor t in 2..5 { y[t] ~ normal(0.5 * y[t-1], 1) }";
  const Model model = Model::compile("data y\n" + lagged);
  const CrossValidation loo = compare(std::vector{model, model}, Data().set("y", y)).models[0].loo;
  // Between its neighbours, a value has mean 0.4 (before + after) and variance 0.8.
  REQUIRE(loo.pointwise.size() == 5);
  CHECK(loo.pointwise[2] ==
        doctest::Approx(-0.5 * std::log(2 * std::numbers::pi * 0.8) - std::pow(0.8 - 0.4 * 0.7, 2) / 1.6));
}

TEST_CASE("other feedback leaves the evidence, and no cross-validation") {
  const std::string start = "data y = [1, 2, 2, 1, 2]\nb ~ beta(2, 2)\n";
  const std::string plain = start + "y[2..5] ~ poisson(b)";
  for (const std::string rest :
       {"y[2..5] ~ poisson(b * y[1..4])", "m = [1, 2]\ny[2..5] ~ poisson(b * m[y[1..4]])",
        "y[2..5] ~ poisson(b)\nfactor -b * y", "for t in 2..5 { y[t] ~ poisson(if(y[t-1] > 1, b, 2 * b)) }",
        "for t in 2..5 { y[t] ~ if(y[t-1] > 1, poisson(b), poisson(2 * b)) }",
        "s[2] = 0\nfor t in 2..5 {\n if s[t] > 2 { y[t] ~ poisson(b) } else { y[t] ~ poisson(2 * b) }\n "
        "s[t+1] = s[t] + y[t]\n}"}) {
    INFO(rest);
    const Comparison result = compared(plain, start + rest);
    CHECK(std::isfinite(result.models[0].loo.elpd));
    CHECK(std::isnan(result.models[1].loo.elpd));
    CHECK(std::isfinite(result.log_bayes_factor));
    CHECK(mentions(result.warnings, "b.bm: There is no cross-validation"));
  }
}

TEST_CASE("outcomes that read their own row are left out with it") {
  const std::string start = "data x = [1, 2, 4, 3, 2, 1]\n" + six + "x ~ normal(2, 1)\n";
  const Comparison result = compared(start + "y ~ normal(mu, 2)", start + "y ~ normal(mu + x, 2)");
  CHECK(result.unit == "one row of x and y");
  CHECK(result.units.size() == 6);

  const Comparison censored = compared(
      six + "y ~ normal(mu, 2)", six + "y ~ censored(normal(mu, 2 * sd(y)), upper = if(y > 6, y, inf))");
  CHECK(censored.unit == "one value of y");
  CHECK(std::isfinite(censored.models[1].loo.elpd));
  CHECK(mentions(censored.notes, "summary of the outcomes"));
}

TEST_CASE("units pair off, in whatever order the models observe them") {
  const Comparison result =
      compared(six + "y ~ normal(mu, 2)", six + "y[4..6] ~ normal(mu, 2)\ny[1..3] ~ normal(mu, 2)");
  CHECK(result.log_bayes_factor == doctest::Approx(0));
  CHECK(result.models[0].loo.elpd_diff_se + result.models[1].loo.elpd_diff_se < 1e-6);
}

TEST_CASE("models that observe different values are refused") {
  for (const std::string other : {"log(y) ~ normal(mu, 2)", "y[2..6] ~ normal(mu, 2)"}) {
    CHECK_THROWS_WITH_AS(compared(six + "y ~ normal(mu, 2)", six + other),
                         doctest::Contains("observe different values"), Error);
  }
  const Comparison by_jacobian =
      compared(six + "y ~ lognormal(mu, 2)", six + "log(y) ~ normal(mu, 2)\nfactor -log(y)");
  CHECK(by_jacobian.log_bayes_factor == doctest::Approx(0).epsilon(0.02));
}

TEST_CASE("an improper prior leaves cross-validation, and no evidence") {
  const Comparison result = compared(six + "y ~ normal(mu, 2)", six + "m ~ flat()\ny ~ normal(m, 2)");
  CHECK(std::isnan(result.log_bayes_factor));
  CHECK(std::isnan(result.models[0].probability));
  CHECK(std::isfinite(result.models[1].loo.elpd));
  CHECK(mentions(result.warnings, "the prior of m on line 3 is improper"));
}

TEST_CASE("the pointwise log likelihood is each outcome's density at each draw, across blocks") {
  std::vector<double> y(150);
  std::iota(y.begin(), y.end(), 0);
  y[3] = undefined;
  const Model model = Model::compile("data y\nrate ~ gamma(2, 1)\ny ~ exponential(rate)");
  const Data data = Data().set("y", y);
  const Fit fitted = infer(model, data, {.draws = 5, .draw_exact = true});
  const LogLikelihood result = log_likelihood(model, data, fitted.draws);
  REQUIRE(result.units.size() == 149);
  for (const LogLikelihood::Unit& unit : result.units) {
    const double rate = fitted.draws.columns[0].values[17];
    CHECK(unit.values[17] == doctest::Approx(std::log(rate) - rate * y[std::stoi(unit.index[0]) - 1]));
  }
}

}  // namespace
}  // namespace bmi::test
