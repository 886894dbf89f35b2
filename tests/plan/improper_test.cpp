#include "base/format.hpp"
#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

void check_refused(const std::string& text, const char* words) {
  CAPTURE(text);
  CHECK_THROWS_WITH_AS(fit(text), doctest::Contains(words), Error);
}

void check_accepted(const std::string& text) {
  CAPTURE(text);
  CHECK_NOTHROW(fit(text, {.method = Method::nuts, .draws = 10, .warmup = 0}));
}

std::string regression(const std::string& x, const std::string& y, const std::string& likelihood) {
  return format("data x = {}\ndata y = {}\na ~ flat()\nb ~ flat()\nm = a + b * x\ny ~ {}", x, y, likelihood);
}

TEST_CASE("separation under flat priors is refused, whatever the link") {
  const std::string split = "[0, 0, 0, 1, 1, 1]";
  for (const char* likelihood :
       {"bernoulli(inv_logit(m))", "bernoulli(inv_probit(m))", "binomial(1, 1 - exp(-exp(m)))"}) {
    check_refused(regression("[1, 2, 3, 4, 5, 6]", split, likelihood), "a and b move off");
    check_refused(regression("[1, 2, 3, 3, 5, 6]", split, likelihood), "a and b move off");
    check_accepted(regression("[1, 2, 3.0001, 3, 5, 6]", split, likelihood));
  }
  check_refused(regression("1.7e9 + 3600 * [1, 2, 3, 4, 5, 6]", split, "bernoulli(inv_logit(m))"),
                "separate");
  check_refused(regression(split, "[0, 0, 0, 4, 2, 1]", "poisson(exp(m))"), "separate");
  check_accepted(regression(split, "[0, 1, 0, 4, 2, 1]", "poisson(exp(m))"));
}

TEST_CASE("separation is found among many coefficients, and names those that take part") {
  const std::string design =
      "X = [sin(i * j + j * j) for i in 1..300, j in 1..12]\nb[1..12] ~ flat()\nc ~ flat()\n"
      "data z = cos(1..300)\nw = [1, -2, 3, 1, 1, -1, 2, 1, 1, -3, 1, 2]\n";
  const std::string likelihood = "\ny ~ bernoulli(inv_logit(c + X @ b))";
  check_refused(design + "data y = X @ w > 0.5" + likelihood, "b and c move off");
  check_accepted(design + "data y = X @ w + 9 * sin((1..300)^2) > 0.5" + likelihood);
}

TEST_CASE("an exact fit is refused if the prior lets its scale vanish") {
  const std::string line = "data x = [1, 2, 3, 4]\na ~ normal(0, 10)\nb ~ normal(0, 10)\n";
  const std::string likelihood = "\ny ~ normal(a + b * x, s)";
  check_refused(line + "data y = [0.3, 0.5, 0.7, 0.9]\ns ~ log_flat()" + likelihood, "values of s");
  check_refused(line + "data y = [3, 5, 7, 9]\ns ~ half_cauchy(1)" + likelihood, "fitted exactly");
  check_accepted(line + "data y = [3, 5, 7, 9]\ns ~ lognormal(0, 1)" + likelihood);
  check_accepted(line + "data y = 1e-15 * [3, 5, 7, 9.001]\ns ~ log_flat()" + likelihood);
  check_refused(
      "data y = [1, 2, 4, 7]\ndata g = [1, 1, 1, 2]\nm[g] ~ normal(0, 9)\ns[g] ~ log_flat()\n"
      "y ~ laplace(m[g], s[g])",
      "1 value of y");
}

TEST_CASE("parameters that can run off together are refused") {
  const std::string ignorant = "\nm ~ flat()\ns ~ flat(lower = 0)\ny ~ logistic(m, s)";
  check_refused("data y = [3, 4]" + ignorant, "m and s together");
  check_accepted("data y = [3, 4, 6]" + ignorant);
  check_refused("data y = [3, 4]\na ~ log_flat()\nb ~ log_flat()\ny ~ poisson(a * b)", "a and b together");

  // Gelman et al., Bayesian Data Analysis, section 5.3.
  const std::string tumours =
      "data y = [0, 1, 14, 2, 9]\na ~ flat(lower = 0)\nb ~ flat(lower = 0)\np[1..5] ~ beta(a, b)\n"
      "y ~ binomial(20, p)\n";
  check_refused(tumours, "a and b together");
  check_accepted(tumours + "factor -2.5 * log(a + b)");
}

TEST_CASE("a layer that can shrink to a point needs a prior that is integrable there") {
  const auto frailty = [](const std::string& prior) {
    return "data y = [0.1, 14, 8, 490, 1]\nk ~ " + prior + "\nu[1..5] ~ gamma(k, k / 10)\ny ~ weibull(2, u)";
  };
  check_refused(frailty("log_flat()"), "extreme values of k");
  check_accepted(frailty("log_flat()") + "\nfactor -log1p(k)");
}

TEST_CASE("a sampled mean or sd is given only if it exists") {
  // With n outcomes, both parameters have moments of orders below n - 1.
  const auto scale_after = [](const std::string& outcomes) {
    return fit("data y = " + outcomes + "\nm ~ flat()\ns ~ log_flat()\ny ~ logistic(m, s)",
               {.method = Method::nuts})
        .quantity("s");
  };
  CHECK(std::isnan(scale_after("[3, 4]").mean));
  CHECK(std::isfinite(scale_after("[3, 4, 6]").mean));
  CHECK(std::isnan(scale_after("[3, 4, 6]").sd));
  CHECK(std::isfinite(scale_after("[3, 4, 6, 5]").sd));
}

TEST_CASE("an exact fit is accepted if the priors keep it out of reach") {
  const std::string tied = "data y = [3, 3, 3, 3]\nm ~ flat()\n";
  check_accepted(tied + "s ~ uniform(0.1, 10)\ny ~ student_t(4, m, s)");
  check_accepted(tied + "s ~ truncated(half_cauchy(1), lower = 0.1)\ny ~ normal(m, s)");
  check_accepted(tied + "t ~ uniform(0, 100)\ny ~ laplace(m, 1 / t)");
  const std::string line = "data x = [0, 1, 2, 3]\ns ~ log_flat()\n";
  const std::string likelihood = "\ny ~ normal(m + b * x, s)";
  check_accepted(tied + line + "b ~ uniform(1, 2)" + likelihood);
  check_accepted(tied + line + "b ~ gamma(5, 1)" + likelihood);
  check_refused(tied + line + "b ~ uniform(-1, 2)" + likelihood, "fitted exactly");
  check_accepted("data y = [3, 2, 1, 0]\nm ~ flat()\n" + line + "b ~ half_normal(1)" + likelihood);

  // The log of s is normal, with mean -99 and sd 1.
  check_mean(
      fit("data y = 3 * ones(100)\nm ~ flat()\ns ~ lognormal(0, 1)\ny ~ normal(m, s)\nreport l = log(s)"),
      "l", -99);
}

TEST_CASE("a slow tail takes no moments from what does not grow along it") {
  // The likelihood is all but constant. The mean of log(w) is digamma(0.03).
  const Fit result = fit_by_chains(
      "data y = 0.3\nw ~ gamma(0.03, 1)\nu ~ lognormal(0, 1)\ny ~ logistic(1e-6 * (u + w), 1)\n"
      "report l = log(w)");
  check_mean(result, "u", std::exp(0.5));
  check_mean(result, "l", -33.8623);
}

TEST_CASE("a curved ridge is refused") {
  const auto with = [](const std::string& priors, const std::string& location) {
    return "data y = [1, 2, 3, 2.5]\n" + priors + "\ny ~ logistic(" + location + ", 1)";
  };
  for (const char* location : {"a * b", "a / b", "a * b^2", "a * exp(b)", "a + b^3", "a + b * sin(b)"})
    check_refused(with("a ~ flat()\nb ~ flat()", location), "the posterior is improper");
  check_refused(with("a ~ flat()\nb ~ log_flat()", "a * b"), "the posterior is improper");
  // The mass at each b is its prior's over |b|.
  check_refused(with("a ~ flat()\nb ~ logistic(0, 1)", "a * b"), "a and b together");
  check_accepted(with("a ~ flat()\nb ~ flat()", "a + b^3 * [1, 2, 3, 4]"));
  check_accepted(with("a ~ flat()\nb ~ flat()\nfactor -b^2", "a + b^3"));
  check_accepted(with("a ~ flat()\nb ~ gamma(2, 1)", "a * b"));
  check_accepted(with("a ~ flat()\nb ~ logistic(0, 1)", "a * exp(b / 2)"));
}

TEST_CASE("a shift that takes layers along, or leaves a bound, is refused") {
  const std::string counts = "data k = [3, 0, 5, 2, 4, 1], g = [1, 1, 2, 2, 3, 3]\ns ~ half_normal(1)\n";
  const std::string layer = "m ~ flat()\nu[g] ~ student_t(4, m, s)\nk ~ poisson(exp(a + u[g]))";
  check_refused(counts + "a ~ flat()\n" + layer, "a, m and u can shift together");
  check_accepted(counts + "a ~ normal(0, 1e12)\n" + layer);
  check_accepted(counts + "a ~ flat()\nu[g] ~ normal(0, 1e12 * s)\nk ~ poisson(exp(a + u[g]))");
  check_refused(counts + "m ~ flat()\nu[g] ~ normal(m, s)\nk ~ binomial(6, inv_logit(u[g] - u[1]))",
                "m and u");
  check_refused(counts +
                    "a ~ flat()\nl[1] ~ flat()\nfor t in 2..6 { l[t] ~ normal(l[t-1], s) }\n"
                    "k ~ poisson(exp(a + l))",
                "a and l can shift");
  check_refused(
      "data k = floor(2 + sin(1..600))\na ~ flat()\nm ~ flat()\nu[1..600] ~ normal(m, 1)\n"
      "k ~ poisson(exp(a + u))",
      "a, m and u");

  const std::string positive = "data y = [1, 2]\na ~ flat(lower = 0)\nb ~ flat(lower = 0)\n";
  check_refused(positive + "y ~ logistic(a - b, 1)", "a and b can shift");
  check_accepted(positive + "y ~ logistic(a + b, 1)");
  check_refused("data y = [3, 4]\na ~ flat()\nb ~ log_flat()\ny ~ poisson(exp(a) * b^2)", "together");
}

TEST_CASE("flat cutpoints leave no room for a flat intercept") {
  const std::string answers = "data y = [1, 2, 3, 1, 3, 2], x = [1, 2, 3, 4, 5, 6]\nb ~ flat()\n";
  for (const std::string cuts : {"c[1..2] ~ flat()\n", "c[1..2] ~ ordered(flat())\n"}) {
    check_refused(answers + cuts + "a ~ flat()\ny ~ ordered_logistic(a + b * x, c)", "c and a");
    check_accepted(answers + cuts + "y ~ ordered_logistic(b * x, c)");
  }
}

TEST_CASE("a ridge that no test can prove endless is given up on at once") {
  const Fit result =
      fit("data y = [1.2, 2.9, 2.2]\na ~ flat(lower = 0)\nb ~ flat()\ny ~ normal(a - b^2, 0.3)");
  CHECK(!result.trusted);
  CHECK(mentions(result.warnings, "may be improper"));
  CHECK(result.draws.per_chain <= 1000);
}

TEST_CASE("a funnel is no such ridge, though its crest rises without end") {
  for (const char* rest :
       {"z[1..8] ~ normal(0, 1)\ny ~ logistic(s * z, 10)", "u[1..8] ~ normal(10, 10)\ny ~ logistic(u, s)"}) {
    const Fit result = fit(format("data y = [28, 8, 3, 7, 1, 1, 18, 12]\ns ~ flat(lower = 0)\n{}", rest),
                           {.method = Method::nuts, .draws = 10, .warmup = 30});
    CHECK(mentions(result.warnings, "The chains disagree"));
    CHECK(!mentions(result.warnings, "may be improper"));
  }
}

TEST_CASE("a hierarchy with flat priors is proper wherever its outcomes lie") {
  for (const double offset : {320.0, -500.0, 1000.0, 1e5}) {
    check_accepted(
        format("data y = {} + [28, 8, -3, 7, -1, 1, 18, 12]\nmu ~ flat()\ntau ~ flat(lower = 0)\n"
               "theta[1..8] ~ normal(mu, tau)\ny ~ normal(theta, 12)",
               offset));
  }
  check_accepted(
      "data y = [1, 2], w = -500\na ~ flat()\nb ~ flat()\nw ~ normal(b, 1)\ny ~ logistic(a * exp(b - w), 1)");
}

TEST_CASE("a start at or near 0 changes no verdict") {
  const std::string data = "data x = [1, 2, 3, 4], y = [1.2, 2.1, 2.7, 4.4]\na ~ flat()\nb ~ flat()\n";
  for (const double start : {0.0, 1e-70, -1e-12}) {
    CAPTURE(start);
    const Options options{
        .method = Method::nuts, .draws = 10, .warmup = 0, .init = Data().set("a", start).set("b", start)};
    CHECK_NOTHROW(fit(data + "y ~ logistic(a + b * x, 1)", options));
    CHECK_NOTHROW(fit(data + "data w = 0\nw ~ logistic(b, 1)\ny ~ logistic(a + exp(b), 1)", options));
    CHECK_THROWS_WITH_AS(fit(data + "y ~ logistic(a * b * x, 1)", options), doctest::Contains("improper"),
                         Error);
  }
}

TEST_CASE("bounds that move hold a flat parameter in") {
  check_accepted(
      "data y = [1, 2]\na ~ normal(0, 1)\nb ~ flat(lower = a, upper = a + 1)\nc ~ flat()\ny ~ logistic(b - "
      "c, 1)");
}

TEST_CASE("a likelihood that is truncated at both ends does not pin its scale") {
  check_refused("data y = [1.2, 1.9, 2.4]\ns ~ log_flat()\ny ~ truncated(normal(2, s), lower = 1, upper = 3)",
                "extreme values of s");
}

TEST_CASE("a softmax is refused if one category is separated, though the others overlap") {
  const auto choice = [](const std::string& outcomes, const std::string& first) {
    return "data y = " + outcomes + "\na[1..3] ~ flat()\nb[2] = 0\nb[1] ~ flat()\nb[3] ~ flat()\n" + first +
           "\nfor i in 1..9 { y[i] ~ categorical(softmax(a + b * i)) }";
  };
  const std::string pinned = "factor -a[1]^2";
  check_refused(choice("[1, 2, 3, 1, 2, 3, 3, 2, 1]", ""), "offset one another");
  check_accepted(choice("[1, 2, 3, 1, 2, 3, 3, 2, 1]", pinned));
  check_refused(choice("[1, 2, 1, 2, 1, 2, 3, 3, 3]", pinned), "separate");
  check_refused(choice("[3, 2, 3, 2, 3, 2, 1, 1, 1]", pinned), "separate");
  check_refused(choice("[3, 1, 3, 1, 3, 1, 2, 2, 2]", pinned), "separate");
}

TEST_CASE("a heavy-tailed likelihood is refused if it collapses on its ties") {
  // With k ties and one other outcome, the mass near s = 0 is as s^(df + 1 - k) times the prior.
  const std::string robust = "\nm ~ flat()\ns ~ log_flat()\ny ~ student_t(3, m, s)";
  check_refused("data y = [1, 1, 2.5, 1, 1]" + robust, "4 values of y");
  check_accepted("data y = [1, 1, 2.5, 1]" + robust);
  check_refused(
      "data y = [1, 1, 1, 1, 2, 5, 5, 5, 5, 3]\ndata g = (1..10) > 5\nm[g] ~ normal(0, 9)\ns ~ "
      "half_normal(1)\n"
      "y ~ cauchy(m[g], s)",
      "8 values of y");
}

}  // namespace
}  // namespace bmi::test
