#include "target/jumps.hpp"

#include "tests/target/checks.hpp"

namespace bmi::test {
namespace {

bool jumps(const std::string& statements) {
  const Lowered lowered("data x = [1, 2, 3]\ndata y = [0.5, 1, 2]\nc ~ normal(0, 1)\nb ~ gamma(2, 1)\n" +
                        statements);
  return target::find_jump(lowered.model) != nullptr;
}

TEST_CASE("a step in a parameter is a jump") {
  CHECK(jumps("y ~ normal(if(x < c, b, 0), 1)"));
  CHECK(jumps("y ~ normal((x < c) * b, 1)"));
  CHECK(jumps("y ~ normal(if(x > c, x - c, 0) + (x > c), 1)"));
  CHECK(jumps("y ~ truncated(normal(floor(c), 1), lower = 0)"));
  CHECK(jumps("factor -round(c)^2"));
  CHECK(jumps("y ~ mixture([0.5, 0.5], uniform(0, b), normal(0, 1))"));
  CHECK(jumps("e[1] = c\nfor t in 2..3 { e[t] = if(e[t-1] > 0, 1, b) }\ny ~ normal(e, 1)"));
}

TEST_CASE("kinks, hinges, walls and steps in the data are not") {
  CHECK(!jumps("y ~ laplace(abs(c) + max(x, b), 1)"));
  CHECK(!jumps("y ~ normal(if(x > c, b * (x - c), 0), 1)"));
  CHECK(!jumps("y ~ normal(if(x < c, b * x, b * c + (x - c)^2), 1)"));
  CHECK(!jumps("y ~ normal((c > 0) * c, 1)"));
  CHECK(!jumps("y ~ uniform(0, b)"));
  CHECK(!jumps("factor log(c < b) + if(c > 0, 0, -inf) + log_density(gamma(2, 1), c)"));
  CHECK(!jumps("y ~ normal(cdf(normal(0, 1), c), 1)"));
  CHECK(!jumps("y ~ normal(if(x < 2, c, b), 1)\nreport positive = c > 0"));
  CHECK(!jumps("e[1] = c\nfor t in 2..3 { e[t] = if(x[t] > 2, sin(e[t-1]), b) }\ny ~ normal(e, 1)"));
}

}  // namespace
}  // namespace bmi::test
