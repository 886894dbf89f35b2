#include <doctest/doctest.h>

#include <cmath>
#include <limits>
#include <string>

#include "bmi/output.hpp"
#include "output/text/figures.hpp"
#include "tests/output/examples.hpp"

namespace bmi {
namespace {

using examples::sampled;
using examples::sampled_fit;

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// The row of a table that shows `quantity` alone, with single spaces between its cells.
std::string row_of(const Quantity& quantity) {
  const std::string table = to_table(sampled_fit({quantity}));
  const std::size_t start = table.find("\n" + quantity.name) + 1;
  std::string row;
  for (const char c : table.substr(start, table.find('\n', start) - start)) {
    if (c != ' ' || !row.ends_with(' ')) row += c;
  }
  return row;
}

TEST_CASE("a closed form shows its distribution, its evidence and no diagnostics") {
  const Fit fit{.method = Method::exact,
                .reason = "A beta prior meets a binomial.",
                .log_evidence = -2.484906649788,
                .log_evidence_error = 0,
                .quantities = {{.name = "p",
                                .distribution = "beta(2, 11)",
                                .mean = 0.153846,
                                .sd = 0.096428,
                                .mode = 0.090909,
                                .median = 0.135979,
                                .lower = 0.020863,
                                .upper = 0.384796,
                                .mcse = 0},
                               {.name = "low", .is_condition = true, .mean = 0.076989, .mcse = 0}}};
  CHECK(to_table(fit) == R"(Method: exact
Why:    A beta prior meets a binomial.

     mean      sd    mode  median    2.5%   97.5%  distribution
p  0.1538  0.0964  0.0909  0.1360  0.0209  0.3848  beta(2, 11)

     probability
low       0.0770  ■■

Log evidence: -2.4849
)");
}

TEST_CASE("columns line up at the decimal point, under wide and combining characters") {
  const Fit fit = sampled_fit({sampled("a[東京]", 120, 32), sampled("a[Jose\u0301]", -0.5, 0.128)});
  CHECK(to_table(fit) ==
        "Method: NUTS, 4 chains of 1000 draws after 300 of warm-up, seed 1\n"
        "Why:    There is no closed form.\n"
        "\n"
        "            mean      sd   median    2.5%    97.5%    mcse   ess  r-hat\n"
        "a[東京]  120.0    32.0    120.0    56.0    184.0    0.50    3000  1.001\n"
        "a[Jose\u0301]   -0.500   0.128   -0.500  -0.756   -0.244  0.0020  3000  1.001\n");
}

TEST_CASE("digits follow the precision at every scale") {
  CHECK(row_of(sampled("x", 4294967000.2812, 0.25)).starts_with("x 4294967000.281 0.250 "));
  CHECK(row_of(sampled("x", 3e-12, 8e-13)).starts_with("x 3.00e-12 8.0e-13 3.00e-12 1.40e-12 4.60e-12 "));
  CHECK(row_of(sampled("x", 6.0221e23, 8e20)).starts_with("x 6.0221e23 8.0e20 "));
  CHECK(row_of(sampled("x", 123456, 8000)).starts_with("x 123500 8000 "));
  CHECK(row_of(sampled("x", -1e-17, 0.8)).starts_with("x 0.00 0.80 0.00 -1.60 1.60 "));
  CHECK(row_of({.name = "x", .mean = 2.5, .sd = 0, .median = 2.5, .lower = 2.5, .upper = 2.5}) ==
        "x 2.5 0 2.5 2.5 2.5");
}

TEST_CASE("skewed and heavy-tailed quantities keep the digits of their quantiles") {
  CHECK(row_of({.name = "cauchy", .median = 0, .lower = -12.706, .upper = 12.706}) ==
        "cauchy - - 0.0 -12.7 12.7");
  CHECK(
      row_of(
          {.name = "skewed", .mean = 0.1, .sd = 0.316, .median = 5.9e-4, .lower = 5.8e-17, .upper = 0.978}) ==
      "skewed 0.100 0.316 0.00059 5.8e-17 0.978");
}

TEST_CASE("rounding carries, and never makes a probability certain") {
  CHECK(output::significant(0.0996, 2) == "0.10");
  CHECK(output::rounded(7e-13, -12) == "1e-12");
  CHECK(output::rounded(1e-300, -320) == "1.000000000000000e-300");
  CHECK(output::rounded(std::numeric_limits<double>::infinity(), 0) == "inf");
  CHECK(output::probability(0.9999987, 0) == "0.9999987");
  CHECK(output::probability(2.5e-30, 0) == "2.5e-30");
  CHECK(output::probability(0.4567, 0.012) == "0.46");
}

TEST_CASE("doubt comes before any figure") {
  Fit fit = sampled_fit({sampled("mu", 0, 1)});
  fit.warnings = {"The chains disagree."};
  CHECK(to_table(fit).ends_with("\nWarning: The chains disagree.\n"));
  fit.prior_only = true;
  CHECK(to_table(fit).starts_with("This is the prior"));
  fit.trusted = false;
  CHECK(to_table(fit).starts_with("DO NOT TRUST THIS RESULT.\n  - The chains disagree.\n"));
}

TEST_CASE("a long array is shortened unless all of it is asked for") {
  Fit fit = sampled_fit({});
  for (int i = 1; i <= 100; ++i) fit.quantities.push_back(sampled("a[" + std::to_string(i) + "]", i, 1));
  fit.quantities.push_back(sampled("after", 0, 1));
  const std::string table = to_table(fit);
  for (const char* shown : {"a[1] ", "a[8] ", "90 more of a; --all", "a[99] ", "a[100] ", "after "}) {
    CHECK(contains(table, shown));
  }
  CHECK_FALSE(contains(table, "a[50]"));
  CHECK(contains(to_table(fit, {.all = true}), "a[50]"));
}

TEST_CASE("a discrete quantity shows its likeliest values") {
  Quantity count{.name = "n", .mean = 2, .sd = 1.4, .median = 1, .lower = 1, .upper = 6, .mcse = 0};
  for (int k = 1; k <= 12; ++k) count.probabilities.push_back({1.0 * k, std::pow(0.5, k)});
  const Fit fit = sampled_fit({count});
  CHECK(row_of(count) == "n 2.00 1.40 1 1 6 ▇▄▃▂▁▁▁▁");
  CHECK(contains(to_table(fit), "n = 2       0.2500   ■■■■■\n"));
  CHECK(contains(to_table(fit), "2 rarer values of n"));
  CHECK(contains(to_table(fit, {.all = true}), "n = 12"));
}

TEST_CASE("an array with many values for each element leaves their probabilities to --all") {
  Fit fit{.method = Method::exact};
  for (const char* name : {"rank[a]", "rank[b]", "rank[c]"}) {
    fit.quantities.push_back({.name = name});
    for (int value = 1; value <= 12; ++value)
      fit.quantities.back().probabilities.push_back({1.0 * value, 1.0 / 12});
  }
  CHECK(!contains(to_table(fit), "rank[a] = "));
  CHECK(contains(to_table(fit), "each value of rank; --all"));
  CHECK(contains(to_table(fit, {.all = true}), "rank[c] = 12"));
}

TEST_CASE("labels and notes cannot control the terminal") {
  Fit fit = sampled_fit({sampled("a[\x1b[2J\n\u009b\xe2\x80\xae\xe2\x80\xac\xff]", 0, 1)});
  fit.notes = {"bell\a"};
  CHECK(contains(to_table(fit), "a[\\u001b[2J\\n\\u009b\\u202e\\u202c\uFFFD]"));
  CHECK(contains(to_table(fit), "Note: bell\\u0007"));
}

TEST_CASE("an evaluation lists values, and gradients where there are any") {
  const Evaluation evaluation{.log_density = -1.0439385332046727,
                              .quantities = {{"mu", 0.5, -0.5}, {"k", 12}}};
  CHECK(to_table(evaluation) == R"(Log density: -1.0439385332

    value  gradient
mu    0.5      -0.5
k    12
)");
}

}  // namespace
}  // namespace bmi
