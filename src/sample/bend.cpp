#include "sample/bend.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace bmi::sample {
namespace {

constexpr std::size_t fewest_states = 60;
constexpr std::size_t most_bends = 16;  // Each adds a root and three quotients to every step.
constexpr double least_skew = 0.4;
constexpr double least_gain = 1.12;

/// The states' values of one coordinate, and the slopes of the log density along it.
struct Section {
  std::vector<double> positions;
  std::vector<double> gradients;
};

struct Moments {
  double mean;
  double sd;
  double skew;
};

Moments moments_of(std::span<const double> values) {
  const auto count = static_cast<double>(values.size());
  double offset = 0;
  for (const double value : values) offset += value - values.front();
  const double mean = values.front() + offset / count;
  double squares = 0;
  double cubes = 0;
  for (const double value : values) {
    squares += (value - mean) * (value - mean);
    cubes += (value - mean) * (value - mean) * (value - mean);
  }
  const double sd = std::sqrt(squares / count);
  return {mean, sd, cubes / (squares * sd)};
}

/// At least 1 at equilibrium, and 1 only for a normal that is independent of the rest.
double misfit_of(const Section& section) {
  return moments_of(section.positions).sd * moments_of(section.gradients).sd;
}

void read(std::span<const Window* const> windows, std::size_t coordinate, Section& section) {
  section.positions.clear();
  section.gradients.clear();
  for (const Window* window : windows) {
    for (const State& state : window->states) {
      section.positions.push_back(state.position[coordinate]);
      section.gradients.push_back(state.gradient[coordinate]);
    }
  }
}

void straighten(const Bend& bend, double& position, double& gradient) {
  position = bend.straighten(position);
  gradient = bend.image_of(position).gradient(gradient);
}

std::optional<Bend> best_bend(std::size_t coordinate, const Section& section) {
  const auto [mean, sd, skew] = moments_of(section.positions);
  const double side = skew < 0 ? -1 : 1;  // Of the long tail.
  double least = misfit_of(section) / least_gain;
  std::optional<Bend> best;
  Section straight;
  for (const double lean : {0.4, 0.6, 0.9}) {
    for (const double shift : {0.0, 1.5}) {
      for (const double width : {1.5, 3.0}) {
        Bend bend{coordinate, mean + side * shift * sd, width * sd, -side * lean, width * sd};
        bend.unit *= bend.image_of(bend.straighten(mean)).slope;
        straight = section;
        for (std::size_t i = 0; i < straight.positions.size(); ++i)
          straighten(bend, straight.positions[i], straight.gradients[i]);
        const double misfit = misfit_of(straight);
        if (!(misfit < least)) continue;
        least = misfit;
        best = bend;
      }
    }
  }
  return best;
}

}  // namespace

std::vector<Bend> learn_bends(std::span<const Window* const> windows) {
  std::size_t count = 0;
  for (const Window* window : windows) count += window->states.size();
  if (count < fewest_states || windows.front()->states.front().gradient.empty()) return {};

  std::vector<std::pair<double, std::size_t>> skewed;
  Section section;
  for (std::size_t i = 0; i < windows.front()->states.front().position.size(); ++i) {
    read(windows, i, section);
    const double skew = moments_of(section.positions).skew;
    if (!(std::abs(skew) > least_skew)) continue;
    // A wall skews the gradients the same way, even when no draw has gone far into the tail.
    const double promise = std::copysign(1, skew) * (skew + moments_of(section.gradients).skew / 2);
    if (promise > 0) skewed.emplace_back(promise, i);
  }
  std::ranges::sort(skewed, std::greater());
  skewed.resize(std::min(skewed.size(), most_bends));

  std::vector<Bend> bends;
  for (const auto& [promise, coordinate] : skewed) {
    read(windows, coordinate, section);
    if (const std::optional<Bend> bend = best_bend(coordinate, section)) bends.push_back(*bend);
  }
  std::ranges::sort(bends, {}, &Bend::coordinate);
  return bends;
}

void straighten(State& state, std::span<const Bend> bends) {
  for (const Bend& bend : bends)
    straighten(bend, state.position[bend.coordinate], state.gradient[bend.coordinate]);
}

}  // namespace bmi::sample
