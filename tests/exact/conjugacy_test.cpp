#include <cmath>

#include "base/format.hpp"
#include "bmi/error.hpp"
#include "exact/factorise.hpp"
#include "exact/joint.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::test;

namespace {

using Words = std::vector<std::string>;

/// Priors for x, and likelihoods that are conjugate to all of them. In a likelihood, # stands for an index.
struct Catalogue {
  Words priors;
  Words likelihoods;
  Words near_misses;
};

const std::vector<Catalogue> catalogues{
    {{"beta(2.5, 3)", "uniform(0, 1)", "uniform(0.2, 0.7)", "truncated(beta(2, 2), lower = 0.3)",
      "mixture([0.3, 0.7], beta(9, 2), beta(2, 9))"},
     {"binomial(9, x)", "binomial(n#, 1 - x)", "geometric(x)", "binomial(9, 1 - (1 - x))", "bernoulli(x)",
      "categorical([x^2, 2 * x * (1 - x), (1 - x)^2])",
      "neg_binomial(mean = 3 * (1 - x) / x, dispersion = 3)"},
     {"binomial(9, 0.9 * x + 0.05)", "binomial(9, x^2)", "normal(x, 1)"}},
    {{"gamma(2, 0.5)", "exponential(2)", "chi_square(3)", "gamma(3, scale = 2)",
      "truncated(gamma(2, 1), upper = 1.5)", "mixture([0.5, 0.5], gamma(2, 1), exponential(3))"},
     {"poisson(x)", "poisson(n# * x / 4)", "poisson(exp(log(x) + 0.3))", "exponential(mean = 1 / x)",
      "normal(0.3, precision = x * n#)", "normal(2, 1 / sqrt(x))", "gamma(3, 2 * x)", "laplace(0, 1 / x)",
      "pareto(0.5, x)", "inv_gamma(2, x)", "weibull(49, x^(-1 / 49) * 3)", "lognormal(0, x^-0.5)",
      "censored(exponential(x), upper = 3)", "truncated(exponential(x), lower = 0.5)"},
     {"poisson(x + 1)", "gamma(x, 1)", "normal(0, x)", "poisson(x^2)",
      "truncated(exponential(x), upper = 9)"}},
    {{"inv_gamma(3, 2)"},
     {"normal(0, var = x)", "normal(1, n# * sqrt(x))", "exponential(mean = x)", "laplace(1, x)",
      "gamma(2, scale = x)"},
     {"poisson(x)", "normal(x, sqrt(x))"}},
    {{"normal(1, 3)", "normal(0, precision = 2)", "half_normal(2)", "uniform(-1, 2)",
      "mixture([0.4, 0.6], normal(-2, 1), normal(2, 0.5))"},
     {"normal(x, 2)", "normal(1 - n# * x / 5, var = n#)", "lognormal(x + x, 1)", "normal(-(x - 3), n#)"},
     {"normal(x^3, 2)", "student_t(4, x, 1)", "censored(normal(x, 1), lower = 1)",
      "uniform(x * x - 3, x * x + 3)"}},
    {{"pareto(1, 3)", "log_uniform(0.5, 20)"}, {"uniform(0, x)", "uniform(0, 2 * x)"}, {"uniform(-3, x)"}},
};

const std::string& any_of(const Words& words, Rng& rng) { return words[rng() % words.size()]; }

/// Five outcomes from `likelihood`, on whole arrays or in a loop.
std::string observe(std::string likelihood, const std::string& name, Rng& rng) {
  Words outcomes{"1"};
  const bool is_binary = likelihood.starts_with("bernoulli");
  while (outcomes.size() < 5) outcomes.push_back(std::to_string(is_binary ? rng() % 2 : 1 + rng() % 3));
  const bool in_loop = rng() % 2 == 0;
  for (std::size_t at; (at = likelihood.find('#')) != std::string::npos;)
    likelihood.replace(at, 1, in_loop ? "[i]" : "");
  const std::string data = format("data {} = [{}]\n", name, join(outcomes));
  return data + (in_loop ? format("for i in 1..5 {{\n  {}[i] ~ {}\n}}\n", name, likelihood)
                         : format("{} ~ {}\n", name, likelihood));
}

std::string with_prior(const std::string& prior) {
  return format("data n = [4, 7, 5, 3, 6]\nx ~ {}\n", prior);
}

/// Checks that log prior + log likelihood - log posterior is the log evidence at random points.
void check_bayes_rule(const Solved& solved, Rng& rng) {
  const double log_evidence = solved.posterior().log_evidence();
  const exact::Unknowns unknowns(solved.model);
  const exact::LawPointer law =
      exact::Joint(unknowns, exact::factorise(solved.model, unknowns).blocks).law(0);
  graph::Expr total = solved.model.graph->constant(0);
  for (const model::Site& site : solved.model.sites) total = total + sum(site.log_density);
  exec::Machine machine(exec::Program(solved.model.unknowns(), {&total, 1}));
  for (int point = 0; point < 3; ++point) {
    const double x = machine.input(0)[0] = law->draw(rng);
    machine.run();
    CHECK(machine.output(0)[0] - law->log_density(x) == near(log_evidence));
  }
}

}  // namespace

TEST_CASE("random conjugate models are found, and obey Bayes's rule") {
  Rng rng(1);
  for (const Catalogue& catalogue : catalogues) {
    for (const std::string& prior : catalogue.priors) {
      for (const std::string& likelihood : catalogue.likelihoods) {
        std::string text = with_prior(prior) + observe(likelihood, "y", rng);
        if (rng() % 2 == 0) text += observe(any_of(catalogue.likelihoods, rng), "z", rng);
        CAPTURE(text);
        const Solved solved(text);
        CHECK(solved.reason() == "");
        if (solved.reason().empty()) check_bayes_rule(solved, rng);
      }
    }
  }
}

TEST_CASE("near misses are declined, naming the distribution in the way") {
  Rng rng(2);
  for (const Catalogue& catalogue : catalogues) {
    for (const std::string& likelihood : catalogue.near_misses) {
      const std::string text = with_prior(catalogue.priors[0]) + observe(likelihood, "y", rng);
      CAPTURE(text);
      CHECK(Solved(text).reason().find(likelihood.substr(0, likelihood.find('('))) != std::string::npos);
    }
  }
  CHECK(Solved("data y = [1, 2]\nmu ~ normal(0, 5)\ny ~ cauchy(mu, 1)").reason() ==
        "mu enters the argument location of the cauchy likelihood of y in a way that is not conjugate");
  CHECK(Solved("data y = [1, 2]\nmu ~ normal(0, 5)\nv ~ inv_gamma(2, 1)\ny ~ normal(mu, var = v)").reason() !=
        "");
  CHECK(Solved("data y = [1, 2]\na ~ half_normal(1)\nb ~ normal(0, 1)\ny ~ normal(a + b, 1)").reason() != "");
  CHECK(Solved("data y = 2\na ~ uniform(0, 1)\nb ~ uniform(0, a)\ny ~ binomial(5, b)").reason() != "");
}

TEST_CASE("a posterior that another kind of term makes proper is declined, and is no error") {
  CHECK(Solved("data y = [1, 2]\na ~ mixture([0.5, 0.5], normal(0, 1), normal(3, 1))\nb ~ flat()\n"
               "y ~ normal(a + b, 1)")
            .reason() != "");
}

TEST_CASE("a normal block that would be too costly is declined") {
  CHECK(Solved("data y = 1\nx[1..7000] ~ normal(0, 1)\ny ~ normal(sum(x), 1)")
            .reason()
            .ends_with("to solve directly"));
}

TEST_CASE("an improper posterior is an error that names the parameter") {
  for (const char* text : {"data y = [0, 0]\nloose ~ log_flat()\ny ~ poisson(loose)", "loose ~ flat()",
                           "data y = [1, 2]\na ~ flat()\nloose ~ flat()\ny ~ normal(a + 0.3 * loose, 1)",
                           "data y = [3, 3, 3]\na ~ flat()\nloose ~ log_flat()\ny ~ normal(a, loose)",
                           "data y = 2\nloose ~ flat(lower = 0)\ny ~ uniform(0, loose)"}) {
    CAPTURE(text);
    std::string message;
    try {
      const Solved solved(text);
    } catch (const Error& error) {
      message = error.what();
    }
    CHECK(message.find("improper: the data do not pin loose down") != std::string::npos);
  }
}
