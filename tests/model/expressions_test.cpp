#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

using namespace bmi::test;

namespace {

const std::string prelude = R"(
v = [3, 1, 4]
M = [[1, 2, 3], [4, 5, 6]]
S = [[4, 2], [2, 5]]
fn twice(x) = 2 * x
fn around(m) = uniform(m - 1, m + 1)
)";

}  // namespace

TEST_CASE("expressions have the values worked out by hand") {
  const std::pair<std::string, Numbers> cases[] = {
      {"-2^2 + 2^3^2 + 7 / 2", {511.5}},
      {"1 < 2 <= 2 != 3", {1}},
      {"not 2 > 1 or 3 >= 3 and 0", {0}},
      {"2..4", {2, 3, 4}},
      {"sum(3..2)", {0}},
      {"floor(log10(1000)) + log2(8)", {6}},
      {"v[2..3]", {1, 4}},
      {"v[[3, 3, 1]]", {4, 4, 3}},
      {"v[v > 2]", {3, 4}},
      {"M[2]", {4, 5, 6}},
      {"M[:, 2]", {2, 5}},
      {"M[1..2, 2..3]", {2, 3, 5, 6}},
      {"M[[1, 2, 2], [3, 1, 2]]", {3, 4, 5}},
      {"M * v", {3, 2, 12, 12, 5, 24}},
      {"S + [10, 20]", {14, 22, 12, 25}},
      {"M @ v", {17, 41}},
      {"[1, 1] @ M", {5, 7, 9}},
      {"v @ v", {26}},
      {"S @ M", {12, 18, 24, 22, 29, 36}},
      {"transpose(M)", {1, 4, 2, 5, 3, 6}},
      {"outer([1, 2], v)", {3, 1, 4, 6, 2, 8}},
      {"diag(diag(S))", {4, 0, 0, 5}},
      {"cholesky(S)", {2, 0, 1, 2}},
      {"solve(S, [8, 12])", {1, 2}},
      {"identity(2) + ones(2, 2) + zeros(2)", {2, 1, 1, 2}},
      {"[sum(M), prod(v), mean(M), sd([1, 3, 5]), min(v), max(M), length(M)]", {21, 12, 3.5, 2, 1, 6, 2}},
      {"max(v, 2) + min(0, v)", {3, 2, 4}},
      {"cumsum(v)", {3, 4, 8}},
      {"softmax(log([[1, 3], [1, 1]]))", {0.25, 0.75, 0.5, 0.5}},
      {"exp(log_sum_exp(log(v)))", {8}},
      {"center(M)", {-1.5, -1.5, -1.5, 1.5, 1.5, 1.5}},
      {"standardize([1, 3, 5])", {-1, 0, 1}},
      {"concat(v, 7, [8])", {3, 1, 4, 7, 8}},
      {"concat(M, [v])", {1, 2, 3, 4, 5, 6, 3, 1, 4}},
      {"if(v > 2, v, -1)", {3, -1, 4}},
      {"if(v > 2, \"high\", \"low\") == \"low\"", {0, 1, 0}},
      {"twice(twice(v))", {12, 4, 16}},
      {"cdf(around(v), 3.5)", {0.75, 1, 0.25}},
      {"quantile(around(0), [0.25, 1])", {-0.5, 1}},
      {"exp(log_density(categorical([0.2, 0.8]), [2, 1]))", {0.8, 0.2}},
      {"[10 * i + j for i in 1..2, j in 1..3]", {11, 12, 13, 21, 22, 23}},
      {"[x^2 for x in v]", {9, 1, 16}},
      {"[sum(row) for row in M]", {6, 15}},
      {"[sum(v[1..t]) for t in 1..3]", {3, 4, 8}},
      {"[sum([j for j in 1..t]) for t in 0..3]", {0, 1, 3, 6}},
      {"[sum(v[v > t]) for t in 1..4]", {7, 7, 4, 0}},
      {"[if(t == 1, 0, v[t-1]) for t in 1..3]", {0, 3, 1}},
      {"[M[i] @ v for i in 1..2]", {17, 41}},
      {"[M @ (i * v) for i in 1..2]", {17, 41, 34, 82}},
      {"[solve(i * S, [8, 12]) for i in 1..2]", {1, 2, 0.5, 1}},
      {"[concat(i, v[1..2] * i) for i in 1..2]", {1, 3, 1, 2, 6, 2}},
      {"[[i, 5][3 - i] for i in 1..2]", {5, 2}},
  };
  for (const auto& [expression, expected] : cases) {
    INFO(expression);
    const Numbers values = Lowered(prelude + "report r = " + expression).last();
    REQUIRE(values.size() == expected.size());
    for (std::size_t i = 0; i < values.size(); ++i)
      CHECK(values[i] == doctest::Approx(expected[i]).epsilon(1e-13));
  }
}

TEST_CASE("the user's function wins over a built-in one from where it is defined") {
  CHECK(Lowered("fn f(x) = abs(x)\nfn abs(x) = f(x) + 1\nreport r = abs(-2)").last() == Numbers{3});
}

TEST_CASE("an element that does not exist has no density, even inside a condition") {
  const Lowered model("z ~ discrete_uniform(1, 4)\nm = [1, 2, 3]\nx ~ normal(if(m[z] > 1, 1, 0), 1)");
  CHECK(model.log_density({2, 0.5}) == doctest::Approx(std::log(0.25) + normal(0.5, 1, 1)));
  CHECK_FALSE(std::isfinite(model.log_density({4, 0.5})));
}

TEST_CASE("a discrete parameter is an index") {
  const Lowered model(
      "z[1..2] ~ categorical([0.5, 0.5])\nM = [[1, 2], [3, 4]]\nreport r = M[z, 2] + 10 * M[z[1], z[2]]");
  CHECK(model.last({2, 1}) == Numbers{34, 32});
  CHECK(Lowered("data g = [0, 1]\nm[g] = [5, 7][g + 1]\nz ~ bernoulli(0.5)\nreport r = m[z]").last({1}) ==
        Numbers{7});
}
