#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

using namespace bmi::test;
using doctest::Approx;

TEST_CASE("a missing outcome is integrated out, and its row's predictors are not needed") {
  const std::string table = "x,w,y\n1,0,2\nNA,1,NA\n3,1,NA\n2,1,5\n";
  for (const std::string likelihood : {"y ~ normal(b * x, 1)", "y ~ normal(X @ [b, 0], 1)",
                                       "for i in 1..4 { y[i] ~ normal(b * x[i], 1) }"}) {
    const Lowered model("data x, y\ndata X = columns(\"x\", \"w\")\nb ~ flat()\n" + likelihood, {table});
    CHECK(model.names() == Names{"b"});
    CHECK(model.log_density({1.5}) == Approx(normal(2, 1.5, 1) + normal(5, 3, 1)));
    CHECK(model.gradient({1.5})[0] == Approx(0.5 + 4));
    CHECK(model.model.notes ==
          Names{"2 of the 4 outcomes of " + std::string(likelihood[0] == 'f' ? "y[i]" : "y") +
                " are missing, and integrated out."});
  }
}

TEST_CASE("an outcome that is computed from a missing cell is missing") {
  const std::string table = "y,sex\n2,F\nNA,NA\n1,M\n";
  CHECK(Lowered("data y\nlog(y) ~ normal(0, 1)", {table}).log_density({}) ==
        Approx(normal(std::log(2), 0, 1) + normal(0, 0, 1)));
  CHECK(Lowered("data y\ny > 1 ~ bernoulli(0.2)", {table}).log_density({}) == Approx(std::log(0.2 * 0.8)));
  CHECK(Lowered("data sex\nsex == \"F\" ~ bernoulli(0.2)", {table}).log_density({}) ==
        Approx(std::log(0.2 * 0.8)));
  CHECK(Lowered("data sex\np ~ dirichlet(ones(levels(sex)))\nsex ~ categorical(p)", {table})
            .log_density({0.2, 0.8}) == Approx(std::log(0.2 * 0.8)));
}

TEST_CASE("the cells that are there say nothing of those that are missing") {
  const std::string table = "x,y\n2,1\nNA,5\n";
  CHECK(Lowered("data x\nx > 0 ~ bernoulli(0.2)", {table}).log_density({}) == Approx(std::log(0.2)));
  const Lowered model("data x, y\nx ~ normal(0, 1)\ny ~ normal(abs(x), 1)", {table});
  CHECK(model.log_density({-3}) ==
        Approx(normal(2, 0, 1) + normal(-3, 0, 1) + normal(1, 2, 1) + normal(5, 3, 1)));
}

TEST_CASE("summaries skip missing cells") {
  const Lowered model("data y\nreport r = [sum(y), mean(y), sd(y), min(y), max(y), prod(y), length(y)]",
                      {"y\n1\nNA\n3\n5\n"});
  CHECK(model.last() == Numbers{9, 3, 2, 1, 5, 15, 4});
}

TEST_CASE("a predictor with a distribution is inferred where it is missing") {
  const Lowered model("data x, y\nx ~ normal(0, 2)\ny ~ normal(center(x), 1)", {"x,y\n1,2\nNA,4\n3,NA\n"});
  CHECK(model.names() == Names{"x[2]"});
  CHECK(model.log_density({7}) ==
        Approx(normal(1, 0, 2) + normal(7, 0, 2) + normal(3, 0, 2) + normal(2, -1, 1) + normal(4, 5, 1)));
}

TEST_CASE("a window on a series uses the values that are inferred") {
  const std::string series = "y\n1\n2\nNA\n4\n";
  const Lowered model(
      "data y\nfor t in 3..4 { y[t] ~ normal(sum(y[t-2..t-1]), 1) }\nreport r = [sum(y[3..4]), sum(y)]",
      {series});
  CHECK(model.log_density({5}) == Approx(normal(5, 3, 1) + normal(4, 7, 1)));
  CHECK(model.last({5}) == Numbers{9, 7});
}

TEST_CASE("a gap in a series is inferred") {
  const Lowered model("data y\nfor t in 2..5 { y[t] ~ normal(y[t-1], 1) }", {"y\n1\nNA\nNA\n2\n4\n"});
  CHECK(model.names() == Names{"y[2]", "y[3]"});
  CHECK(model.log_density({0, 5}) ==
        Approx(normal(0, 1, 1) + normal(5, 0, 1) + normal(2, 5, 1) + normal(4, 2, 1)));
}

TEST_CASE("the missing part of a multivariate outcome is inferred") {
  const Lowered model("data Y = columns(\"u\", \"v\")\nY ~ mv_normal([0, 1], diag([1, 4]))",
                      {"u,v\n1,2\n3,NA\n"});
  CHECK(model.names() == Names{"Y[2,v]"});
  CHECK(model.log_density({5}) ==
        Approx(normal(1, 0, 1) + normal(2, 1, 2) + normal(3, 0, 1) + normal(5, 1, 2)));
}

TEST_CASE("a missing cell in a branch that is not taken is not needed") {
  const Lowered model("data x, has, y\nb ~ flat()\ny ~ normal(if(has, b * x, 0), 1)",
                      {"x,has,y\n2,1,3\nNA,0,1\n"});
  CHECK(model.log_density({1}) == Approx(normal(3, 2, 1) + normal(1, 0, 1)));
  CHECK(model.gradient({1})[0] == Approx(2));
}

TEST_CASE("a function of a predictor is inferred where it has a distribution") {
  const Lowered logged("data x, y\nlog(x) ~ normal(0, 2)\ny ~ normal(3 * log(x), 1)", {"x,y\n1,2\nNA,4\n"});
  CHECK(logged.names() == Names{"log(x)[2]"});
  CHECK(logged.log_density({-1}) ==
        Approx(normal(0, 0, 2) + normal(-1, 0, 2) + normal(2, 0, 1) + normal(4, -3, 1)));

  const Lowered coded("data sex, y\nmale = sex == \"M\"\nmale ~ bernoulli(0.2)\ny ~ normal(3 * male, 1)",
                      {"sex,y\nM,2\nNA,4\nF,1\n"});
  CHECK(coded.names() == Names{"male[2]"});
  CHECK(coded.log_density({1}) ==
        Approx(std::log(0.2 * 0.2 * 0.8) + normal(2, 3, 1) + normal(4, 3, 1) + normal(1, 0, 1)));
}

TEST_CASE("a column with missing labels makes an axis") {
  const Lowered model(
      "data g, u, y\nb[g] ~ normal(u, 1)\ng ~ categorical(ones(levels(g)) / 2)\ny ~ normal(b[g], 1)",
      {"g,u,y\nA,1,2\nNA,9,4\nB,2,3\n"});
  CHECK(model.model.notes == Names{"1 value of g is missing, and inferred: 1 is A, 2 is B."});
  CHECK(model.log_density({0, 5, 2}) == Approx(normal(0, 1, 1) + normal(5, 2, 1) + 3 * std::log(0.5) +
                                               normal(2, 0, 1) + normal(4, 5, 1) + normal(3, 5, 1)));
}

TEST_CASE("is_missing lets a model choose what a gap means") {
  const std::string table = "x,g\n1,NA\nNA,A\n";
  CHECK(Lowered("data x\nreport r = if(is_missing(x), 7, x)", {table}).last() == Numbers{1, 7});
  CHECK(Lowered("data x, g\nreport r = x[is_missing(g)]", {table}).last() == Numbers{1});
}

TEST_CASE("an outcome that is its own bound gets a note") {
  const auto notes = [](const std::string& bound) {
    return Lowered("data t, event\nt ~ censored(exponential(1), upper = " + bound + ")",
                   {"t,event\n1,0\n2,1\n"})
        .model.notes.size();
  };
  CHECK(notes("t") == 1);
  CHECK(notes("if(event, inf, t)") == 0);
}
