#include "target/merge.hpp"

#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

using namespace bmi;

namespace {

// 120 rows: 4 values of x by 3 of g, with 2 outcomes in some cells.
const std::string prelude = R"(
  i = 0..119
  data x = i - 4 * floor(i / 4)
  data g = 1 + floor(i / 40)
  data y = 1 * (sin(i) > 0)
  a[1..3] ~ normal(0, 1)
)";

}  // namespace

TEST_CASE("merging equal rows leaves the density and its gradient as they were") {
  for (const std::string likelihood : {
           "y ~ bernoulli(inv_logit(a[g] + a[1] * x))",
           "y ~ poisson(exp(transpose([x, g]) @ a[1..2]))",
           "y + 1 ~ ordered_logistic(a[g] * x, [-1, 1])",
           "y ~ mixture([0.3, 0.7], normal(a[g], 1 + x), cauchy(0, exp(a[1])))",
           "y ~ truncated(normal(a[g], 1), upper = 2 + x)",
           "for j in 1..120 { y[j] ~ student_t(4, sum([a[k] * x[j]^k for k in 1..2]), g[j]) }",
       }) {
    INFO(likelihood);
    test::Lowered lowered(prelude + likelihood);
    const std::vector<double> point{0.3, -0.4, 0.9};
    const double log_density = lowered.log_density(point);
    const std::vector<double> gradient = lowered.gradient(point);

    const std::optional<model::Shortened> merger = target::merge_equal_rows(lowered.model);
    REQUIRE(merger);
    CHECK(merger->rows_after <= 24);
    lowered.model = merger->model;
    CHECK(lowered.log_density(point) == doctest::Approx(log_density).epsilon(1e-12));
    for (std::size_t i = 0; i < point.size(); ++i)
      CHECK(lowered.gradient(point)[i] == doctest::Approx(gradient[i]).epsilon(1e-11));
  }
}

TEST_CASE("rows that differ in a predictor, a parameter or their past are not merged") {
  for (const std::string likelihood :
       {"y ~ bernoulli(inv_logit(a[g] * i))", "u[1..120] ~ normal(0, 1)\ny ~ normal(u, 1)",
        "y ~ normal(cumsum(a[g]), 1)"}) {
    CHECK_FALSE(target::merge_equal_rows(test::Lowered(prelude + likelihood).model));
  }
}

TEST_CASE("among many rows, just as many are merged as are equal") {
  const auto rows_after = [](const std::string& predictor) {
    const auto merger = target::merge_equal_rows(
        test::Lowered("i = 0..29999\ndata x = " + predictor +
                      "\ndata y = 1 * (i < 0)\nb ~ normal(0, 1)\ny ~ bernoulli(inv_logit(b * x))")
            .model);
    return merger ? merger->rows_after : 30'000;
  };
  CHECK(rows_after("floor(i / 1.5)") == 20'000);
  CHECK(rows_after("floor(i / 1.5) / 7 - 100") == 20'000);
  CHECK(rows_after("1e12 * floor(i / 3)") == 10'000);
  CHECK(rows_after("floor(i / 1.25)") == 30'000);
  CHECK(rows_after("sin(i)") == 30'000);
}
