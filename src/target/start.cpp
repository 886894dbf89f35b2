#include "target/start.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/sites.hpp"
#include "target/feasible.hpp"
#include "target/whole.hpp"

namespace bmi::target {
namespace {

using graph::infinity;

constexpr int wide_tries = 400;
constexpr std::size_t failures_examined = 40;
constexpr std::size_t walks = 3;

/// Runs of blocks, so few that a run of the whole model for each takes time in proportion to its size.
std::vector<std::span<const Block>> groups_of(std::span<const Block> blocks) {
  constexpr std::size_t most_groups = 64;
  const std::size_t length = (blocks.size() + most_groups - 1) / most_groups;
  std::vector<std::span<const Block>> groups;
  for (std::size_t first = 0; first < blocks.size(); first += length)
    groups.push_back(blocks.subspan(first, std::min(length, blocks.size() - first)));
  return groups;
}

std::span<double> coordinates_in(Point& point, const Block& block) {
  return std::span(point).subspan(block.first_coordinate, block.transform.coordinates->size);
}

void fill_box(std::span<double> coordinates, double radius, Rng& rng) {
  for (double& x : coordinates) x = radius * (2 * rng.uniform() - 1);
}

bool all_finite(std::span<const double> x) {
  return std::ranges::all_of(x, [](double element) { return std::isfinite(element); });
}

Point prior_draws(const Target& target, const model::Site& site, std::span<const double> values,
                  std::size_t count, Rng& rng) {
  dist::Distribution prior = prior_given(target, site, values);
  model::for_each_argument(prior, [&](Expr& arg, std::size_t rank) {
    if (arg->shape.size() > rank) arg = repeat_before(arg, {count});
  });
  Shape batch = site.batch;
  batch.insert(batch.begin(), count);
  return dist::draw(prior, batch, rng);
}

/// With each layer following its parents, where centring would hold it by the mode that the chains are in.
Point uncentred_values(Target& target, const Point& coordinates) {
  Point settings = target.settings();
  target.set_settings(Point(settings.size()));
  Point values = target.values_at(coordinates);
  target.set_settings(std::move(settings));
  return values;
}

}  // namespace

dist::Distribution prior_given(const Target& target, const model::Site& site,
                               std::span<const double> values) {
  graph::Substitution known;
  for (const Expr unknown : graph::inputs_of(site.log_density)) {
    const auto part = values.subspan(target.block_of(unknown)->first_value, unknown->size);
    known.replace(unknown, unknown->graph->constant(unknown->shape, Point(part.begin(), part.end())));
  }
  dist::Distribution prior = site.distribution;
  model::for_each_argument(prior, [&](Expr& arg, std::size_t) { arg = known(arg); });
  return prior;
}

std::vector<Point> disperse(Target& target, const Point& typical, std::size_t count, Rng& rng,
                            std::span<const Point> drawn) {
  const Point centre = target.values_at(typical);
  std::vector<Point> points(count, centre);
  std::vector<bool> is_drawn(target.dimension());
  for (const Block& block : target.blocks()) {
    const model::Site& site = *block.site;
    const std::size_t size = site.value->size;
    Point draws;
    for (const Point& values : drawn)
      std::copy_n(values.data() + block.first_value, size, std::back_inserter(draws));
    if (std::ranges::all_of(draws, [](double x) { return std::isnan(x); })) {
      if (!dist::is_normalised(site.distribution)) continue;
      draws = prior_draws(target, site, centre, count, rng);
    }
    for (std::size_t k = 0; k < count; ++k)
      std::copy_n(draws.data() + k * size, size, points[k].data() + block.first_value);
    for (std::size_t i = 0; i < block.transform.coordinates->size; ++i)
      is_drawn[block.first_coordinate + i] = true;
  }

  for (std::size_t k = 0; k < count; ++k) {
    Point& point = points[k] = target.coordinates_of(points[k]);
    // A vague prior seldom comes near the origin, where modes often are.
    const bool near_origin = target.has_hierarchy() ? k % 2 == 1 : k % 5 == 4;
    for (std::size_t i = 0; i < point.size(); ++i) {
      if (is_drawn[i] && std::isfinite(point[i]) && !near_origin) continue;
      fill_box({&point[i], 1}, near_origin ? 2 : 2 * std::max(1.0, std::abs(typical[i])), rng);
    }
    if (near_origin && target.has_hierarchy()) point = target.coordinates_of(uncentred_values(target, point));
  }
  return points;
}

StartFinder::StartFinder(Target& target, bool needs_gradient, Point given)
    : target_(target),
      density_(target.density()),
      needs_gradient_(needs_gradient),
      given_(std::move(given)),
      gradient_(target.dimension()) {}

Point StartFinder::find(Rng& rng) {
  Point box(target_.dimension());
  fill_box(box, 2, rng);
  Candidate start = assess(std::move(box));
  if (start.log_density == -infinity) start = search_widely(rng);

  // A prior knows its parameter's scale unless it is vague, and the density tells which is the case.
  for (const std::span<const Block> group : groups_of(target_.blocks())) {
    Point coordinates = with_prior_draws(start.coordinates, group, rng);
    if (coordinates == start.coordinates) continue;
    Candidate drawn = assess(std::move(coordinates));
    if (drawn.log_density > start.log_density) start = std::move(drawn);
  }
  if (std::optional<Point> relieved = saturation_.relieve(start.coordinates)) {
    Candidate nearer = assess(std::move(*relieved));
    if (nearer.log_density > -infinity) start = std::move(nearer);
  }
  return drawn_in(std::move(start)).coordinates;
}

StartFinder::Candidate StartFinder::drawn_in(Candidate start) {
  constexpr double absurd = -1e6;
  constexpr double least_ratio = 100;  // Halving gains no more than 4 in a square.
  while (start.log_density < absurd) {
    Point halved = start.coordinates;
    for (double& x : halved) x /= 2;
    Candidate nearer = assess(std::move(halved));
    if (!(nearer.log_density > start.log_density / least_ratio)) break;
    start = std::move(nearer);
  }
  return start;
}

StartFinder::Candidate StartFinder::assess(Point coordinates) {
  make_whole(target_, coordinates);
  coordinates = with_given_values(std::move(coordinates));
  const double log_density =
      needs_gradient_ ? density_->value_and_gradient(coordinates, gradient_) : density_->value(coordinates);
  const bool usable = std::isfinite(log_density) && all_finite(coordinates) && all_finite(gradient_);
  return {std::move(coordinates), usable ? log_density : -infinity};
}

Point StartFinder::with_given_values(Point coordinates) {
  if (given_.empty()) return coordinates;
  // Block by block, since the coordinates of a value depend on its parents.
  for (const Block& block : target_.blocks()) {
    const auto given = std::span(given_).subspan(block.first_value, block.site->value->size);
    if (std::ranges::all_of(given, [](double x) { return std::isnan(x); })) continue;
    Point values = target_.values_at(coordinates);
    for (std::size_t i = 0; i < given.size(); ++i) {
      if (!std::isnan(given[i])) values[block.first_value + i] = given[i];
    }
    Point moved = target_.coordinates_of(values);
    std::ranges::copy(coordinates_in(moved, block), coordinates_in(coordinates, block).begin());
  }
  return coordinates;
}

Point StartFinder::with_prior_draws(Point coordinates, std::span<const Block> group, Rng& rng) {
  // A standardised block is at its prior's scale already.
  const auto is_drawn = [](const Block& block) {
    return !block.centring && dist::is_normalised(block.site->distribution);
  };
  if (std::ranges::none_of(group, is_drawn)) return coordinates;

  make_whole(target_, coordinates);
  Point values = target_.values_at(coordinates);
  for (const Block& block : group) {
    if (!is_drawn(block)) continue;
    const dist::Distribution prior = prior_given(target_, *block.site, values);
    std::ranges::copy(dist::draw(prior, block.site->batch, rng), values.data() + block.first_value);
  }
  Point drawn = target_.coordinates_of(values);
  for (const Block& block : group) {
    if (!is_drawn(block)) continue;
    const std::span<const double> from = coordinates_in(drawn, block);
    const std::span<double> to = coordinates_in(coordinates, block);
    for (std::size_t i = 0; i < to.size(); ++i) {
      if (std::isfinite(from[i])) to[i] = from[i];  // The draw may lie where the support was narrowed.
    }
  }
  return coordinates;
}

StartFinder::Candidate StartFinder::search_widely(Rng& rng) {
  std::vector<Point> failures;
  for (int attempt = 0; attempt < wide_tries; ++attempt) {
    // Each block takes its own order of magnitude, from a range that grows to 24 either way.
    const double orders = 24.0 * attempt / wide_tries;
    Point coordinates(target_.dimension());
    for (const Block& block : target_.blocks()) {
      const double order = rng.uniform() < 0.5 ? 0 : orders * (2 * rng.uniform() - 1);
      fill_box(coordinates_in(coordinates, block), 2 * std::pow(10.0, order), rng);
    }
    for (const std::span<const Block> group : groups_of(target_.blocks())) {
      if (attempt % 4 == 3) coordinates = with_prior_draws(std::move(coordinates), group, rng);
    }
    Candidate candidate = assess(std::move(coordinates));
    if (candidate.log_density > -infinity) return candidate;
    if (failures.size() < failures_examined) failures.push_back(std::move(candidate.coordinates));
  }
  for (const Point& point : inside_walls(target_, std::span(failures).first(walks))) {
    if (Candidate candidate = assess(point); candidate.log_density > -infinity) return candidate;
  }
  blame(failures);
}

void StartFinder::blame(std::span<const Point> failures) {
  const std::vector<model::Site>& sites = target_.model().sites;
  std::vector<Expr> totals;
  for (const model::Site& site : sites) totals.push_back(sum(site.log_density));
  const exec::Program program = target_.compile(totals);
  exec::Machine machine = target_.machine(program);
  std::vector<std::size_t> faults(sites.size());
  for (const Point& point : failures) {
    const Point log_densities = run_on(machine, point, sites.size());
    for (std::size_t i = 0; i < sites.size(); ++i) faults[i] += std::isfinite(log_densities[i]) ? 0 : 1;
  }

  const auto worst = std::ranges::max_element(faults);
  const Span where = sites[static_cast<std::size_t>(worst - faults.begin())].where;
  if (!given_.empty()) {
    fail(where, "the density is zero or undefined at the starting values given, or they are on its edge",
         "start strictly inside every parameter's range, or leave the starting values out");
  }
  if (*worst == 0) {
    fail(sites.back().where, "the gradient of the density is undefined at every starting point tried",
         "look for the root or the log of something that is exactly 0, or use the method 'mh'");
  }
  fail(where, "this statement's density is zero or undefined at every starting point tried",
       "check that no predictor is infinite, and that some values of the parameters make its arguments valid "
       "and its outcomes possible; give priors that favour those");
}

}  // namespace bmi::target
