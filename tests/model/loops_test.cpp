#include <doctest/doctest.h>

#include "graph/traverse.hpp"
#include "tests/model/lowered.hpp"

using namespace bmi::test;
using doctest::Approx;

namespace {

const Numbers y{0.3, -0.5, 1.1, 0.4, -0.2, 0.9};
const std::string series = "data y = [0.3, -0.5, 1.1, 0.4, -0.2, 0.9]\nn = length(y)\na ~ flat()\n";

/// Checks a model of the one parameter `a`, and its gradient, against the same sums done in C++.
void check_against(const std::string& text, double (*expected)(double)) {
  INFO(text);
  const Lowered model(series + text);
  constexpr double a = 0.4;
  constexpr double step = 1e-6;
  CHECK(model.log_density({a}) == Approx(expected(a)).epsilon(1e-12));
  CHECK(model.gradient({a})[0] ==
        Approx((expected(a + step) - expected(a - step)) / (2 * step)).epsilon(1e-7));
}

std::size_t nodes_in(const std::string& text) {
  const Lowered model(text);
  const bmi::graph::Expr joint = model.joint();
  return bmi::graph::topological_order({&joint, 1}).size();
}

}  // namespace

TEST_CASE("every spelling of an autoregression has the same density") {
  const auto expected = [](double a) {
    double total = 0;
    for (std::size_t t = 1; t < y.size(); ++t) total += normal(y[t], a * y[t - 1], 1);
    return total;
  };
  for (const char* text : {
           "y[2..n] ~ normal(a * y[1..n-1], 1)",
           "for t in 2..n { y[t] ~ normal(a * y[t-1], 1) }",
           "for t in 2..n {\n m = a * y[t-1]\n d = normal(m, 1)\n y[t] ~ d\n}",
           "for t in 1..n { if t > 1 and y[t-1] < 9 { y[t] ~ normal(a * y[t-1], 1) } }",
           "for t in 1..n-1 { m[t] = a * y[t] }\ny[2..n] ~ normal(m, 1)",
           "for t in 2..n { factor log_density(normal(a * y[t-1], 1), y[t]) }",
           "for t in 2..n, s in t-1..t-1 { y[t] ~ normal(a * y[s], 1) }",
           "for t in 2..n {\n past = y[1..t-1]\n y[t] ~ normal(a * past[t-1], 1)\n}",
           "for t in 2..n {\n if y[t] > 0 { m = a * y[t-1] } else { m = y[t-1] * a }\n y[t] ~ normal(m, "
           "1)\n}",
           "for t in 2..n { y[t] ~ if(t < 4, normal(a * y[t-1], 1), normal(a * y[t-1], var = 1)) }",
       }) {
    check_against(text, expected);
  }
}

TEST_CASE("a linear recurrence, however its first element is given") {
  const auto expected = [](double a) {
    double total = 0;
    double e = y[0];
    for (std::size_t t = 1; t < y.size(); ++t) total += normal(e = y[t] - a * e, 0, 1);
    return total;
  };
  const std::string likelihood = "\nfactor log_density(normal(0, 1), e[2..n])";
  check_against("e[1] = y[1]\nfor t in 2..n {\n y[t] ~ normal(a * e[t-1], 1)\n e[t] = y[t] - a * e[t-1]\n}",
                expected);
  check_against("for t in 1..n { if t == 1 { e[t] = y[t] } else { e[t] = y[t] - a * e[t-1] } }" + likelihood,
                expected);
  check_against("for t in 1..n { if t > 1 { e[t] = y[t] - a * e[t-1] } else { e[t] = y[t] } }" + likelihood,
                expected);
  check_against("for t in 1..n { e[t] = y[t] - a * if(t == 1, 0, e[t-1]) }" + likelihood, expected);
}

TEST_CASE("a nonlinear recurrence with two carried arrays and two lags") {
  check_against(R"(
    u[1..2] = [1, a]
    w[1] = 0
    w[2] = 0
    for t in 3..n {
      u[t] = tanh(u[t-1] * a + w[t-1]) + u[t-2] * y[t]
      w[t] = w[t-1] + u[t]^2
    }
    factor w
  )",
                [](double a) {
                  Numbers u{1, a};
                  double w = 0;
                  double total = 0;
                  for (std::size_t t = 2; t < y.size(); ++t) {
                    u.push_back(std::tanh(u[t - 1] * a + w) + u[t - 2] * y[t]);
                    total += w += u[t] * u[t];
                  }
                  return total;
                });
}

TEST_CASE("a recurrence may run backwards, and carry a vector") {
  check_against("b[n] = 1\nfor k in 1..n-1 { b[n-k] = a * b[n-k+1] + y[k] }\nfactor b[1]", [](double a) {
    double b = 1;
    for (std::size_t k = 0; k + 1 < y.size(); ++k) b = a * b + y[k];
    return b;
  });
  check_against(
      "x[1] = [1, 0]\nfor t in 2..n { x[t] = [[a, 1], [0.5, -a]] @ x[t-1] + y[t] }\nfactor x[n] * [1, 2]",
      [](double a) {
        double first = 1;
        double second = 0;
        for (std::size_t t = 1; t < y.size(); ++t) {
          std::tie(first, second) = std::pair(a * first + second + y[t], 0.5 * first - a * second + y[t]);
        }
        return first + 2 * second;
      });
}

TEST_CASE("a recurrence may carry a matrix through a solve") {
  check_against(
      "P[1] = identity(2)\nfor t in 2..n { P[t] = solve(P[t-1] + a * identity(2), identity(2)) }\nfactor "
      "P[n]",
      [](double a) {
        double p = 1;
        for (std::size_t t = 1; t < y.size(); ++t) p = 1 / (p + a);
        return 2 * p;
      });
}

TEST_CASE("a recurrence may carry a sum that only one pass takes") {
  check_against(R"(
    u[1] = [a, 1]
    v[1] = a
    for t in 2..4 {
      u[t] = v[t-1] - u[t-1]
      if t == 3 { v[t] = sin(sum(u[t-1])) } else { v[t] = u[t, 2] }
    }
    factor v[4]
  )",
                [](double a) { return std::sin(a - 1); });
}

TEST_CASE("nested loops may carry values along both axes") {
  const Lowered pascal(R"(
    for i in 1..4, j in 1..4 { report c[i, j] = if(i == 1 or j == 1, 1, c[i-1, j] + c[i, j-1]) }
  )");
  CHECK(pascal.last() == Numbers{1, 1, 1, 1, 1, 2, 3, 4, 1, 3, 6, 10, 1, 4, 10, 20});
}

TEST_CASE("an if statement may depend on data that earlier passes computed") {
  const Lowered collatz(R"(
    report x[1] = 7
    for t in 2..20 { if x[t-1] / 2 == floor(x[t-1] / 2) { x[t] = x[t-1] / 2 } else { x[t] = 3 * x[t-1] + 1 } }
  )");
  CHECK(collatz.last() == Numbers{7, 22, 11, 34, 17, 52, 26, 13, 40, 20, 10, 5, 16, 8, 4, 2, 1, 4, 2, 1});
}

TEST_CASE("a loop whose course depends on earlier passes stays whole") {
  const auto stock = [](int rows, const std::string& body) {
    return "data y = sin(1.." + std::to_string(rows) + ")\na ~ flat()\ns[1] = 0\nfor t in 1..length(y) {\n" +
           body + "\n}";
  };
  double expected = 0;
  double level = 0;
  for (int t = 1; t <= 300; ++t) {
    expected += level > 2 ? normal(std::sin(t), 0.4, 2) : normal(std::sin(t), 0.4 * level, 1);
    level = level > 2 ? 0 : level + std::abs(std::sin(t));
  }
  for (const char* body : {
           "if s[t] > 2 {\n y[t] ~ normal(a, 2)\n s[t+1] = 0\n} else {\n y[t] ~ normal(a * s[t], 1)\n s[t + "
           "1] = s[t] + abs(y[t])\n}",
           "full = s[t] > 2\nif full {\n m = a\n next = 0\n} else {\n m = a * s[t]\n next = s[t] + "
           "abs(y[t])\n}\ns[t+1] = next\ny[t] ~ normal(m, 1 + full)",
           "if s[t] > 2 and t > 1 {\n y[t] ~ normal(a, 2)\n s[t+1] = 0\n} else {\n y[t] ~ normal(a * s[t], "
           "1)\n if y[t] < 0 { s[t+1] = s[t] - y[t] } else { s[t+1] = s[t] + y[t] }\n}",
           "s[t+1] = if(s[t] > 2, 0, s[t] + abs(y[t]))\nif t > 1 and s[t-1] <= 2 and s[t] > 2 { y[t] ~ "
           "normal(a, 2) } else { y[t] ~ normal(a * s[t], 1) }",
       }) {
    INFO(body);
    CHECK(Lowered(stock(300, body)).log_density({0.4}) == Approx(expected).epsilon(1e-12));
    CHECK(nodes_in(stock(3000, body)) == nodes_in(stock(300, body)));
  }
}

TEST_CASE("a condition that is not a number decides nothing, unless another guards it") {
  const std::string data = "data x = [2, -1, 3], y = [0, 1, 1]\na ~ flat()\n";
  for (const char* text : {
           "s[1] = 0\nfor t in 1..3 { if s[t] > 1 { s[t+1] = 0 } else { s[t+1] = s[t] + log(x[t]) } }",
           "for t in 1..3 { if log(x[t]) > 0 { y[t] ~ normal(a, 1) } }",
           "y[log(x) > 0] ~ normal(a, 1)",
           "(log(x) > 0) ~ bernoulli(inv_logit(a))",
           "y ~ normal(a * cumsum(log(x) > 0), 1)",
       }) {
    INFO(text);
    CHECK_THROWS_AS(Lowered(data + text), bmi::Error);
  }
  for (const char* mean :
       {"a * (x > 0) * (log(x) > 0)", "a * (x > 0 and log(x) > 0)", "if(log(x) > 0, a, 0)"}) {
    const Lowered model(data + "y ~ normal(" + mean + ", 1)");
    CHECK(model.log_density({2}) == Approx(normal(0, 2, 1) + normal(1, 0, 1) + normal(1, 2, 1)));
  }
}

TEST_CASE("each of several series may take its own course") {
  const Lowered model(R"(
    for g in 1..2 { x[g, 1] = g }
    for g in 1..2, t in 2..4 { if x[g, t-1] > 2 { x[g, t] = 0 } else { x[g, t] = 2 * x[g, t-1] } }
    report x
  )");
  CHECK(model.last() == Numbers{1, 2, 4, 0, 2, 4, 0, 0});
}

TEST_CASE("a branch that is not taken may hold a fault, or be too involved to rehearse") {
  CHECK(
      Lowered(
          "v = [5, 6]\nreport x[1] = 0\nfor t in 2..4 { if x[t-1] < 6 { x[t] = v[t-1] } else { x[t] = 9 } }")
          .last() == Numbers{0, 5, 6, 9});
  CHECK(Lowered("report x[1] = 0\nfor t in 2..5 { if x[t-1] < 2 { for k in t..t { x[k] = x[k-1] + 1 } } else "
                "{ x[t] = 0 } }")
            .last() == Numbers{0, 1, 2, 0, 1});
}

TEST_CASE("a random walk's prior uses its own earlier elements") {
  const Lowered model("x[1] = 2\nfor t in 2..4 { x[t] ~ normal(x[t-1], t) }");
  CHECK(model.names() == Names{"x[1]", "x[2]", "x[3]", "x[4]"});
  CHECK(model.last({1, 5, 4}) == Numbers{2, 1, 5, 4});
  CHECK(model.log_density({1, 5, 4}) == Approx(normal(1, 2, 2) + normal(5, 1, 3) + normal(4, 5, 4)));
}

TEST_CASE("a Markov chain indexes by its own earlier elements") {
  const Lowered model(
      "P = [[0.9, 0.1], [0.2, 0.8]]\nz[1] ~ categorical([0.5, 0.5])\nfor t in 2..4 { z[t] ~ "
      "categorical(P[z[t-1]]) }");
  CHECK(model.log_density({1, 2, 2, 1}) == Approx(std::log(0.5 * 0.1 * 0.8 * 0.2)));
}

TEST_CASE("a factor counts once a pass, and an empty loop does nothing") {
  CHECK(Lowered("for i in 1..3, j in 1..i { factor 2 }\nfor i in 1..0 { factor missing }").log_density({}) ==
        12);
}

TEST_CASE("a sum from a fixed start is one running total") {
  const auto model = [](const std::string& n) {
    return "x[1.." + n + "] ~ normal(0, 1)\nreport s = [sum(x[2..t]) + mean(x[1..t]) for t in 1.." + n + "]";
  };
  CHECK(nodes_in(model("100")) == nodes_in(model("2000")));
  Numbers x;
  for (int t = 1; t <= 100; ++t) x.push_back(t);
  const Numbers found = Lowered(model("100")).last(x);
  for (const int t : {1, 2, 57, 100}) CHECK(found[t - 1] == Approx(t * (t + 1) / 2.0 - 1 + (t + 1) / 2.0));
}

TEST_CASE("so is a sum of a formula in such ranges") {
  const auto model = [](const std::string& n) {
    return "b ~ normal(0, 1)\ndata x = sin(1.." + n +
           ")\nreport s = [sum(b * x[2..t] + exp(b * x[1..t-1]) / (2..t)) for t in 1.." + n + "]";
  };
  CHECK(nodes_in(model("100")) == nodes_in(model("2000")));
  const Numbers found = Lowered(model("100")).last({0.7});
  double total = 0;
  for (int t = 1; t <= 100; ++t) {
    if (t > 1) total += 0.7 * std::sin(t) + std::exp(0.7 * std::sin(t - 1)) / t;
    CHECK(found[t - 1] == Approx(total));
  }
}

TEST_CASE("so is a product, a maximum or a minimum") {
  const auto model = [](const std::string& n) {
    return "b ~ normal(0, 1)\ndata x = sin(1.." + n + ") * (1.." + n +
           ") / 100\nreport s = [prod(1 + b * x[2..t]) + "
           "max(b * x[1..t]) + 3 * min(x[1..t]) for t in 1.." +
           n + "]";
  };
  CHECK(nodes_in(model("2000")) < 2 * nodes_in(model("100")));
  const Numbers found = Lowered(model("100")).last({0.7});
  double product = 1;
  double most = -1;
  double least = 1;
  for (int t = 1; t <= 100; ++t) {
    const double x = std::sin(t) * t / 100;
    if (t > 1) product *= 1 + 0.7 * x;
    most = std::max(most, 0.7 * x);
    least = std::min(least, x);
    CHECK(found[t - 1] == Approx(product + most + 3 * least));
  }
  CHECK(Lowered("h[1] = 1\nfor t in 2..100 {\n h[t] = 1 + max(h[1..t-1])\n}\nreport h").last()[99] == 100);
}

TEST_CASE("a sum whose terms change with the pass is no running total") {
  const Numbers found = Lowered("report s = [sum(t * (1..t)) for t in 1..100]").last();
  CHECK(found[99] == 100 * 5050);
}

TEST_CASE("a running total may be of what the loop itself gives") {
  const auto model = [](const std::string& n, const std::string& f) {
    return "b ~ normal(0, 1)\nh[1] = b\nfor t in 2.." + n + " {\n h[t] = sin(t) + b * " + f +
           "(mean(h[1..t-1]))\n}\nreport h";
  };
  for (const std::string f : {"", "tanh"}) {
    CHECK(nodes_in(model("100", f)) == nodes_in(model("2000", f)));
    const Numbers found = Lowered(model("100", f)).last({0.7});
    double total = 0.7;
    for (int t = 2; t <= 100; ++t) {
      const double mean = total / (t - 1);
      const double next = std::sin(t) + 0.7 * (f.empty() ? mean : std::tanh(mean));
      CHECK(found[t - 1] == Approx(next));
      total += next;
    }
  }
  CHECK(Lowered(model("2000", "")).model.variables.back().value->args[0]->op != bmi::graph::Op::scan);
  CHECK_THROWS_WITH(Lowered("h[1] = 1\nfor t in 2..100 {\n h[t] = sum(h[1..t])\n}"),
                    doctest::Contains("'h[2]' is used before it is given"));
}

TEST_CASE("the graph does not grow with the number of passes") {
  const auto model = [](const std::string& n) {
    return "a ~ normal(0, 1)\ndata y = sin(1.." + n + ")\ne[1] = 0\nfor t in 2.." + n +
           " {\n e[t] = y[t] - a * tanh(e[t-1])\n if y[t] > 0 { y[t] ~ normal(e[t-1], 1) }\n}";
  };
  CHECK(nodes_in(model("20")) == nodes_in(model("2000")));
}
