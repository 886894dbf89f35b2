#include "dist/ignorance/profile.hpp"

#include <algorithm>
#include <boost/random/discrete_distribution.hpp>
#include <cmath>

#include "dist/formula.hpp"
#include "exec/program.hpp"

namespace bmi::dist {
namespace {

constexpr double reach = 60;  ///< The coordinate runs this far either way.
constexpr std::size_t fewest_steps = 120;
constexpr std::size_t most_steps = 7680;
constexpr double tolerance = 1e-9;
constexpr double most_heights = 1e7;
constexpr double most_operations = 3e9;

double coordinate(double index, std::size_t points) {
  return reach * (2 * index / static_cast<double>(points - 1) - 1);
}

struct Place {
  double x = 0;
  double log_slope = 0;
  bool is_resolved = true;  ///< Rounding has left digits in its distance from the bound.
};

Place place_at(double t, Bounds bounds) {
  const auto beside = [](double bound, double offset, double log_slope) {
    return Place{bound + offset, log_slope, std::abs(offset) > 1e-9 * std::abs(bound)};
  };
  const double width = bounds.upper - bounds.lower;
  if (width < infinity) {
    const double share = 1 / (1 + std::exp(std::abs(t)));
    const double log_slope = std::log(width * share * (1 - share));
    return t < 0 ? beside(bounds.lower, width * share, log_slope)
                 : beside(bounds.upper, -width * share, log_slope);
  }
  if (bounds.lower > -infinity) return beside(bounds.lower, std::exp(t), t);
  if (bounds.upper < infinity) return beside(bounds.upper, -std::exp(-t), -t);
  constexpr double unit = 1e-10;
  return {unit * std::sinh(t), std::log(unit * std::cosh(t))};
}

/// Continues the logs in a straight line past the last that are finite, and gives the log of the sum from
/// there on. That is infinite unless they are falling.
template <typename Iterator>
double extend_tail(Iterator first, Iterator last) {
  const auto known = std::find_if(first, last, [](double y) { return std::isfinite(y); });
  if (last - known < 2) return infinity;
  const double fall = known[1] - known[0];
  if (!(fall > 0)) return infinity;
  for (auto y = known; y != first; --y) y[-1] = y[0] - fall;
  return *known - std::log(std::expm1(fall));
}

/// Turns logs into heights, and gives the log of the whole mass unless much of it had to be extrapolated.
std::optional<double> log_mass_of(std::span<double> row) {
  const double top = *std::ranges::max_element(row);
  double inside = 0;
  for (const double y : row) inside += std::exp(y - top);
  const double tails = std::exp(extend_tail(row.begin(), row.end()) - top) +
                       std::exp(extend_tail(row.rbegin(), row.rend()) - top);
  if (!(tails < 1e-3 * inside)) return {};
  for (double& y : row) y = std::exp(y - top);
  return top + std::log((inside + tails) * 2 * reach / static_cast<double>(row.size() - 1));
}

/// The log of the integrand at `points` coordinates, in a row for each element. It is -inf where undefined.
std::vector<double> tabulate_logs(exec::Machine& machine, std::span<const Bounds> bounds,
                                  std::size_t points) {
  std::vector<double> table(bounds.size() * points);
  std::vector<Place> places(bounds.size());
  for (std::size_t k = 0; k < points; ++k) {
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      places[i] = place_at(coordinate(static_cast<double>(k), points), bounds[i]);
      machine.input(0)[i] = places[i].x;
    }
    machine.run();
    for (std::size_t i = 0; i < bounds.size(); ++i) {
      const double y = machine.output(0)[i] + places[i].log_slope;
      table[i * points + k] = places[i].is_resolved && std::isfinite(y) ? y : -infinity;
    }
  }
  return table;
}

}  // namespace

std::optional<Profile> profile_of(Expr log_kernel, Expr x, Expr lower, Expr upper) {
  const Values lowers = exec::evaluate(broadcast(lower, x->shape));
  const Values uppers = exec::evaluate(broadcast(upper, x->shape));
  std::vector<Bounds> bounds;
  for (std::size_t i = 0; i < x->size; ++i) bounds.push_back({(*lowers)[i], (*uppers)[i]});
  const Expr each = broadcast(log_kernel, x->shape);
  const exec::Program program({&x, 1}, {&each, 1});
  exec::Machine machine(program);

  const double affordable =
      std::min(most_heights / static_cast<double>(x->size), most_operations / program.cost());
  const auto agree = [](double a, double b) { return std::abs(a - b) < tolerance; };
  std::vector<double> coarser;
  for (std::size_t steps = fewest_steps; steps <= most_steps && static_cast<double>(steps) <= affordable;
       steps *= 2) {
    Profile profile{.heights = tabulate_logs(machine, bounds, steps + 1)};
    for (std::size_t i = 0; i < x->size; ++i) {
      const auto log_mass = log_mass_of(std::span(profile.heights).subspan(i * (steps + 1), steps + 1));
      if (!log_mass) return {};
      profile.log_masses.push_back(*log_mass);
    }
    if (std::ranges::equal(profile.log_masses, coarser, agree)) return profile;
    coarser = std::move(profile.log_masses);
  }
  return {};
}

double draw_from_profile(Rng& rng, std::span<const double> heights, Bounds bounds) {
  // Rejection, under twice the greater height at the ends of each step.
  std::vector<double> envelope;
  for (std::size_t k = 1; k + 2 < heights.size(); ++k)
    envelope.push_back(2 * std::max(heights[k], heights[k + 1]));
  const boost::random::discrete_distribution<std::size_t> choose(envelope.begin(), envelope.end());
  while (true) {
    const std::size_t k = choose(rng);
    const auto y = [&](std::size_t i) { return std::log(heights[k + i]); };
    const double s = rng.uniform();
    const double log_height = s * (s - 1) * ((s + 1) * y(3) - (s - 2) * y(0)) / 6 +
                              (s + 1) * (s - 2) * ((s - 1) * y(1) - s * y(2)) / 2;
    if (rng.uniform() * envelope[k] < std::exp(log_height)) {
      return place_at(coordinate(static_cast<double>(k + 1) + s, heights.size()), bounds).x;
    }
  }
}

}  // namespace bmi::dist
