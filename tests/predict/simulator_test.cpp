#include "predict/simulator.hpp"

#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

namespace bmi::test {
namespace {

using predict::Simulator;

TEST_CASE("outcomes are drawn given each row of parameters") {
  const Lowered lowered(
      "data y = [0, 0]\ndata n = [4, 1, 2]\nm ~ flat()\nw ~ dirichlet(ones(3))\n"
      "y ~ normal(m * [1, 2], 1e-9)\nn ~ multinomial(w)");
  const std::vector sites{&lowered.model.sites[2], &lowered.model.sites[3]};
  const auto simulator = std::get<Simulator>(Simulator::prepare(lowered.model, sites));
  Rng rng(1);
  const Numbers given{3, 1, 0, 0, -5, 0, 0, 1};
  const Numbers expected{3, 6, 7, 0, 0, -5, -10, 0, 0, 7};
  const Numbers rows = simulator.draw(2, given, rng);
  REQUIRE(rows.size() == expected.size());
  for (std::size_t i = 0; i < rows.size(); ++i) CHECK(rows[i] == doctest::Approx(expected[i]));
}

TEST_CASE("sites that feed one another are drawn in the order of their elements") {
  const Lowered lowered(
      "a[1] ~ normal(1, 1e-9)\nb[1] ~ normal(a[1], 1e-9)\n"
      "for t in 2..4 {\n  a[t] ~ normal(2 * b[t-1], 1e-9)\n  b[t] ~ normal(a[t] + 1, 1e-9)\n}\nreport last = "
      "b[4]");
  std::vector<const model::Site*> sites;
  for (const model::Site& site : lowered.model.sites) sites.push_back(&site);
  const auto simulator = std::get<Simulator>(Simulator::prepare(lowered.model, sites));
  Rng rng(1);
  CHECK(lowered.last(simulator.draw(1, {}, rng)).front() == doctest::Approx(15));
}

TEST_CASE("a distribution that is not normalised is an obstacle") {
  const Lowered lowered("m ~ flat()");
  const std::vector sites{&lowered.model.sites.front()};
  CHECK(std::get<predict::Obstacle>(Simulator::prepare(lowered.model, sites)).site == sites.front());
}

}  // namespace
}  // namespace bmi::test
