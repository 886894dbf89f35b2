#include <cmath>

#include "exact/laws/families.hpp"
#include "tests/exact/solved.hpp"

using namespace bmi;
using namespace bmi::exact;
using namespace bmi::test;

namespace {

constexpr double infinity = math::infinity;

std::vector<LawPointer> smooth_laws() {
  return {normal_law(1, 2),
          student_t_law(30, -1, 0.5),
          beta_law(5, 7),
          gamma_law(6, 2, 1),
          gamma_law(25, 2, -1),
          gamma_law(14, 3, -2),
          gamma_law(4, 3, 2),
          law_of({.lower = 2, .log = -30}),
          law_of({.lower = 0, .upper = 3, .log = 4}),
          law_of({.lower = 1, .upper = 3, .log = -2}),
          truncated(beta_law(2, 11), {0.1, 0.5}),
          truncated(gamma_law(4, 3, -2), {0.5, 2}),
          truncated(normal_law(0, 1), {50, infinity}),
          truncated(gamma_law(3, 1, 1), {2, 2.01}),
          mixture_law({0, 1}, {beta_law(19, 5), beta_law(9, 13)})};
}

/// The integral of f times the density, by Simpson's rule.
template <typename F>
double integral(const Law& law, Interval over, F f) {
  constexpr int steps = 4000;
  const double step = (over.upper - over.lower) / steps;
  double total = 0;
  for (int i = 0; i <= steps; ++i) {
    const double x = over.lower + step * i;
    total += (i == 0 || i == steps ? 1 : i % 2 == 1 ? 4 : 2) * f(x) * std::exp(law.log_density(x));
  }
  return total * step / 3;
}

}  // namespace

TEST_CASE("each law's figures are those of its density") {
  for (const LawPointer& law : smooth_laws()) {
    CAPTURE(law->name());
    const auto one = [](double) { return 1.0; };
    const Interval all{law->quantile(1e-13), law->upper_quantile(1e-13)};
    CHECK(integral(*law, all, one) == near(1, 1e-7));
    CHECK(integral(*law, all, [](double x) { return x; }) == near(law->mean(), 1e-7));
    CHECK(integral(*law, all, [&](double x) { return std::pow(x - law->mean(), 2); }) ==
          near(law->sd() * law->sd(), 1e-7));
    CHECK(integral(*law, {all.lower, law->quantile(0.3)}, one) == near(0.3, 1e-7));
    CHECK(std::exp(law->log_mass(law->equal_tails(0.9))) == near(0.9, 1e-9));

    const Interval shortest = law->shortest_interval(0.8);
    CHECK(std::exp(law->log_mass(shortest)) == near(0.8, 1e-9));
    for (int i = 1; i < 40; ++i) {
      const double below = 0.2 * i / 40;
      CHECK(shortest.upper - shortest.lower <= law->quantile(below + 0.8) - law->quantile(below) + 1e-12);
      CHECK(law->log_density(law->mode()) >= law->log_density(law->quantile(i / 40.0)) - 1e-12);
    }
  }
}

TEST_CASE("each law's draws fall evenly between its quantiles") {
  Rng rng(1);
  constexpr int count = 2000;
  for (const LawPointer& law : smooth_laws()) {
    CAPTURE(law->name());
    const double level = law->quantile(0.3);
    double below = 0;
    for (int i = 0; i < count; ++i) below += law->draw(rng) < level;
    CHECK(std::abs(below / count - 0.3) < 4 * std::sqrt(0.3 * 0.7 / count));
  }
}

TEST_CASE("a moment that does not exist is undefined") {
  CHECK(std::isnan(student_t_law(1, 0, 1)->mean()));
  CHECK(std::isnan(gamma_law(2, 1, -1)->sd()));
  CHECK(std::isnan(truncated(gamma_law(1.5, 1, -1), {1, infinity})->sd()));
  CHECK(std::isfinite(truncated(gamma_law(1.5, 1, -1), {1, infinity})->mean()));
  CHECK(std::isfinite(truncated(gamma_law(0.5, 1, -1), {0, 10})->sd()));
}
