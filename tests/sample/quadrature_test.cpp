#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "base/rng.hpp"
#include "sample/quadrature/integrate.hpp"

namespace bmi::sample::quadrature {
namespace {

using Formula = std::function<double(double x, double y)>;
using std::numbers::pi;
constexpr double nothing = -std::numeric_limits<double>::infinity();

class Given final : public math::LogDensity {
 public:
  Given(std::size_t dimension, Formula formula) : dimension_(dimension), formula_(std::move(formula)) {}

  std::size_t dimension() const override { return dimension_; }
  double value(std::span<const double> x) override { return formula_(x.front(), x.back()); }
  double value_and_gradient(std::span<const double>, std::span<double>) override {
    throw std::logic_error("unused");
  }
  double cost() const override { return 1; }
  std::unique_ptr<LogDensity> clone() const override { return std::make_unique<Given>(*this); }

 private:
  std::size_t dimension_;
  Formula formula_;
};

double normal(double x, double mean, double sd) {
  return -0.5 * std::pow((x - mean) / sd, 2) - std::log(sd * std::sqrt(2 * pi));
}

double cauchy(double x) { return -std::log(pi * (1 + x * x)); }
double blend(double share, double a, double b) {
  const double top = std::max(a, b);
  return top + std::log(share * std::exp(a - top) + (1 - share) * std::exp(b - top));
}

/// Starts and scatters within a few units of the origin.
std::variant<Integral, Doubt> attempt(std::size_t dimension, Formula formula, std::size_t draws = 5000) {
  Given density(dimension, std::move(formula));
  Rng rng(1);
  const double second = dimension == 2 ? 1 : 0;
  const auto scatter = [&](const Place&, std::size_t count) {
    std::vector<Place> places(count);
    for (Place& place : places) place = {3 * rng.normal(), 3 * second * rng.normal()};
    return places;
  };
  return integrate(density, {.start = {0.3, 0.4 * second},
                             .scatter = scatter,
                             .draws = draws,
                             .allowance = 24 * static_cast<double>(draws)});
}

/// The density has a mass of 1, of which `share` is where `holds`.
void check(std::size_t dimension, Formula formula, const std::function<bool(double, double)>& holds,
           double share, std::size_t draws = 5000) {
  const auto outcome = attempt(dimension, std::move(formula), draws);
  if (const auto* doubt = std::get_if<Doubt>(&outcome)) FAIL(doubt->reason);
  const auto& integral = std::get<Integral>(outcome);
  CHECK(std::abs(integral.log_mass) < 4 * integral.log_mass_error);
  CHECK(integral.log_mass_error < 0.01);

  double hits = 0;
  double repeats = 0;
  for (const std::vector<Spot>& chain : integral.draws) {
    bool last = false;
    for (const Spot& spot : chain) {
      const bool hit = holds(spot.place[0], spot.place[1]);
      hits += hit ? 1 : 0;
      repeats += hit && last ? 1 : 0;
      last = hit;
    }
  }
  const auto count = static_cast<double>(4 * draws);
  CHECK(std::abs(hits / count - share) < 4 * std::sqrt(share * (1 - share) / count));
  CHECK(std::abs(repeats / hits - share) < 4 * std::sqrt(share * (1 - share) / hits));  // Independence.
}

TEST_CASE("quadrature's draws have no bias from the mesh") {
  // A Gumbel in each coordinate, of which the second is shifted by the first.
  const auto gumbel = [](double x) { return -x - std::exp(-x); };
  check(
      2, [&](double x, double y) { return gumbel(x) + gumbel(y - 2 * x); },
      [](double x, double y) { return x < 1 && y - 2 * x < 0.3; }, std::exp(-std::exp(-1) - std::exp(-0.3)),
      50'000);
}

TEST_CASE("quadrature finds its own scale") {
  check(
      1, [](double x, double) { return normal(x, 3e-12, 1e-13); }, [](double x, double) { return x < 3e-12; },
      0.5);
  check(
      1, [](double x, double) { return cauchy(x - 4e9); }, [](double x, double) { return x > 4e9 + 1; },
      0.25);
  check(
      2, [](double x, double y) { return normal(x, 50, 1e4) + normal(y, 1e3 * x, 1e-2); },
      [](double x, double y) { return x > 50 && y > 1e3 * x; }, 0.25);
}

TEST_CASE("quadrature follows walls, kinks, jumps, bends and funnels") {
  check(
      2, [](double x, double y) { return x * x + y * y < 1 ? -std::log(pi) : nothing; },
      [](double x, double y) { return x * x + y * y > 0.9; }, 0.1);
  check(
      2, [](double x, double y) { return -std::abs(x + y) - std::abs(x - y - 1) - std::log(2); },
      [](double x, double y) { return x + y > 1; }, std::exp(-1) / 2);
  check(
      1, [](double x, double) { return x < 0 ? nothing : -std::log(2) * (std::floor(x) + 1); },
      [](double x, double) { return x > 2.5; }, 3.0 / 16);
  check(
      2, [](double x, double y) { return normal(x, 0, 1) + normal(y, x * x, 0.2); },
      [](double x, double) { return std::abs(x) > 2; }, std::erfc(std::sqrt(2)));
  check(
      2, [](double x, double y) { return normal(x, 0, 3) + normal(y, 0, std::exp(x / 2)); },
      [](double x, double) { return x < -6; }, std::erfc(std::sqrt(2)) / 2);
}

TEST_CASE("quadrature does not take a great jump for the flank of a peak") {
  check(
      1, [](double x, double) { return normal(x, 0, 1) + (x > 0 ? std::log(2) : -500); },
      [](double x, double) { return x > 1; }, std::erfc(std::sqrt(0.5)));
  check(
      2, [](double x, double y) { return normal(x, 0, 1) + normal(y, 0, 1) + (x > y ? std::log(2) : -500); },
      [](double x, double y) { return x + y > 0; }, 0.5);
}

TEST_CASE("quadrature weighs modes that are narrow, or far from where it looks first") {
  check(
      1, [](double x, double) { return blend(0.3, cauchy((x - 5) * 1e4) + std::log(1e4), normal(x, -1, 1)); },
      [](double x, double) { return x > 5; }, 0.15);
  check(
      2,
      [](double x, double y) {
        return blend(0.3, normal(x, 0, 1) + normal(y, 0, 1),
                     cauchy(1e3 * (x - 7)) + cauchy(1e3 * (y + 5)) + std::log(1e6));
      },
      [](double x, double) { return x > 7; }, 0.35);
  check(
      2,
      [](double x, double y) {
        return blend(0.5, cauchy(x), cauchy(x - 1e5)) + normal(y, x, std::hypot(1, x / 100));
      },
      [](double x, double) { return x > 5e4; }, 0.5, 20'000);
}

TEST_CASE("quadrature declines where it cannot be sure") {
  const auto declines = [](std::size_t dimension, Formula formula) {
    return std::holds_alternative<Doubt>(attempt(dimension, std::move(formula), 1000));
  };
  CHECK(declines(1, [](double, double) { return 0.0; }));
  CHECK(declines(1, [](double x, double) { return cauchy(x) / 2; }));
  CHECK(declines(2, [](double x, double y) { return normal(x * y, 1, 0.5); }));
  CHECK(declines(2, [](double x, double y) { return normal(x, 0, 1) + normal(y, x * x, 1e-4); }));
  CHECK(declines(1, [](double x, double) { return normal(x, 0, 3) + 10 * std::sin(1e5 * x); }));
}

TEST_CASE("quadrature measures how fast a heavy tail falls") {
  const auto tails = [](Formula formula) {
    return std::get<Integral>(attempt(1, std::move(formula), 1000)).heavy_tails;
  };
  CHECK(tails([](double x, double) { return normal(x, 0, 1); }).empty());
  const std::vector<Tail> both = tails([](double x, double) { return 2 * cauchy(x); });
  REQUIRE(both.size() == 2);
  for (const auto& [near, far, foldings] : both) {
    CHECK(foldings == doctest::Approx(std::log(far.place[0] / near.place[0])).epsilon(1e-3));
    CHECK((near.height - far.height) / foldings == doctest::Approx(3).epsilon(1e-3));
  }
}

}  // namespace
}  // namespace bmi::sample::quadrature
