#include "sample/quadrature/cell.hpp"

#include <algorithm>
#include <cmath>

#include "math/constants.hpp"

namespace bmi::sample::quadrature {
namespace {

using math::infinity;

constexpr std::array simpson{1.0 / 6, 4.0 / 6, 1.0 / 6};

/// Heights that stray further than this from a plane say little of what lies between them.
constexpr double most_unevenness = 6;

/// A flat roof clears the highest point known by the range of the heights, within these limits.
constexpr double least_clearance = 2;
constexpr double most_clearance = 24;

/// A range that outlasts so many cuts is a jump, which hides no peak.
constexpr int stalls_at_a_jump = 4;

/// Of a node along an axis: 0, 1 or 2.
std::size_t step_of(std::size_t node, std::size_t axis) { return axis == 0 ? node % 3 : node / 3; }
std::size_t stride_of(std::size_t axis) { return axis == 0 ? 1 : 3; }

Place fraction_at(std::size_t node) {
  return {static_cast<double>(step_of(node, 0)) / 2, static_cast<double>(step_of(node, 1)) / 2};
}

/// The log of the mean of exp(rise (s - 1/2)), for s from 0 to 1.
double log_mean_growth(double rise) {
  const double size = std::abs(rise);
  return size == 0 ? 0 : size / 2 + std::log(-std::expm1(-size) / size);
}

/// An s from 0 to 1, with a density in proportion to exp(rise s).
double draw_fraction(double rise, Rng& rng) {
  const double size = std::abs(rise);
  const double u = rng.uniform();
  const double from_top = size == 0 ? u : -std::log1p(u * std::expm1(-size)) / size;
  return rise > 0 ? 1 - from_top : from_top;
}

}  // namespace

Cell::Cell(std::size_t dimension, double reach) : dimension_(dimension) {
  std::fill_n(corner_.begin(), dimension, -reach);
  std::fill_n(size_.begin(), dimension, 2 * reach);
  heights_.fill(math::not_a_number);
}

Place Cell::node(std::size_t which) const {
  const Place fraction = fraction_at(which);
  return {corner_[0] + fraction[0] * size_[0], corner_[1] + fraction[1] * size_[1]};
}

bool Cell::is_known(std::size_t which) const { return !std::isnan(heights_[which]); }

Place Cell::fraction_of(const Place& place) const {
  return {(place[0] - corner_[0]) / size_[0], (place[1] - corner_[1]) / size_[1]};
}

double Cell::weight(std::size_t which) const {
  return simpson[step_of(which, 0)] * (dimension_ == 1 ? 1 : simpson[step_of(which, 1)]);
}

double Cell::rise_to(const Place& fraction) const {
  return rise_[0] * (fraction[0] - 0.5) + rise_[1] * (fraction[1] - 0.5);
}

void Cell::fit() {
  mass_ = 0;
  for (std::size_t i = 0; i < node_count(); ++i) mass_ += weight(i) * std::exp(heights_[i]);
  mass_ *= size_[0] * size_[1];
  if (!fit_plane()) fit_lid();
}

bool Cell::fit_plane() {
  rise_ = {};
  double mean = 0;
  for (std::size_t i = 0; i < node_count(); ++i) {
    mean += weight(i) * heights_[i];
    for (std::size_t axis = 0; axis < dimension_; ++axis)
      rise_[axis] += 12 * (fraction_at(i)[axis] - 0.5) * weight(i) * heights_[i];
  }
  if (!std::isfinite(mean + rise_[0] + rise_[1])) return false;

  double lowest = infinity;
  double highest = -infinity;
  const auto include = [&](const Place& fraction, double height) {
    lowest = std::min(lowest, height - rise_to(fraction));
    highest = std::max(highest, height - rise_to(fraction));
  };
  for (std::size_t i = 0; i < node_count(); ++i) include(fraction_at(i), heights_[i]);
  for (const Spot& spot : witnesses_) include(fraction_of(spot.place), spot.height);
  unevenness_ = highest - lowest;
  if (unevenness_ > most_unevenness) return false;

  // Three nodes cannot see a cubic term, which shrinks eightfold from the parent's.
  roof_ = highest + unevenness_ / 2 + inherited_unevenness_ / 8 + 1e-3;
  bound_ = size_[0] * size_[1] * std::exp(roof_ + log_mean_growth(rise_[0]) + log_mean_growth(rise_[1]));
  waste_ = -bound_ * std::expm1(mean - roof_);
  return true;
}

void Cell::fit_lid() {
  double lowest = infinity;
  double highest = -infinity;
  for (std::size_t i = 0; i < node_count(); ++i) {
    if (std::isfinite(heights_[i])) lowest = std::min(lowest, heights_[i]);
    highest = std::max(highest, heights_[i]);
  }
  for (const Spot& spot : witnesses_) highest = std::max(highest, spot.height);
  rise_ = {};
  unevenness_ = most_unevenness;
  range_ = highest - lowest;
  const bool is_jump = stalls_ >= stalls_at_a_jump && has_stalled();
  roof_ = highest + (is_jump ? least_clearance : std::clamp(range_, least_clearance, most_clearance));
  waste_ = bound_ = size_[0] * size_[1] * std::exp(roof_);
}

bool Cell::has_stalled() const { return inherited_range_ > 0 && range_ > 0.75 * inherited_range_; }

std::size_t Cell::roughest_axis() const {
  if (dimension_ == 1) return 0;
  const std::size_t longer = size_[1] > size_[0] ? 1 : 0;
  const double highest = std::ranges::max(heights_);

  // Bring the nodes to a height that they have missed.
  const auto tallest = std::ranges::max_element(witnesses_, {}, &Spot::height);
  if (tallest != witnesses_.end() && tallest->height > highest + least_clearance) {
    const double halves = 2 * fraction_of(tallest->place)[longer];
    return halves == std::round(halves) ? 1 - longer : longer;
  }

  const auto level = [&](std::size_t i) { return std::max(heights_[i] - highest, -2 * most_clearance); };
  const auto bend = [&](std::size_t axis) {
    double most = 0;
    for (std::size_t line = 0; line < 3; ++line) {
      const std::size_t first = line * stride_of(1 - axis);
      const std::size_t stride = stride_of(axis);
      most = std::max(most, std::abs(level(first) - 2 * level(first + stride) + level(first + 2 * stride)));
    }
    return most;
  };
  // Either cut lessens a twist, and only the longer side is sure to have room for what the nodes miss.
  const double twist = std::abs(level(0) - level(2) - level(6) + level(8)) / 4;
  const double along_shorter = bend(1 - longer);
  return along_shorter > 1.2 * bend(longer) && along_shorter > std::max(twist, unevenness_ / 4) ? 1 - longer
                                                                                                : longer;
}

Cell Cell::half(std::size_t axis, std::size_t side) const {
  Cell part(dimension_, 0);
  part.corner_ = corner_;
  part.size_ = size_;
  part.size_[axis] /= 2;
  if (side == 1) part.corner_[axis] = middle(axis);
  part.inherited_unevenness_ = unevenness_;
  part.inherited_range_ = range_;
  part.stalls_ = has_stalled() ? stalls_ + 1 : 0;
  for (std::size_t i = 0; i < node_count(); ++i) {
    const std::size_t step = step_of(i, axis);
    if (step != 1)
      part.heights_[i] = heights_[i - step * stride_of(axis) + (side + step / 2) * stride_of(axis)];
  }
  std::ranges::copy_if(witnesses_, std::back_inserter(part.witnesses_), [&](const Spot& spot) {
    return side == 0 ? spot.place[axis] <= middle(axis) : spot.place[axis] >= middle(axis);
  });
  return part;
}

Spot Cell::propose(Rng& rng) const {
  Place fraction{};
  for (std::size_t axis = 0; axis < dimension_; ++axis) fraction[axis] = draw_fraction(rise_[axis], rng);
  return {{corner_[0] + fraction[0] * size_[0], corner_[1] + fraction[1] * size_[1]},
          roof_ + rise_to(fraction)};
}

}  // namespace bmi::sample::quadrature
