#include "stats/summary.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "base/rng.hpp"
#include "stats/order.hpp"

namespace bmi::stats {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

Quantity summary_of(const std::vector<double>& draws, SummaryOptions options = {.chains = 4},
                    Values values = Values::continuous) {
  options.per_chain = draws.size() / options.chains;
  const Summariser original(options);
  Quantity quantity;
  Summariser(original).summarise(draws, values, quantity);
  return quantity;
}

template <typename Draw>
std::vector<double> generate(std::size_t count, Draw draw) {
  Rng rng(1);
  std::vector<double> draws(count);
  for (double& value : draws) value = draw(rng);
  return draws;
}

std::vector<double> normals(double mean = 0, double sd = 1) {
  return generate(4000, [=](Rng& rng) { return mean + sd * rng.normal(); });
}

std::vector<double> read(std::istream& table, std::size_t count) {
  std::vector<double> values(count);
  for (double& value : values) table >> value;
  return values;
}

doctest::Approx near(double value, double tolerance = 1e-9) {
  return doctest::Approx(value).epsilon(tolerance).scale(0);
}

TEST_CASE("summaries agree with ArviZ") {
  std::ifstream table("tests/reference/diagnostics.txt");
  std::string name;
  int cases = 0;
  for (std::size_t chains = 0, per_chain = 0; table >> name >> chains >> per_chain; ++cases) {
    CAPTURE(name);
    const auto expected = read(table, 11);
    const auto draws = read(table, chains * per_chain);
    // As if bounded, since ArviZ gives a mean however heavy the tails are.
    const Quantity q = summary_of(draws, {.chains = chains}, Values::bounded);
    const Quantity shortest = summary_of(draws, {.chains = chains, .hdi = true});
    const double found[] = {q.mean,         q.sd,           q.median, q.lower,    q.upper,
                            shortest.lower, shortest.upper, q.mcse,   q.ess_bulk, q.ess_tail};
    for (std::size_t figure = 0; figure < std::size(found); ++figure) {
      CAPTURE(figure);
      CHECK(found[figure] == doctest::Approx(expected[figure]).epsilon(1e-9));
    }
    // Rounding decides whether the two middle draws tie when they are folded.
    CHECK(q.rhat == near(expected.back(), 1e-4));
  }
  CHECK(cases == 10);
}

TEST_CASE("no figure assumes a scale or an origin") {
  const Quantity unit = summary_of(normals());
  for (const auto& [mean, sd] : {std::pair(0.0, 1e-300), {3e-12, 1e-12}, {4e9, 1.0}, {0.0, 1e307}}) {
    CAPTURE(sd);
    const Quantity q = summary_of(normals(mean, sd));
    CHECK((q.mean - mean) / sd == near(unit.mean, 1e-3));
    CHECK(q.sd / sd == near(unit.sd, 1e-5));
    CHECK(q.mcse / sd == near(unit.mcse, 1e-5));
    CHECK(q.ess_bulk == near(unit.ess_bulk, 1e-3));
    CHECK(q.ess_tail == near(unit.ess_tail, 1e-3));
    CHECK(q.rhat == near(unit.rhat, 1e-5));
  }
}

TEST_CASE("a constant is exempt from diagnostics, even with rounding error") {
  const auto one = [](Rng& rng) {
    const double x = rng.uniform() + 3;
    return x * (1 / x);
  };
  for (const auto& draws : {normals(1, 0), generate(4000, one)}) {
    const Quantity q = summary_of(draws);
    CHECK(q.mean == 1);
    CHECK(q.sd == 0);
    CHECK(q.mcse == 0);
    CHECK(std::isnan(q.rhat));
    CHECK(std::isnan(q.ess_bulk));
    CHECK(std::isnan(q.ess_tail));
  }
}

TEST_CASE("chains stuck at different values fail") {
  std::vector<double> draws(400, 0.1);
  std::fill_n(draws.begin(), 100, 0.7);
  const Quantity q = summary_of(draws);
  CHECK(q.rhat == infinity);
  CHECK(q.ess_bulk < 10);
}

TEST_CASE("conditions have probabilities and diagnostics, whether rare, even or common") {
  for (const double chance : {0.01, 0.5, 0.99}) {
    CAPTURE(chance);
    const auto draws = generate(4000, [=](Rng& rng) { return rng.uniform() < chance; });
    const double share = static_cast<double>(std::count(draws.begin(), draws.end(), 1)) / 4000;
    const Quantity q = summary_of(draws, {.chains = 4}, Values::discrete);
    REQUIRE(q.probabilities.size() == 2);
    CHECK(q.probabilities[1].value == 1);
    CHECK(q.probabilities[1].probability == share);
    CHECK(q.mean == near(share));
    CHECK(q.rhat < 1.01);
    CHECK(q.ess_tail > 3000);
  }
}

TEST_CASE("a discrete quantity has quantiles among its values, and lists only a few") {
  CHECK(summary_of({1, 2, 5, 9}, {.chains = 1}, Values::discrete).median == 2);
  const auto many = generate(4000, [](Rng& rng) { return rng() % 1000; });
  CHECK(summary_of(many, {.chains = 4}, Values::discrete).probabilities.empty());
}

TEST_CASE("an infinite draw spoils the moments alone, and a NaN everything") {
  auto draws = normals();
  const Quantity finite = summary_of(draws);
  *std::max_element(draws.begin(), draws.end()) = infinity;
  const Quantity q = summary_of(draws);
  CHECK(std::isnan(q.mean));
  CHECK(q.median == finite.median);
  CHECK(q.ess_bulk == finite.ess_bulk);
  draws[7] = undefined;
  CHECK(std::isnan(summary_of(draws).median));
}

TEST_CASE("independent draws, and very short chains, have no diagnostics") {
  const Quantity q = summary_of(normals(), {.independent = true});
  CHECK(q.mcse == near(q.sd / std::sqrt(4000)));
  CHECK(std::isnan(q.rhat));
  CHECK(std::isnan(summary_of({1, 2, 3, 4}).rhat));
  CHECK(summary_of({1, 2, 3, 4}).mean == 2.5);
  CHECK(std::isnan(summary_of({}).mean));
}

TEST_CASE("the radix sort and the fold agree with std::sort") {
  const auto clustered = [](Rng& rng) {
    return rng.uniform() < 0.9 ? 1 + 1e-13 * rng.normal() : rng.normal();
  };
  const auto vast = [](Rng& rng) { return std::sinh(300 * rng.normal()); };
  const auto tied = [](Rng& rng) { return std::round(2 * rng.normal()); };
  const auto skewed = [](Rng& rng) { return std::exp(20 * rng.normal()); };
  Order order;
  Order folded;
  for (const auto& draws :
       {normals(), generate(5001, clustered), generate(3000, vast), generate(9, vast), generate(1000, tied),
        generate(1001, tied), generate(4001, skewed), generate(1, tied)}) {
    auto expected = draws;
    std::sort(expected.begin(), expected.end());
    order.sort(draws);
    CHECK(std::ranges::equal(order.values(), expected));

    const auto distance = [median = order.quantile(0.5)](double value) { return std::abs(value - median); };
    std::transform(draws.begin(), draws.end(), expected.begin(), distance);
    std::sort(expected.begin(), expected.end());
    folded.fold(order);
    CHECK(std::ranges::equal(folded.values(), expected));
    CHECK(std::ranges::equal(folded.places(), expected, {},
                             [&](auto place) { return distance(draws[place]); }));
    CHECK(std::set(folded.places().begin(), folded.places().end()).size() == draws.size());
  }
}

}  // namespace
}  // namespace bmi::stats
