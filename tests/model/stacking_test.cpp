#include "model/stacking.hpp"

#include <doctest/doctest.h>

#include "base/format.hpp"
#include "graph/traverse.hpp"
#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;

/// `line` for each number from 1 to `count`, which stands for {0}; {1} is the number before.
std::string repeated(std::string_view line, int count) {
  std::string text;
  for (int i = 1; i <= count; ++i) text += bmi::format(fmt::runtime(line), i, i - 1) + "\n";
  return text;
}

std::size_t nodes_behind(graph::Expr x) { return graph::topological_order({&x, 1}).size(); }

graph::Expr all_variables(const model::Model& model) {
  std::vector<graph::Expr> values;
  for (const model::Variable& variable : model.variables) values.push_back(variable.value);
  return graph::concat(values);
}

/// Gives the nodes in the density of the stacked model, once that is seen to equal the one that was written.
std::size_t check_stacking(const std::string& text, std::size_t sites) {
  INFO(text.substr(0, 300));
  const Lowered written(text);
  const std::optional<model::Stacking> stacking = model::stack_like_sites(written.model);
  REQUIRE(stacking);
  CHECK(stacking->model.sites.size() == sites);
  Lowered stacked("a = 1");
  stacked.model = stacking->model;

  Numbers point;
  for (const graph::Expr unknown : stacked.model.unknowns()) {
    for (std::size_t i = 0; i < unknown->size; ++i) {
      const double wobble = std::sin(static_cast<double>(point.size()));
      point.push_back(unknown->range.whole ? (wobble > 0 ? 1 : 2) : 0.5 + 0.4 * wobble);
    }
  }
  const Numbers by_name = stacked.at(all_variables(stacked.model), point);
  const double expected = written.log_density(by_name);
  CHECK(std::isfinite(expected));
  CHECK(stacked.log_density(point) == Approx(expected).epsilon(1e-12));
  return nodes_behind(stacked.joint());
}

const std::string shared = "data y = sin(1..400), x = cos(1..400)\na ~ normal(0, 1)\ns ~ gamma(2, 2)\n";

TEST_CASE("like statements become one site, whose graph does not grow with their number") {
  const auto check = [](const std::string& start, std::string_view line, std::size_t sites) {
    CHECK(check_stacking(shared + start + repeated(line, 70), sites) ==
          check_stacking(shared + start + repeated(line, 140), sites));
  };
  check("", "y[{0}] ~ student_t(4, a + s * x[{0}], s)", 3);
  check("", "p{0} ~ normal(a, s)\ny[{0}] ~ laplace({0}.5 * p{0} + a, s)", 4);
  check("", "y[2 * {0} - 1..2 * {0}] ~ truncated(normal(a * x[{0}], s), lower = -1 - {0})", 3);
  check("", "y[{0}] ~ mixture([0.3, 0.7], normal(a, s), normal(x[{0}], 2))", 3);
  check("", "v{0} ~ mv_normal(a * [1, x[{0}] + 2], s * identity(2))", 3);
  check("m[1..2] ~ normal(0, 3)\n", "z{0} ~ categorical([0.4, 0.6])\ny[{0}] ~ normal(m[z{0}], s)", 5);
  check("p0 ~ normal(0, 1)\n", "p{0} ~ normal(0.5 * p{1}, s)", 5);
}

TEST_CASE("the passes of a loop that goes one by one are stacked") {
  check_stacking(
      shared +
          "c[1] = 0\nfor t in 2..400 {\n if c[t-1] > 1 {\n for k in t..t { c[k] = 0 }\n y[t] ~ normal(a, s)\n"
          "} else {\n c[t] = c[t-1] + 1\n y[t] ~ cauchy(a * x[t], s)\n}\n}",
      4);
}

TEST_CASE("a long chain of definitions is computed once in a stack") {
  const auto nodes = [](int count) {
    const Lowered written(shared + "d0 = a\n" +
                          repeated("d{0} = tanh(d{1}) + x[{0}]\ny[{0}] ~ normal(d{0}, s)", count));
    Lowered stacked("a = 1");
    stacked.model = model::stack_like_sites(written.model).value().model;
    CHECK(stacked.log_density({0.3, 0.8}) == Approx(written.log_density({0.3, 0.8})));
    return nodes_behind(stacked.joint());
  };
  CHECK(nodes(400) - nodes(300) <= 3 * 100);
}

TEST_CASE("a long chain of definitions is checked once, and not for each site that uses it") {
  const Lowered chain("data y = sin(1..20000)\na ~ normal(0, 1)\nd0 = a\n" +
                      repeated("d{0} = a * d{1} + 1\ny[{0}] ~ normal(d{0}, 1)", 20'000));
  CHECK(chain.at(chain.model.sites.back().log_density, {0.5})[0] == Approx(normal(std::sin(20'000), 2, 1)));
}

TEST_CASE("a few statements, and improper priors, are left as they are") {
  CHECK(!model::stack_like_sites(Lowered(shared + repeated("y[{0}] ~ normal(a, s)", 63)).model));
  CHECK(!model::stack_like_sites(Lowered(repeated("p{0} ~ flat()", 100)).model));
}

}  // namespace
}  // namespace bmi::test
