#include <array>
#include <cmath>
#include <numbers>

#include "base/format.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::test;

namespace {

constexpr double pi = std::numbers::pi;
constexpr double z_975 = 1.959963984540054;

/// Checks the mean and sd of every variable against independent draws.
void check_draws(const Solved& solved) {
  constexpr int count = 5000;
  const std::vector<graph::Expr> inputs = solved.model.unknowns();
  std::vector<graph::Expr> values;
  for (const model::Variable& variable : solved.model.variables) values.push_back(variable.value);
  std::vector<Quantity> expected;
  for (const graph::Expr value : values) {
    for (const auto& marginal : all_marginals(solved.posterior(), value))
      expected.push_back(marginal.figures);
  }
  const graph::Expr all = graph::concat(values);
  exec::Machine machine(exec::Program(inputs, {&all, 1}));

  Rng rng(1);
  std::vector<double> unknowns(graph::concat(inputs)->size);
  std::vector<std::array<double, 3>> sums(all->size);  // Of z, z² and z⁴.
  for (int draw = 0; draw < count; ++draw) {
    solved.posterior().draw(rng, unknowns);
    for (std::size_t i = 0, first = 0; i < inputs.size(); first += inputs[i++]->size) {
      std::copy_n(&unknowns[first], inputs[i]->size, machine.input(i).begin());
    }
    machine.run();
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double z = (machine.output(0)[i] - expected[i].mean) / expected[i].sd;
      sums[i] = {sums[i][0] + z, sums[i][1] + z * z, sums[i][2] + z * z * z * z};
    }
  }
  for (const auto& [first, second, fourth] : sums) {
    CHECK(std::abs(first / count) < 4.5 / std::sqrt(count));
    CHECK(std::abs(second / count - 1) < 4.5 * std::sqrt(fourth) / count);
  }
}

}  // namespace

TEST_CASE("a normal mean keeps its digits far from 0") {
  const Solved solved("data y = [1000000001, 1000000003]\nmu ~ normal(1000000000, 1)\ny ~ normal(mu, 1)");
  CHECK(solved("mu").mean == near(1e9 + 4.0 / 3, 1e-15));
  CHECK(solved("mu").sd == near(1 / std::sqrt(3.0)));
  CHECK(solved.posterior().log_evidence() == near(-std::log(2 * pi) - std::log(3.0) / 2 - 7.0 / 3));
}

TEST_CASE("huge counts and vague priors keep their evidence") {
  const Solved huge("data y = 200000000000\np ~ beta(1, 1)\ny ~ binomial(8000000000000, p)");
  CHECK(huge("p").distribution == "beta(200000000001, 7800000000001)");
  CHECK(huge.posterior().log_evidence() == near(-std::log(8e12 + 1)));
  const Solved vague("data y = [0, 0, 0, 0, 0]\nrate ~ gamma(0.001, 0.001)\ny ~ poisson(rate)");
  CHECK(vague.posterior().log_evidence() == near(0.001 * std::log(0.001 / 5.001)));
}

TEST_CASE("levels and parameters that share nothing are solved apart") {
  const Solved solved(R"(data g = [2, 1, 2]
data k = [1, 4, 3]
data c = 6
p[g] ~ beta(1, 2)
rate ~ exponential(1)
spare ~ normal(3, 2)
k ~ binomial(5, p[g])
c ~ poisson(rate)
report total = p[1] + 2 * rate)");
  CHECK(solved("p", 0).distribution == "beta(5, 3)");
  CHECK(solved("p", 1).distribution == "beta(5, 8)");
  CHECK(solved("rate").distribution == "gamma(7, 2)");
  CHECK(solved("spare").upper == near(3 + 2 * z_975));
  CHECK(solved.marginal("total").figures.mean == near(5.0 / 8 + 7));
  CHECK(solved.marginal("total").needs_draws);
  CHECK(solved.posterior().description() ==
        "The model is conjugate: p is beta; rate is gamma; spare is normal.");
}

TEST_CASE("linear, monotone and interval reports are exact") {
  const Solved solved(R"(data k = 2
p ~ beta(1, 1)
z ~ normal(1, 0.5)
w ~ normal(0, 1)
k ~ binomial(2, p)
report miss = 100 * (1 - p)
report size = exp(z)
report odds = p / (1 - p)
report inverse = 1 / p
report middle = 0.25 < p < 0.5
report outside = p < 0.25 or p > 0.5
report long_odds = odds > [1, 3]
report ahead = z - 1 > w
report close = abs(w) < 1.959963984540054
report wavy = sin(z)
report partial = log(z))");
  // p is beta(3, 1), so its cdf is p³.
  CHECK(solved("miss").lower == near(100 * (1 - std::cbrt(0.975))));
  CHECK(solved("size").mean == near(std::exp(1.125)));
  CHECK(solved("size").sd == near(std::exp(1.125) * std::sqrt(std::expm1(0.25))));
  CHECK(solved("inverse").upper == near(1 / std::cbrt(0.025)));
  CHECK(solved("inverse").sd == near(std::sqrt(0.75)));
  CHECK(std::isnan(solved("odds").mean));
  CHECK(solved("middle").mean == near(7.0 / 64));
  CHECK(solved("outside").mean == near(57.0 / 64));
  CHECK(solved("long_odds", 0).mean == near(7.0 / 8));
  CHECK(solved("long_odds", 1).mean == near(37.0 / 64));
  CHECK(solved("ahead").mean == near(0.5));
  CHECK(solved("close").mean == near(0.95));
  CHECK(solved.marginal("wavy").needs_draws);
  CHECK(std::isnan(solved.marginal("partial").figures.median));
  CHECK(solved("p", 0, {0.875, true}).lower == near(0.5));
}

TEST_CASE("a reference prior gives least squares, wherever the predictor lies") {
  for (const double origin : {0.0, 1e8}) {
    const Solved solved(format(R"(data y = [1, 3, 2, 6]
x = [1, 2, 3, 4] + {}
a ~ flat()
b ~ flat()
sigma ~ log_flat()
y ~ normal(a + b * x, sigma)
report fitted = a + b * mean(x))",
                               origin));
    // Sxx = 5, Sxy = 7, and the residuals' squares sum to 4.2 on 2 degrees of freedom.
    const double t_975 = 0.95 / std::sqrt(2 * 0.975 * 0.025);
    CHECK(solved("b").mean == near(1.4, 1e-7));
    CHECK(solved("b").upper == near(1.4 + t_975 * std::sqrt(2.1 / 5), 1e-7));
    CHECK(solved("fitted").upper == near(3 + t_975 * std::sqrt(2.1 / 4), 1e-7));
    CHECK(solved("sigma").median == near(std::sqrt(2.1 / std::numbers::ln2), 1e-7));
    CHECK(std::isnan(solved.posterior().log_evidence()));
  }
}

TEST_CASE("the evidence of a normal-inverse-gamma model is a Student t density") {
  for (const char* prior :
       {"b[1..2] ~ normal(0, 2 * sqrt(v))", "b ~ mv_normal(zeros(2), 4 * v * identity(2))"}) {
    const Solved solved(
        format("data y = 1\nv ~ inv_gamma(0.5, 0.5)\n{}\ny ~ normal(b[1] + b[2], var = v)", prior));
    CHECK(solved.posterior().log_evidence() == near(std::log(3 / (10 * pi))));  // cauchy(0, 3) at 1
  }
}

TEST_CASE("a long random walk seen at its end is a Brownian bridge") {
  const Solved solved(R"(data y = 6
x[1] ~ normal(0, 1)
for t in 2..299 {
  x[t] ~ normal(x[t-1], 1)
}
y ~ normal(x[299], 1)
report step = x[100] - x[99])");
  CHECK(solved("x", 99).mean == near(2));
  CHECK(solved("x", 99).sd == near(std::sqrt(100 * 200 / 300.0)));
  CHECK(solved("step").sd == near(std::sqrt(299 / 300.0)));
  CHECK(solved.posterior().log_evidence() == near(-36 / 600.0 - std::log(600 * pi) / 2));
}

TEST_CASE("a dirichlet's sums are beta") {
  const Solved solved(
      "data y = [3, 0, 1]\np ~ dirichlet([1, 1, 1])\ny ~ multinomial(p)\nreport either = p[1] + p[3]");
  CHECK(solved("either").distribution == "beta(6, 1)");
  CHECK(solved.posterior().log_evidence() == near(-std::log(15.0)));  // All 15 outcomes are equally likely.
}

TEST_CASE("each level has its own dirichlet, or its own mean and variance") {
  const Solved shares(R"(data g = [1, 2, 1]
data y = [3, 1, 3]
p[g] ~ dirichlet([1, 1, 1])
y ~ categorical(p[g]))");
  CHECK(shares("p", 2).distribution == "beta(3, 2)");
  CHECK(shares("p", 3).distribution == "beta(2, 2)");
  const Solved samples(R"(data g = [1, 2, 1, 2]
data y = [1, 10, 3, 16]
m[g] ~ flat()
s[g] ~ log_flat()
y ~ normal(m[g], s[g]))");
  CHECK(samples("m", 0).distribution == "student_t(1, 2, 1)");
  CHECK(samples("m", 1).distribution == "student_t(1, 13, 3)");
}

TEST_CASE("the evidence of a Wishart model is a multivariate t density") {
  for (const char* text :
       {"S ~ inv_wishart(4, [[2, 1], [1, 3]])\ny ~ mv_normal([0, 0], S)",
        "S ~ wishart(4, [[0.6, -0.2], [-0.2, 0.4]])\ny ~ mv_normal([0, 0], precision = S)"}) {
    const Solved solved(format("data y = [1, 2]\n{}", text));
    CHECK(solved.posterior().log_evidence() ==
          near(std::log(1.5 / pi / std::sqrt(5.0)) - 2.5 * std::log1p(7.0 / 5)));
  }
}

TEST_CASE("draws agree with the margins of each kind of block") {
  for (const char* text : {
           "data y = [3, 0, 1]\np ~ dirichlet([1, 2, 1])\ny ~ multinomial(p)\nreport gap = p[1] - 2 * p[2]",
           "data y = [1, 2]\nS ~ inv_wishart(25, [[2, 1], [1, 3]])\ny ~ mv_normal([0, 0], S)\nreport t = "
           "S[1, 1] - S[1, 2]",
           "data y = [1, 2]\nS ~ wishart(4, [[2, 1], [1, 3]])\ny ~ mv_normal([0, 0], precision = S)",
           "data y = [1, 4, 2]\nt ~ gamma(9, 2)\nm ~ normal(0, precision = t / 4)\ny ~ normal(m, precision = "
           "t)",
           "data y = [1, 4, 2, 0, 5]\nm ~ normal(0, 5)\nu[1..5] ~ normal(m, 2)\ny ~ normal(u, 1)\nreport d = "
           "u[1] - m",
       }) {
    CAPTURE(text);
    check_draws(Solved(text));
  }
}

TEST_CASE("a binomial's unknown size is the number seen plus a count") {
  const std::string seen =
      "data y = 3\nN ~ {}\ny ~ binomial(N, 0.25)\nreport more = N > 5\nreport few = N <= 5\nreport five = N "
      "== 5";
  for (const char* prior :
       {"poisson(8)", "binomial(12, 0.6)", "neg_binomial(mean = 6, dispersion = 2.5)", "geometric(0.2)"}) {
    CAPTURE(prior);
    const Solved solved(bmi::format(fmt::runtime(seen), prior));
    const graph::Expr total = sum(solved.model.sites[0].log_density) + sum(solved.model.sites[1].log_density);
    exec::Machine machine(exec::Program(solved.model.unknowns(), {&total, 1}));
    std::vector<double> masses;
    std::vector<double> cdf;
    double mean = 0;
    for (int n = 0; n < 200; ++n) {
      machine.input(0)[0] = n;
      machine.run();
      masses.push_back(std::exp(machine.output(0)[0] - solved.posterior().log_evidence()));
      cdf.push_back(masses.back() + (n == 0 ? 0 : cdf.back()));
      mean += n * masses.back();
    }
    CHECK(cdf.back() == near(1));
    CHECK(solved("N").mean == near(mean));
    CHECK(masses[static_cast<std::size_t>(solved("N").mode)] == near(std::ranges::max(masses)));
    CHECK(solved("N").lower == std::ranges::lower_bound(cdf, 0.025) - cdf.begin());
    CHECK(solved("N").upper == std::ranges::lower_bound(cdf, 0.975) - cdf.begin());
    CHECK(solved("more").mean == near(1 - cdf[5]));
    CHECK(solved("few").mean == near(cdf[5]));
    CHECK(solved("five").mean == near(masses[5]));
    check_draws(solved);
  }
  CHECK(Solved(bmi::format(fmt::runtime(seen), "poisson(8)"))("N").distribution == "3 + poisson(6)");
  CHECK(Solved("data y = 3\nN ~ poisson(8)\ny ~ binomial(N, 1)")("N", 0, {.shortest = true}).upper == 3);
  CHECK(Solved("data y = [3, 4]\nN ~ poisson(8)\ny ~ binomial(N, 0.5)").reason() == "N is discrete");
}

TEST_CASE("an unknown mean and covariance are normal-inverse-Wishart") {
  const std::string outcomes = "data Y = [[1, 2], [0, 1], [3, 1]]\n";
  for (const char* text :
       {"S ~ inv_wishart(12, identity(2))\nm ~ mv_normal(zeros(2), S)\nY ~ mv_normal(m, S)",
        "S ~ wishart(12, identity(2))\nm ~ mv_normal(zeros(2), precision = S)\nY ~ mv_normal(m, precision = "
        "S)"}) {
    CAPTURE(text);
    // The scatter is [[7, 1], [1, 3]], with 15 degrees of freedom.
    const Solved solved(outcomes + text + "\nreport gap = m[1] - 2 * m[2]");
    CHECK(solved("m").mean == near(1));
    CHECK(solved("m").sd == near(std::sqrt(7.0 / 4 / 12)));
    CHECK(solved("gap").sd == near(std::sqrt(15.0 / 4 / 12)));
    check_draws(solved);
  }
  const std::string vague = outcomes + "S ~ inv_wishart(12, identity(2))\nm[1..2] ~ {}\nY ~ mv_normal(m, S)";
  CHECK(Solved(bmi::format(fmt::runtime(vague), "flat()"))("S").mean == near((1 + 14.0 / 3) / 11));
  CHECK(Solved(bmi::format(fmt::runtime(vague), "normal(0, 10)")).reason() != "");
}

TEST_CASE("each level may have its own Wishart matrix, or a multiple of it") {
  const Solved solved(
      "data Y = [[1, 2], [0, 1], [3, 1]]\ndata g = [1, 2, 1]\nS[g] ~ inv_wishart(14, identity(2))\n"
      "Y ~ mv_normal(zeros(2), 2 * S[g])");
  CHECK(solved("S", 0).mean == near(6.0 / 13));
  CHECK(solved.marginal("S", 1).figures.mean == near(2.5 / 13));
  CHECK(solved("S", 7).mean == near(1.5 / 12));
  check_draws(solved);
}

TEST_CASE("a distant bound on a heavy tail leaves the moments exact") {
  // The density is proportional to 1 / x³ between 3 and 100000.
  const Solved solved("data y = [1, 3, 2]\nx ~ uniform(0, 100000)\ny ~ uniform(0, x)");
  const double mass = (1 / 9.0 - 1e-10) / 2;
  const double mean = (1 / 3.0 - 1e-5) / mass;
  CHECK(solved("x").mean == near(mean));
  CHECK(solved("x").sd == near(std::sqrt(std::log(1e5 / 3) / mass - mean * mean)));
  // A variance that only just exists, most of it beyond any quantile.
  CHECK(Solved("x ~ truncated(pareto(1, 2.01), lower = 2)")("x").sd == near(2 * std::sqrt(201.0) / 1.01));
  CHECK(Solved("x ~ truncated(inv_gamma(2.01, 1), lower = 0.01)")("x").sd == near(10 / 1.01));
}

TEST_CASE("the chance that one independent parameter exceeds another is exact") {
  // The integral of 2a × a³, and the chance that three of four events in a race fall to one side.
  CHECK(Solved("a ~ beta(2, 1)\nb ~ beta(3, 1)\nreport wins = a > b")("wins").mean == near(0.4));
  CHECK(Solved("a ~ gamma(3, 1)\nb ~ gamma(2, 2)\nreport wins = a - 2 * b + 1 < 1")("wins").mean ==
        near(5.0 / 16));
}

TEST_CASE("the evidence of a partly missing vector is that of the cells that are there") {
  const Solved solved("data Y\nm ~ mv_normal(zeros(2), identity(2))\nY ~ mv_normal(m, [[2, 1], [1, 3]])",
                      Data().set("Y", {undefined, 2}, {1, 2}));
  CHECK(solved.posterior().log_evidence() == near(-std::log(8 * pi) / 2 - 0.5));
}

TEST_CASE("a sum lacks the moments that its terms lack") {
  const auto sum = [](const std::string& y, const std::string& prior = "log_flat()") {
    return Solved("data y = " + y + "\nm ~ flat()\ns ~ " + prior + "\ny ~ normal(m, s)\nreport d = m + s")
        .marginal("d")
        .figures;
  };
  // 1 / s² is gamma(1, 1), so s has a mean of √π and no sd.
  const Quantity three = sum("[1, 2, 3]");
  CHECK(three.mcse == 0);
  CHECK(three.mean == near(2 + std::sqrt(pi)));
  CHECK(std::isnan(three.sd));

  // 1 / s² is gamma(2, 5), so E[s²] = 5, and m has a fifth of that variance.
  const Quantity five = sum("[1, 2, 3, 4, 5]");
  CHECK(five.mean == near(3 + std::sqrt(5 * pi) / 2));
  CHECK(five.sd == near(std::sqrt(1 + 5 - 5 * pi / 4)));

  const Quantity bounded = sum("[1, 2]", "truncated(pareto(0.5, 0.001), lower = 1)");
  CHECK(bounded.mcse == 0);
  CHECK(std::isnan(bounded.sd));
}
