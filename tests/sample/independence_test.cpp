#include "sample/independence.hpp"

#include <doctest/doctest.h>

#include "targets.hpp"

namespace bmi::sample::testing {
namespace {

/// NUTS on `target`, up to the point where independence proposals may take over.
struct Trial {
  explicit Trial(const Target& target)
      : sampler(make_nuts(target, std::vector(4, Point(target.dimension(), 0.5)), {.threads = 1})) {
    sampler->warm_up({});
    independence.emplace(*sampler, target, Settings{.threads = 1});
    sampler->draw(Independence::probe_length(target.dimension(), 4));
    taken = independence->take_over(1000, 1e4);
  }

  std::unique_ptr<Sampler> sampler;
  std::optional<Independence> independence;
  bool taken = false;
};

TEST_CASE("a fitted proposal gives the density of its own draws, and has unit mass") {
  Target target = log_gammas(3, 4);
  Rng rng(1);
  std::vector<State> draws(400, State{Point(3), Point(3)});
  for (State& state : draws) {
    for (double& x : state.position)
      x = std::log(rng.exponential() + rng.exponential() + rng.exponential() + rng.exponential());
    state.log_density = target.value_and_gradient(state.position, state.gradient);
  }
  const std::optional<FittedProposal> proposal = FittedProposal::fit(draws);
  REQUIRE(proposal);

  constexpr int count = 20'000;
  double total = 0;
  double squares = 0;
  double worst = 0;
  Point position(3);
  for (int i = 0; i < count; ++i) {
    const double log_density = proposal->draw(position, rng);
    worst = std::max(worst, std::abs(log_density - proposal->log_density(position)));
    const double weight = std::exp(target.value(position) - log_density) / 216;  // Γ(4)³
    total += weight;
    squares += (weight - 1) * (weight - 1);
  }
  CHECK(worst < 1e-9);
  CHECK(std::abs(total - count) < 4 * std::sqrt(squares));
}

TEST_CASE("a dear normal takes few evaluations a draw") {
  Trial trial(correlated_normals(20, 0.8, 1e6));
  REQUIRE(trial.taken);
  const std::size_t before = trial.sampler->evaluations();
  trial.sampler->draw(1000);
  CHECK(trial.sampler->evaluations() - before < 2.5 * 4000);
  CHECK(!trial.independence->is_in_doubt());
}

TEST_CASE("independence proposals decline many heavy tails or strong skews") {
  CHECK(!Trial(student_ts(20, 2)).taken);
  CHECK(!Trial(log_gammas(30, 0.5)).taken);
}

TEST_CASE("mass that the probe did not see raises a doubt") {
  bool revealed = false;
  Trial trial(Target(1, [&](Values x, Gradient gradient) {
    gradient[0] = -x[0];
    return -x[0] * x[0] / 2 + (revealed && x[0] > 3 ? 8 : 0);
  }));
  REQUIRE(trial.taken);
  revealed = true;
  trial.sampler->draw(1000);
  CHECK(trial.independence->is_in_doubt());
}

}  // namespace
}  // namespace bmi::sample::testing
