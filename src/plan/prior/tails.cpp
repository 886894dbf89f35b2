#include "plan/prior/tails.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "plan/draws/moments.hpp"
#include "plan/prior/power_tails.hpp"
#include "plan/prior/roots.hpp"
#include "predict/simulator.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;
using predict::Simulator;
using target::Point;

// Tails are followed from the best of a few draws, in a model that is not so wide as to make that dear.
constexpr std::size_t typical_draws = 32;
constexpr std::size_t widest = 10'000;

std::optional<Simulator> simulator_of(const model::Model& model, const auto& is_drawn) {
  std::vector<const Site*> sites;
  for (const Site& site : model.sites) {
    if (is_drawn(site)) sites.push_back(&site);
  }
  if (sites.empty()) return {};
  auto prepared = Simulator::prepare(model, sites);
  if (auto* simulator = std::get_if<Simulator>(&prepared)) return std::move(*simulator);
  return {};
}

std::vector<Point> typical_points(target::Target& target, std::uint64_t seed) {
  const auto simulator = simulator_of(target.model(), [](const Site&) { return true; });
  if (!simulator || !std::ranges::equal(simulator->drawn(), target.model().unknowns())) return {};
  Rng rng(seed, "tails");
  std::vector<Point> points;
  for (std::size_t i = 0; i < typical_draws; ++i) {
    Point point = target.coordinates_of(simulator->draw(1, {}, rng));
    if (std::ranges::all_of(point, [](double x) { return std::isfinite(x); }))
      points.push_back(std::move(point));
  }
  return points;
}

/// Follows the tails of `parents`, which is the model or a part of it. Any `children` make up the rest, and
/// go along with their parents.
void follow(const Problem& problem, const model::Model& parents, const std::optional<Simulator>& children,
            std::span<Quantity> quantities) {
  std::optional<target::Target> target;
  try {
    target.emplace(parents, false);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::usage) throw;
    return;  // Some priors can be drawn from, but not sampled.
  }
  const std::vector<Point> typical = typical_points(*target, problem.options.seed);
  if (typical.empty() || target->dimension() == target->whole().size()) return;

  std::vector<Expr> inputs = parents.unknowns();
  if (children) std::ranges::copy(children->drawn(), std::back_inserter(inputs));
  exec::Machine machine(exec::Program(inputs, values_of(problem.kept)));
  const auto read = [&](std::span<const double> coordinates) {
    Point values = target->values_at(coordinates);
    Rng rng(problem.options.seed, "children");
    if (children) std::ranges::copy(children->draw(1, values, rng), std::back_inserter(values));
    DrawTable table(problem.kept, 1);
    table.resize(1);
    table.record(0, 0, 1, machine, [&](std::size_t) { return std::span(values); });
    return table.release();
  };
  std::vector<std::size_t> estimated;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    if (quantities[i].mcse != 0) estimated.push_back(i);
  }
  clear_infinite_moments(*target, typical, false, read, quantities, estimated);
}

}  // namespace

void clear_infinite_prior_moments(const Problem& problem, const Simulator& simulator,
                                  std::span<Quantity> quantities) {
  const model::Model& model = problem.model;
  if (problem.draws_only || problem.deadline.is_cancelled()) return;
  clear_moments_of_power_tails(problem, simulator, quantities);
  if (target::total_size(model.unknowns()) > widest) return;
  // A model that was lowered only to be simulated has no densities.
  if (std::ranges::all_of(model.sites, [](const Site& site) { return bool(site.log_density); }))
    follow(problem, model, {}, quantities);

  // Children that stay put would hold their parents back.
  model::Model roots{.graph = model.graph};
  std::ranges::copy_if(model.sites, std::back_inserter(roots.sites), is_root);
  std::ranges::transform(roots.sites, roots.sites.begin(), with_density);
  const auto children = simulator_of(model, std::not_fn(is_root));
  if (!roots.sites.empty() && (children || roots.sites.size() == model.sites.size()))
    follow(problem, roots, children, quantities);
}

}  // namespace bmi::plan
