#include "gaussian/collapse.hpp"

#include "exec/rotator.hpp"
#include "gaussian/compress.hpp"
#include "tests/gaussian/points.hpp"

namespace bmi::test {
namespace {

const std::string scales = "data g, h, x, d, w, y\ns ~ exponential(1)\nt ~ exponential(1)\n";

/// Draws the block into `point`, and gives the log density of that draw.
double redraw(const gaussian::Collapse& collapse, Point& point, Rng& rng) {
  const graph::Rotations& plan = *collapse.conditional.rotated->rotations;
  const Numbers slots = value_at(collapse.conditional.rotated, collapse.model, point);
  Numbers z(plan.unknowns());
  double log_density = 0;
  for (std::size_t i = 0; i < z.size(); ++i) {
    z[i] = rng.normal();
    log_density += normal(z[i], 0, 1) + std::log(std::abs(slots[plan.places[plan.starts[i]]]));
  }
  Numbers u(z.size());
  exec::draw_gaussian(plan, slots.data(), z, u);
  auto next = u.begin();
  for (const Expr input : collapse.conditional.inputs) {
    for (double& element : point[input]) element = *next++;
  }
  return log_density;
}

/// The model as it is sampled.
struct Reduced {
  Lowered stated;
  std::optional<model::Shortened> compressed;
  std::optional<gaussian::Collapse> collapse;

  explicit Reduced(const std::string& text, const std::vector<std::string>& files = {})
      : stated(text, files),
        compressed(gaussian::compress(stated.model)),
        collapse(gaussian::collapse(compressed ? compressed->model : stated.model)) {}

  void ignore_costs() {
    constexpr std::size_t plenty = 1'000'000;
    const model::Model& model = compressed ? compressed->model : stated.model;
    collapse = gaussian::integrate(model, gaussian::find_blocks(model, plenty).at(0), plenty);
  }
};

TEST_CASE("the joint density is the marginal times the conditional") {
  const std::pair<std::string, Names> cases[] = {
      {"a ~ flat()\nb ~ normal(1, 3)\ny ~ normal(a + b * x, s * w)", {"a", "b"}},
      {"m ~ flat()\nu[g] ~ normal(m, t)\ny ~ lognormal(u[g], s)", {"m", "u"}},
      {"u[g] ~ normal(0, t)\nv[h] ~ normal(0, precision = t)\ny ~ normal(u[g] + v[h] * x, var = s)",
       {"u", "v"}},
      {"m ~ normal(0, 1)\nz[g] ~ normal(0, 1)\ny ~ normal(m + t * z[g], s)", {"m", "z"}},
      {"m ~ cauchy(0, 1)\nu[g] ~ normal(m, t)\ny ~ normal(u[g] + sin(m * x), s)", {"u"}},
      {"m[1..2] ~ normal(0, 2)\nr ~ uniform(-1, 1)\nu[g] ~ mv_normal(m, [[t^2, r * t], [r * t, 1]])\n"
       "y ~ normal(u[g, 1] + u[g, 2] * x, s)",
       {"m", "u"}},
      {"u[g] ~ mv_normal([1, 2], precision = [[1 + t, 0.5], [0.5, 1]])\ny ~ normal(u[g, 1] + u[g, 2] * d, s)",
       {"u"}},
      {"a ~ normal(0, 5)\nb ~ normal(0, 5)\ntrue_x[rows(x)] ~ normal(0, t)\nx ~ normal(true_x, w)\n"
       "y ~ normal(a + b * true_x, s)",
       {"a", "true_x"}},
      {"r ~ uniform(0, 1)\nlevel[1] ~ normal(0, 2)\n"
       "for i in 2..length(y) { level[i] ~ normal(r * level[i - 1], t) }\ny ~ normal(level, s)",
       {"level"}},
      {"a ~ normal(0, 1)\nb ~ normal(0, 1)\ny ~ normal(a, exp(b * x))", {"a"}},
  };
  Rng rng(1);
  for (const auto& each : cases) {
    INFO(each.first);
    for (const std::size_t rows : {12, 60}) {
      Reduced reduced(scales + each.first, {random_table(rng, rows)});
      reduced.ignore_costs();
      REQUIRE(reduced.collapse);
      CHECK(reduced.collapse->names == each.second);
      for (int i = 0; i < 3; ++i) {
        Point point = random_point(reduced.stated.model, rng);
        const double conditional = redraw(*reduced.collapse, point, rng);
        CHECK(density_at(reduced.collapse->model, point) + conditional ==
              about(density_at(reduced.stated.model, point)));
      }
      check_gradient(reduced.collapse->model, random_point(reduced.stated.model, rng));
    }
  }
}

TEST_CASE("a long chain is eliminated in stretches, side by side, to the same density") {
  constexpr std::size_t steps = 400;
  Rng rng(2);
  for (const std::string mean : {"level[i - 1]", "0.5 * level[i - 1] + 0.3 * level[i - 2]"}) {
    INFO(mean);
    Reduced reduced(scales + "level[1] ~ normal(0, 2)\nlevel[2] ~ normal(0, 2)\n" +
                        "for i in 3..length(y) { level[i] ~ normal(" + mean + ", t) }\ny ~ normal(level, s)",
                    {random_table(rng, steps)});
    reduced.ignore_costs();
    REQUIRE(reduced.collapse);
    CHECK(reduced.collapse->conditional.rotated->rotations->runs.size() < 3 * steps / 2);
    Point point = random_point(reduced.stated.model, rng);
    const double conditional = redraw(*reduced.collapse, point, rng);
    CHECK(density_at(reduced.collapse->model, point) + conditional ==
          about(density_at(reduced.stated.model, point)));
    check_gradient(reduced.collapse->model, random_point(reduced.stated.model, rng));
  }
}

TEST_CASE("a parameter stays if anything uses it other than in the mean of a normal") {
  Rng rng(2);
  for (const char* text :
       {"a ~ normal(0, t)\nd ~ bernoulli(inv_logit(a))", "a ~ normal(0, t)\ny ~ normal(a^2, s)",
        "a ~ normal(0, t)\ny ~ normal(a, s)\nfactor log(a > 0)",
        "a ~ normal(0, t)\nb ~ flat(lower = a)\ny ~ normal(a + b, s)",
        "a ~ flat(lower = 0)\ny ~ normal(a, s)", "a ~ flat()\ny ~ normal(a * t * x, s)",
        "m ~ normal(0, 1)\nu[g] ~ normal(m, t)\ny ~ student_t(3, u[g], s)"}) {
    INFO(std::string(text));
    CHECK(gaussian::find_blocks(Lowered(scales + text, {random_table(rng, 12)}).model, 1000).empty());
  }
}

TEST_CASE("of two crossed factors that would fill the triangle, only the larger goes") {
  Rng rng(3);
  std::string table = "g,h,y\n";
  for (int i = 0; i < 1200; ++i) table += format("g{},h{},{}\n", i % 300, rng() % 150, std::sin(i));
  const Reduced reduced(
      "data g, h, y\ns ~ exponential(1)\nu[g] ~ normal(0, s)\nv[h] ~ normal(0, s)\n"
      "y ~ normal(u[g] + v[h], 1)",
      {table});
  REQUIRE(reduced.collapse);
  CHECK(reduced.collapse->names == Names{"u"});
}

TEST_CASE("the marginal and its gradient keep their digits as a scale goes to 0") {
  const Reduced reduced(
      "data y = [28, 8, -3]\ntau ~ flat(lower = 0)\nmu ~ flat()\ntheta[1..3] ~ normal(mu, tau)\n"
      "y ~ normal(theta, 10)");
  const model::Model& model = reduced.collapse.value().model;
  for (const double tau : {1e-100, 1e-12, 1e-6, 3.0, 1e9, 1e100}) {
    const double variance = 100 + tau * tau;
    const double squares = 17 * 17 + 3 * 3 + 14 * 14;
    const Point point{{model.unknowns()[0], {tau}}};
    CHECK(density_at(model, point) ==
          about(-0.5 * squares / variance - std::log(2 * std::numbers::pi * variance) - 0.5 * std::log(3)));
    CHECK(tau * gradient_at(model, point)[0] == about(tau * tau / variance * (squares / variance - 2)));
  }
}

TEST_CASE("under flat priors, moving a predictor far from 0 changes nothing") {
  const auto marginal = [](int shift, int rows) {
    std::string table = "g,x,y\n";
    for (int i = 0; i < rows; ++i) table += format("g{},{},{}\n", i % 4, shift + i % 7, i % 7 + i * i % 5);
    const Reduced reduced(
        "data g, x, y\ns ~ exponential(1)\nt ~ exponential(1)\na ~ flat()\nb ~ flat()\nu[g] ~ normal(a, t)\n"
        "y ~ normal(u[g] + b * x, s)",
        {table});
    const model::Model& model = reduced.collapse.value().model;
    const Point point{{model.unknowns()[0], {1.3}}, {model.unknowns()[1], {0.4}}};
    Numbers figures = gradient_at(model, point);
    figures.push_back(density_at(model, point));
    return figures;
  };
  for (const int rows : {12, 300}) {
    const Numbers near = marginal(0, rows);
    const Numbers far = marginal(1'000'000'000, rows);
    for (std::size_t i = 0; i < near.size(); ++i) CHECK(far[i] == about(near[i], 1e-5));
  }
}

TEST_CASE("a predictor in tiny units still pins down a flat parameter") {
  Rng rng(5);
  CHECK_NOTHROW(Reduced(scales + "m ~ flat()\nu[g] ~ normal(m, t)\ny ~ normal(1e-20 * u[g], s)",
                        {random_table(rng, 40)}));
}

TEST_CASE("flat parameters that can offset one another are refused by name") {
  Rng rng(4);
  for (const std::size_t rows : {8, 5000}) {
    for (const char* text : {"b[1..2] ~ flat()\ny ~ normal(b[1] * x + b[2] * (2.54 * x), s)",
                             "b[1..3] ~ flat()\ny ~ normal(b[1] + b[2] * d + b[3] * (1 - d), s)",
                             "b[1..2] ~ flat()\nu[g] ~ normal(b[1], t)\ny ~ normal(b[2] + u[g], s)"}) {
      INFO(std::string(text));
      CHECK_THROWS_WITH(Reduced(scales + text, {random_table(rng, rows)}),
                        doctest::Contains("the data do not pin b down"));
    }
  }
}

}  // namespace
}  // namespace bmi::test
