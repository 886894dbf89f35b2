#include "discrete/collapse.hpp"

#include <doctest/doctest.h>

#include <map>

#include "base/format.hpp"
#include "graph/traverse.hpp"
#include "tests/discrete/brute_force.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;

/// The collapsed density and its gradient are the sums over every combination, and the redraws follow the
/// conditional distribution: so marginal times conditional is the joint.
void check_collapse(const std::string& text, const Numbers& point, const Names& files = {}) {
  INFO(text);
  const Lowered whole(text, files);
  const std::optional<discrete::Collapse> collapse = discrete::collapse(whole.model);
  REQUIRE(collapse);
  REQUIRE(std::ranges::none_of(collapse->model.sites, discrete::is_discrete));
  Lowered rest(text, files);
  rest.model = collapse->model;

  const BruteForce brute(whole, graph::concat(graph::gradient(whole.joint(), rest.model.unknowns())), point);
  CHECK(rest.log_density(point) == Approx(brute.log_sum).epsilon(1e-11));
  const Numbers gradient = rest.gradient(point);
  for (std::size_t i = 0; i < gradient.size(); ++i) CHECK(gradient[i] == Approx(brute.mean(i)).epsilon(1e-9));

  constexpr double draws = 2000;
  discrete::Weights weights(collapse->sum);
  weights.weigh(rest.at(collapse->sum.log_tables, point));
  Rng rng(1);
  std::map<Numbers, double> counts;
  Numbers values(collapse->sum.variables.states.size());
  for (int i = 0; i < draws; ++i) {
    weights.draw(rng, values);
    ++counts[values];
  }
  double possible = 0;
  double worst = 0;
  for (const BruteForce::Row& row : brute.rows) {
    const double expected = draws * row.probability;
    possible += counts[row.discrete];
    worst = std::max(worst, std::abs(counts[row.discrete] - expected) / (1 + std::sqrt(expected)));
  }
  CHECK(possible == draws);
  CHECK(worst < 4.5);
}

const std::string series = "data y = [0.3, 2.1, 1.7, -0.4, 2.6, 0.3]\n";

const std::string shared_chain =
    "mu[1..2] ~ normal(0, 2)\nP[1..2] ~ dirichlet([1, 1])\nz[1] ~ categorical([0.3, 0.7])\n"
    "for t in 2..length(y) {\n z[t] ~ categorical(P[z[t-1]])\n}\ny ~ normal(mu[z], 1)\n";

std::string random_numbers(Rng& rng, std::size_t count) {
  Names numbers;
  for (std::size_t i = 0; i < count; ++i) numbers.push_back(format("{:.3f}", rng.normal()));
  return "[" + join(numbers) + "]";
}

/// A few parameters of two to four values, tied by factors on one to three of them, some with zeros.
std::string random_factor_graph(Rng& rng) {
  std::string text = "a ~ normal(0, 1)\nb ~ normal(0, 1)\n";
  const std::size_t count = 2 + rng() % 4;
  for (std::size_t i = 0; i < count; ++i) text += format("z{} ~ discrete_uniform(1, {})\n", i, 2 + rng() % 3);
  for (std::size_t factor = 0; factor < count + 2; ++factor) {
    const auto any = [&] { return format("z{}", rng() % count); };
    const Names z{any(), any(), any()};
    const std::string table = random_numbers(rng, 16);
    text += format("w{} = {}\n", factor, table);
    switch (rng() % 5) {
      case 0: text += format("factor a * w{}[{}]\n", factor, z[0]); break;
      case 1: text += format("factor b * w{}[4 * {} + {} - 4]\n", factor, z[0], z[1]); break;
      case 2: text += format("factor sin(a * {} + b * w{}[{} + {}])\n", z[0], factor, z[1], z[2]); break;
      case 3: text += format("factor if({} > {} + 1, -inf, a * b)\n", z[0], z[1]); break;
      default: text += format("factor 400 * a * w{}[{} * {}]\n", factor, z[0], z[1]);
    }
  }
  return text;
}

TEST_CASE("a long chain with many states is summed, with one table for its transitions") {
  constexpr std::size_t states = 20;
  constexpr std::size_t steps = 5000;
  const Lowered chain(
      format("data y = sin(1..{1})\nm[1..{0}] ~ normal(0, 1)\nP[1..{0}] ~ dirichlet(ones({0}))\n"
             "z[1] ~ categorical(P[1])\nfor t in 2..{1} {{\n z[t] ~ categorical(P[z[t-1]])\n}}\n"
             "y ~ normal(m[z], 1)",
             states, steps));
  const std::optional<discrete::Collapse> collapse = discrete::collapse(chain.model);
  REQUIRE(collapse);
  CHECK(collapse->names == Names{"z"});
  CHECK(collapse->sum.log_tables->size <= states * (steps + 1 + 2 * states));
}

TEST_CASE("random factor graphs are summed exactly") {
  Rng rng(3, "factor graphs");
  for (int trial = 0; trial < 60; ++trial) {
    const std::string text = random_factor_graph(rng);
    check_collapse(text, {rng.normal(), rng.normal()});
  }
}

TEST_CASE("mixtures and change points are summed exactly") {
  check_collapse(series + "w ~ beta(2, 2)\nz[rows(y)] ~ bernoulli(w)\ny ~ normal(2 * z, 1)", {0.3});
  check_collapse(series +
                     "p ~ dirichlet([1, 1, 1])\nmu[1..3] ~ normal(0, 2)\ns[1..3] ~ exponential(1)\n"
                     "z[1..6] ~ categorical(p)\ny ~ normal(mu[z], s[z])",
                 {0.2, 0.5, 0.3, -1, 0.5, 2, 0.7, 1.1, 0.4});
  check_collapse(
      "data k = [4, 5, 4, 1, 0, 1, 1]\nat ~ discrete_uniform(1, 7)\na ~ exponential(1)\n"
      "b ~ exponential(1)\nk ~ poisson(if(1..7 < at, a, b))",
      {3.5, 0.8});
  check_collapse("data k = [2, 0, 3]\nq ~ beta(1, 1)\nn[1..3] ~ binomial([4, 2, 6], 0.5)\nk ~ binomial(n, q)",
                 {0.6});
  check_collapse(
      series + "m ~ normal(0, 1)\nz[1..6] ~ bernoulli(0.4)\nu[1..6] ~ normal(m * z, 1)\ny ~ normal(u, 1)",
      {1.5, 0.1, 1.9, 1.2, -0.3, 2, 0.6});
}

TEST_CASE("many separate classes are summed without the elimination, and equal rows once") {
  // The third class has a negative sd, and so no weight.
  const Lowered whole(
      "i = 1..60\ndata y = i - 7 * floor(i / 7)\nmu[1..3] ~ normal(0, 1)\ns[1..3] ~ normal(0, 1)\n"
      "z[1..60] ~ categorical([0.2, 0.5, 0.3])\ny ~ normal(mu[z], s[z])\n");
  const Numbers point{1, 4, 2, 0.8, 1.5, -1};
  double expected = 0;
  Numbers slopes;
  for (const double x : point) {
    expected += normal(x, 0, 1);
    slopes.push_back(-x);
  }
  for (int i = 1; i <= 60; ++i) {
    const double y = i % 7;
    const Numbers masses{0.2 * std::exp(normal(y, 1, 0.8)), 0.5 * std::exp(normal(y, 4, 1.5))};
    expected += std::log(masses[0] + masses[1]);
    for (const std::size_t k : {0, 1}) {
      const double share = masses[k] / (masses[0] + masses[1]) / point[3 + k];
      const double z = (y - point[k]) / point[3 + k];
      slopes[k] += share * z;
      slopes[3 + k] += share * (z * z - 1);
    }
  }

  Lowered rest("a ~ normal(0, 1)");
  rest.model = discrete::collapse(whole.model).value().model;
  CHECK(rest.log_density(point) == Approx(expected).epsilon(1e-12));
  for (std::size_t i = 0; i < point.size(); ++i)
    CHECK(rest.gradient(point)[i] == Approx(slopes[i]).epsilon(1e-11));
  const graph::Expr joint = rest.joint();
  const std::vector<graph::Expr> nodes = graph::topological_order({&joint, 1});
  CHECK(std::ranges::count_if(
            nodes, [](graph::Expr x) { return x->op == graph::Op::max_last && x->size == 7; }) == 1);
}

TEST_CASE("chains are summed exactly") {
  check_collapse(series + shared_chain, {0.2, 1.9, 0.8, 0.2, 0.4, 0.6});
  SUBCASE("with any number of states") {
    for (const int states : {4, 5, 6, 9}) {
      check_collapse(
          format("data y = [1, 3, 2]\nb ~ normal(0, 1)\nz[1] ~ discrete_uniform(1, {0})\nfor t in 2..3 {{\n"
                 " z[t] ~ categorical(softmax(b * z[t-1] * (1..{0})))\n}}\ny ~ normal(z, 2)",
                 states),
          {0.1});
    }
  }
  SUBCASE("with many states, two branches, and moves that are impossible") {
    check_collapse(
        "data y = [1, 3]\nb ~ normal(0, 1)\nw = [(j <= i + 2) * exp(b * i * j) for i in 1..8, j in 1..9]\n"
        "root ~ discrete_uniform(1, 8)\nz[1..2] ~ categorical(w[root] / sum(w[root]))\ny ~ normal(z, 2)",
        {0.1});
  }
  SUBCASE("with transitions that vary, and a memory of two steps") {
    check_collapse(
        series +
            "b ~ normal(0, 1)\nz[1..2] ~ bernoulli(0.5)\nfor t in 3..6 {\n"
            " z[t] ~ bernoulli(inv_logit(b * y[t-1] + z[t-1] - 2 * z[t-2]))\n}\ny ~ normal(2 * z, 1)",
        {0.7});
  }
  SUBCASE("several, of different lengths, which cannot turn back") {
    check_collapse(
        "data seen = [1, 0, 1, 0, 1, 0, 0]\ndata first = [1, 0, 0, 0, 1, 0, 0]\n"
        "live ~ beta(1, 1)\nfind ~ beta(1, 1)\nfor t in 1..7 {\n if first[t] == 1 {\n"
        "  z[t] ~ bernoulli(0.9)\n } else {\n  z[t] ~ bernoulli(live * z[t-1])\n }\n}\n"
        "seen ~ bernoulli(find * z)",
        {0.8, 0.6});
  }
  SUBCASE("with a state that falls below the smallest number and comes back") {
    check_collapse(
        "data y = [0, 0, 60, 60, 60, 0]\nm ~ normal(0, 100)\nstay = [[1, 0], [0, 1]]\n"
        "z[1] ~ categorical([0.5, 0.5])\nfor t in 2..6 {\n z[t] ~ categorical(stay[z[t-1]])\n}\n"
        "y ~ normal(m * (z - 1), 1)",
        {60.001});
  }
}

TEST_CASE("discrete values pass through matrices, sums and recurrences") {
  check_collapse(
      "data y = [1, -1, 2]\nX = [[1, 0.5, 2], [0, 1, -1], [3, 1, 0]]\nb[1..3] ~ normal(0, 1)\n"
      "g[1..3] ~ bernoulli(0.3)\ny ~ normal(X @ (b * g), 1)",
      {0.4, -0.9, 0.7});
  check_collapse(
      "data Y = [[0, 1], [2, 2], [1, -1]]\nM[1..2, 1..2] ~ normal(0, 1)\nz[1..3] ~ categorical([0.4, 0.6])\n"
      "for i in 1..3 {\n Y[i] ~ mv_normal(M[z[i]], z[i] * [[1, 0.3], [0.3, 2]])\n}",
      {0, 0.5, 1.5, 2});
  check_collapse(series + "a ~ normal(0, 1)\njump[1..6] ~ bernoulli(0.3)\ny ~ normal(cumsum(a * jump), 1)",
                 {0.9});
  check_collapse(series +
                     "a ~ normal(0, 1)\nk ~ discrete_uniform(1, 3)\nx[1] = a\n"
                     "for t in 2..6 {\n x[t] = tanh(k * x[t-1]) + y[t-1]\n}\ny ~ normal(x, 1)",
                 {0.4});
  check_collapse(series + "a ~ normal(0, 1)\nz[1..6] ~ bernoulli(0.5)\nfactor a * sum(z * y) - 0.5 * sum(z)",
                 {0.4});
}

TEST_CASE("a category is a position on an axis of numbers, and another whole number is a label") {
  const std::string dose = "data dose = [0, 1, 2]\ndata y = 1.5\nm[dose] ~ normal(0, 1)\n";
  const Numbers m{-1, 0.5, 2};
  const auto mean_of = [&](const std::string& rest, const Numbers& values) {
    Numbers point = m;
    point.insert(point.end(), values.begin(), values.end());
    return Lowered(dose + rest).last(point);
  };
  CHECK(mean_of("z ~ categorical([0.2, 0.3, 0.5])\nreport r = m[z]", {1}) == Numbers{-1});
  CHECK(mean_of("z ~ categorical([0.2, 0.3, 0.5])\nreport r = m[z - 1]", {1}) == Numbers{-1});
  CHECK(mean_of("z ~ discrete_uniform(0, 2)\nreport r = m[z]", {1}) == Numbers{0.5});
  CHECK(mean_of("z[1] ~ categorical([0.2, 0.3, 0.5])\nfor t in 2..3 {\n r[t-1] = m[z[t-1]]\n"
                " z[t] ~ categorical([0.2, 0.3, 0.5])\n}\nreport r",
                {3, 1, 2}) == Numbers{2, -1});
}

TEST_CASE("an index that can name no element is pointed out") {
  const std::string means = "data y = 1\nm = [0, 1]\n";
  CHECK_THROWS_WITH(Lowered(means + "z ~ bernoulli(0.5)\ny ~ normal(m[z], 1)"),
                    "m.bm:4:14: 'z' is 0 or 1, and 'm' has no element 0");
  CHECK(Lowered(means + "z ~ bernoulli(0.5)\ny ~ normal(m[z + 1], 1)").model.notes.empty());
  CHECK(Lowered(means + "z ~ discrete_uniform(1, 2)\ny ~ normal(m[z], 1)").model.notes.empty());
  CHECK(Lowered(means + "z ~ discrete_uniform(1, 3)\ny ~ normal(m[z], 1)").model.notes.size() == 1);
  check_collapse(means + "s ~ exponential(1)\nz ~ discrete_uniform(1, 3)\ny ~ normal(m[z], s)", {0.8});
}

TEST_CASE("a missing predictor is summed over") {
  check_collapse("data x, y\nq ~ beta(1, 1)\nb ~ normal(0, 1)\nx ~ bernoulli(q)\ny ~ normal(b * x, 1)",
                 {0.4, 1.2}, {"x,y\n1,1.4\nNA,0.2\n0,-0.3\nNA,1.9\n"});
  // As text, as numbers that label, and as positions: the last row is in either group.
  const double expected = std::log(0.3 * 0.7) + normal(1, 1, 1) + normal(4, 3, 1) + normal(1, 0, 1) +
                          normal(3, 0, 1) +
                          std::log(0.3 * std::exp(normal(2.5, 1, 1)) + 0.7 * std::exp(normal(2.5, 3, 1)));
  for (const auto& [axis, low, high] :
       {std::tuple("levels(g)", "a", "b"), {"levels(g)", "0", "10"}, {"1..2", "1", "2"}}) {
    const std::string text = format("data g, y\np ~ dirichlet(ones({0}))\nm[{0}] ~ normal(0, 1)\n", axis) +
                             "g ~ categorical(p)\ny ~ normal(m[g], 1)";
    const Names files{format("g,y\n{},1\n{},4\nNA,2.5\n", low, high)};
    const Numbers point{0.3, 0.7, 1, 3};
    check_collapse(text, point, files);
    const Lowered whole(text, files);
    CHECK(BruteForce(whole, whole.joint(), point).log_sum == Approx(expected).epsilon(1e-12));
  }
}

TEST_CASE("a longer chain needs no more nodes, and one transition table") {
  const auto sizes = [](std::size_t length) {
    Rng rng(length);
    const Lowered whole("data y = " + random_numbers(rng, length) + "\n" + shared_chain);
    const std::size_t before = whole.model.graph->size();
    const discrete::Sum sum = discrete::collapse(whole.model).value().sum;
    CHECK(sum.plan->table_cells() <= 2 * length + 6);
    return whole.model.graph->size() - before;
  };
  CHECK(sizes(3000) <= sizes(30) + 10);
}

TEST_CASE("a long chain of many states is summed") {
  const Lowered lowered(
      "y = sin(1..300)\nP[1..30] ~ dirichlet(ones(30))\nz[1] ~ discrete_uniform(1, 30)\nfor t in 2..300 {\n"
      " z[t] ~ categorical(P[z[t-1]])\n}\ny ~ normal(z, 2)");
  CHECK(discrete::collapse(lowered.model));
}

TEST_CASE("what is unbounded or entangled stays") {
  const auto summed = [](const std::string& text) {
    const Lowered whole(text);
    const auto collapse = discrete::collapse(whole.model);
    return collapse ? collapse->names : Names();
  };
  const std::string entangled = "data y = 7\ng[1..30] ~ bernoulli(0.2)\nz ~ bernoulli(0.5)\n";
  CHECK(summed(entangled + "y ~ normal(sum(g), 1 + z)") == Names{"z"});
  CHECK(summed("data y = 7\nn ~ poisson(9)\nz ~ bernoulli(0.5)\ny ~ normal(n + z, 1)") == Names{"z"});
  CHECK(summed("data y = 7\nz ~ bernoulli(0.5)\nn ~ poisson(5 + z)\ny ~ normal(n, 1)").empty());
  CHECK(summed("z ~ bernoulli(0.5)\nx ~ uniform(0, 1 + z)").empty());
}

}  // namespace
}  // namespace bmi::test
