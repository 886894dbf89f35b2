#include "sample/quadrature/search.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "math/constants.hpp"
#include "sample/quadrature/ridge.hpp"

namespace bmi::sample::quadrature {
namespace {

/// The scatter grows fourfold until it has so many points for each that stands above its neighbours. Then the
/// hills are much wider than its gaps.
constexpr std::size_t first_scatter = 256;
constexpr std::size_t points_per_hill = 16;

/// A climb that comes within so many widths of a peak has found nothing new.
constexpr double same_peak = 2;

/// In widths. A slighter shear saves few cells, and would turn a heavy tail into a thin, slanting ridge.
constexpr double least_shear = 1.5;

/// A peak this far below the tallest is left to the mesh, unmeasured.
constexpr double minor_depth = 15;

/// Each point of a path out from the peak is this much farther than the last.
constexpr double path_ratio = 1.5;
constexpr double farthest_widths = 1e9;

/// A smaller rise may be only the error of a crest.
constexpr double least_rise = 0.3;

/// A ridge is dear to follow, and only a heavy tail keeps it within this depth for long.
constexpr double ridge_depth = 200;

/// Across so many e-foldings of a parameter, a formula can lose all its digits.
constexpr double suspect_span = 25;

struct Start {
  Spot spot;
  Place steps;
};

/// The spots that are higher than their neighbours. Nearness is judged by rank, since the scales are unknown.
std::vector<Start> hills_among(std::vector<Spot> spots, std::size_t dimension) {
  const std::size_t count = spots.size();
  std::ranges::stable_sort(spots, {}, [](const Spot& spot) { return spot.place[0]; });
  std::vector<std::size_t> by_second(count);
  std::iota(by_second.begin(), by_second.end(), 0);
  std::ranges::stable_sort(by_second, {}, [&](std::size_t i) { return spots[i].place[1]; });
  std::vector<std::size_t> rank(count);
  for (std::size_t k = 0; k < count; ++k) rank[by_second[k]] = k;

  // In two dimensions, a square that holds about 16 others.
  const std::size_t radius = dimension == 1 ? 1 : static_cast<std::size_t>(2 * std::sqrt(count));
  const auto around = [&](std::size_t k) {
    return std::pair(k - std::min(k, radius), std::min(k + radius, count - 1));
  };
  std::vector<Start> hills;
  for (std::size_t i = 0; i < count; ++i) {
    const auto [first, last] = around(i);
    const auto [lowest, highest] = around(rank[i]);
    bool is_hill = std::isfinite(spots[i].height);
    for (std::size_t j = first; j <= last && is_hill; ++j) {
      is_hill = rank[j] < lowest || rank[j] > highest ||
                std::pair(spots[j].height, j) <= std::pair(spots[i].height, i);
    }
    if (!is_hill) continue;
    const Place spans{spots[last].place[0] - spots[first].place[0],
                      spots[by_second[highest]].place[1] - spots[by_second[lowest]].place[1]};
    hills.push_back({spots[i], {spans[0] / 4, spans[1] / 4}});
  }
  std::ranges::stable_sort(hills, std::greater{}, [](const Start& start) { return start.spot.height; });
  return hills;
}

class Search {
 public:
  explicit Search(Surface& surface) : surface_(surface) {}

  Findings run(const Place& start, const Scatter& scatter) && {
    climb(start, {1, 1});
    require_shape();
    const Place first = tallest().top.place;
    for (const Start& hill : scan(scatter)) climb(hill.spot.place, hill.steps);
    require_shape();
    const Peak centre = tallest();
    for (std::size_t axis = 0; axis < surface_.dimension(); ++axis) {
      look_outwards(centre, axis, -1);
      look_outwards(centre, axis, 1);
    }
    reflect(centre);
    require_shape();
    std::erase_if(found_.peaks, [least = tallest().top.height - minor_depth](const Peak& peak) {
      return peak.top.height < least;
    });
    for (const Peak& peak : found_.peaks) require_within_span(first, peak.top.place);
    return std::move(found_);
  }

 private:
  const Peak& tallest() const { return found_.peaks.front(); }

  void climb(const Place& start, const Place& steps) {
    Ridge ridge(surface_, 0, start, steps[1]);
    const Line profile = [&](double along) { return ridge.at(along).height; };
    const Crest crest = climb_line(profile, start[0], steps[0], [&] { return is_known(ridge.top()); });
    if (!std::isfinite(crest.height)) return;
    found_.seen.push_back(ridge.top());
    if (is_known(ridge.top()) || (!found_.peaks.empty() && crest.height < tallest().top.height - minor_depth))
      return;

    Peak peak{ridge.top(), {width_of(profile, crest), 1}};
    const double along = peak.top.place[0];
    if (surface_.dimension() == 2 && std::isfinite(peak.widths[0])) {
      const Spot before = ridge.at(along - peak.widths[0]);
      const Spot after = ridge.at(along + peak.widths[0]);
      if (std::isfinite(before.height + after.height))
        peak.shear = (after.place[1] - before.place[1]) / (2 * peak.widths[0]);
      ridge.at(along);
      peak.widths[1] = ridge.width();
      if (std::abs(peak.shear) * peak.widths[0] < least_shear * peak.widths[1]) peak.shear = 0;
    }
    const auto lower = [&](const Peak& other) { return other.top.height < peak.top.height; };
    found_.peaks.insert(std::ranges::find_if(found_.peaks, lower), peak);
  }

  bool is_known(const Spot& spot) const {
    return std::ranges::any_of(found_.peaks, [&](const Peak& peak) {
      const auto [along, across] = peak.standardised(spot.place);
      return along * along + across * across < same_peak * same_peak && spot.height < peak.top.height + 1;
    });
  }

  std::vector<Start> scan(const Scatter& scatter) {
    std::vector<Spot> spots;
    for (std::size_t count = first_scatter;; count *= 4) {
      if (static_cast<double>(count) > surface_.allowance_left() / 2)
        throw Doubt{"the posterior has too many peaks to be sure of finding them all"};
      for (const Place& place : scatter(tallest().top.place, count - spots.size()))
        spots.push_back({place, surface_.height(place)});
      std::vector<Start> hills = hills_among(spots, surface_.dimension());
      if (hills.size() * points_per_hill * surface_.dimension() > count) continue;
      std::ranges::copy_if(spots, std::back_inserter(found_.seen),
                           [](const Spot& spot) { return std::isfinite(spot.height); });
      return hills;
    }
  }

  /// Finds the modes that lie where the priors never go, as when the data contradict them. A straight ray
  /// crosses any valley, and a ridge leads round corners.
  void look_outwards(const Peak& from, std::size_t axis, double direction) {
    follow(from, math::infinity, [&](double widths) {
      Place offset{};
      offset[axis] = direction * widths;
      const Place place = from.place_at(offset);
      return Spot{place, surface_.height(place)};
    });
    if (surface_.dimension() == 1) return;
    Ridge ridge(surface_, axis, from.top.place, from.widths[1 - axis]);
    follow(from, ridge_depth, [&](double widths) {
      return ridge.at(from.top.place[axis] + direction * widths * from.widths[axis]);
    });
  }

  /// Climbs from each rise on a `path`, which gives the spot so many widths out, until it falls by `depth`.
  void follow(const Peak& from, double depth, const std::function<Spot(double)>& path) {
    double last = from.top.height;
    double valley = last;
    bool has_climbed = false;
    for (double widths = same_peak; widths < farthest_widths; widths *= path_ratio) {
      const Spot next = path(widths);
      if (surface_.is_remote(next.place) || next.height < from.top.height - depth) return;
      if (next.height < std::exchange(last, next.height)) {
        valley = next.height;
        has_climbed = false;
      } else if (!has_climbed && next.height - valley > least_rise + 1e-6 * std::abs(next.height)) {
        climb(next.place, {from.widths[0] * widths / 8, from.widths[1]});
        has_climbed = true;
      }
    }
  }

  /// A model often cannot tell a parameter's sign, or which of two parameters is which.
  void reflect(const Peak& peak) {
    const auto [x, y] = peak.top.place;
    std::vector<Place> images{{-x, y}};
    if (surface_.dimension() == 2) images.insert(images.end(), {{x, -y}, {-x, -y}, {y, x}});
    for (const Place& image : images) {
      if (surface_.height(image) > peak.top.height - 4 * minor_depth) climb(image, peak.widths);
    }
  }

  void require_shape() const {
    if (found_.peaks.empty()) throw Doubt{"no peak of the density was found"};
    const Peak& peak = tallest();
    if (!std::isfinite(peak.widths[0] + peak.widths[1] + peak.shear) || surface_.is_remote(peak.top.place))
      throw Doubt{"the density does not fall away from its peak"};
    for (std::size_t axis = 0; axis < surface_.dimension(); ++axis) {
      if (peak.widths[axis] <= 1e-13 * std::abs(peak.top.place[axis]))
        throw Doubt{"the posterior is too narrow for the digits of its place"};
    }
  }

  void require_within_span(const Place& a, const Place& b) const {
    for (std::size_t axis = 0; axis < surface_.dimension(); ++axis) {
      if (surface_.is_logarithm(axis) && std::abs(a[axis] - b[axis]) > suspect_span)
        throw Doubt{"the density has a peak so far out that rounding may have made it"};
    }
  }

  Surface& surface_;
  Findings found_;
};

}  // namespace

Place Peak::standardised(const Place& place) const {
  const double along = place[0] - top.place[0];
  return {along / widths[0], (place[1] - top.place[1] - shear * along) / widths[1]};
}

Place Peak::place_at(const Place& standard) const {
  const double along = standard[0] * widths[0];
  return {top.place[0] + along, top.place[1] + (shear * along + standard[1] * widths[1])};
}

double Peak::log_volume() const { return std::log(widths[0]) + std::log(widths[1]); }

Findings search(Surface& surface, const Place& start, const Scatter& scatter) {
  return Search(surface).run(start, scatter);
}

}  // namespace bmi::sample::quadrature
