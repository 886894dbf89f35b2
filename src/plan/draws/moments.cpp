#include "plan/draws/moments.hpp"

#include <algorithm>
#include <cmath>

#include "target/tails/rays.hpp"

namespace bmi::plan {
namespace {

using target::Point;

/// Thousands of draws from a tail too heavy for an sd go this many sds from their mean.
constexpr double outlying = 7;

/// A quantity that grows as a lower power of the distance is taken to be bounded, or a logarithm. Either has
/// all its moments, however slowly the mass falls.
constexpr double lowest_power = 0.1;

// Growth and fall are often exactly equal, as in a Cauchy. These are the errors in measuring them: the share
// of the fall that quadrature's ridges may miss, and the error in a rate along a ray.
constexpr double ridge_error = 0.04;
constexpr double ray_error = 0.02;

// Distances along a ray. The rates are measured between the last two.
constexpr double reach = 14;
constexpr double near = 40;
constexpr double far = 140;

/// No quantity that is a low power of the parameters outgrows a density that falls faster.
constexpr double steepest = 8;

// A moment that diverges only where there is next to no mass still describes the posterior. These are the
// logs of the least integrands that matter: at the far end of a measured tail, and at `reach` along a ray.
constexpr double negligible_at_end = -18.4;
constexpr double negligible_at_reach = -9;

/// A quantity in a tail: the log of its distance from its median, in widths of its interval, at the outer of
/// two points; and that log's gain in each e-folding between them.
struct Growth {
  double size;
  double power;
};

/// `diverges(order, growth)` is asked only if the quantity grows as a power.
void clear_if(Quantity& quantity, const auto& inner, const auto& outer, double foldings,
              const auto& diverges) {
  const auto size_in = [&](const auto& column) {
    return std::log(std::abs(column.values.front() - quantity.median) / (quantity.upper - quantity.lower));
  };
  const Growth growth{size_in(outer), (size_in(outer) - size_in(inner)) / foldings};
  if (!std::isfinite(growth.power) || growth.power < lowest_power) return;
  if (diverges(1, growth)) quantity.mean = undefined;
  if (diverges(1, growth) || diverges(2, growth)) quantity.sd = quantity.mcse = undefined;
}

Point widths_about(const Point& centre, std::span<const Point> points) {
  Point widths;
  for (std::size_t i = 0; i < centre.size(); ++i) {
    Point distances;
    for (const Point& point : points) distances.push_back(std::abs(point[i] - centre[i]));
    std::ranges::sort(distances);
    widths.push_back(distances[distances.size() / 4]);
  }
  return widths;
}

}  // namespace

ReadPoint point_reader(Variables kept, const Readout& readout) {
  return [kept, &readout](std::span<const double> coordinates) {
    DrawTable table(kept, 1);
    table.resize(1);
    readout.record(table, 0, 0, {coordinates.size(), Point(coordinates.begin(), coordinates.end()), {{}}});
    return table.release();
  };
}

void clear_infinite_moments(std::span<const sample::quadrature::Tail> tails, std::size_t dimension,
                            const ReadPoint& read, std::span<Quantity> quantities) {
  for (const sample::quadrature::Tail& tail : tails) {
    const Draws inner = read(std::span(tail.near.place).first(dimension));
    const Draws outer = read(std::span(tail.far.place).first(dimension));
    const double fall = (tail.near.height - tail.far.height) / tail.foldings;
    const auto diverges = [&](int order, Growth growth) {
      return order * growth.power >= (1 - ridge_error) * fall &&
             tail.far.height + order * growth.size > negligible_at_end;
    };
    for (std::size_t i = 0; i < quantities.size(); ++i)
      clear_if(quantities[i], inner.columns[i], outer.columns[i], tail.foldings, diverges);
  }
}

void clear_infinite_moments(const target::Target& target, std::span<const Point> typical, bool has_gradient,
                            const ReadPoint& read, std::span<Quantity> quantities,
                            std::span<const std::size_t> suspects) {
  const auto density = target.density();
  Point gradient(target.dimension());
  const auto height = [&](const Point& point) {
    return has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
  };
  const Point& start = *std::ranges::max_element(typical, {}, height);
  const double top = height(start);
  const Point widths = widths_about(start, typical);
  std::vector<target::Ray> rays = axis_rays(target, start, widths, [](const target::Block&) { return true; });
  std::ranges::move(joint_rays(target, start, widths), std::back_inserter(rays));

  for (const target::Ray& ray : rays) {
    const double inner_height = height(ray.at(start, near)) - top;
    if (!(inner_height > -2 * steepest * near)) continue;
    const double outer_height = height(ray.at(start, far)) - top;
    const double fall = (inner_height - outer_height) / (far - near) - ray.spread();
    if (!(fall < steepest)) continue;

    const Draws inner = read(ray.at(start, near));
    const Draws outer = read(ray.at(start, far));
    const auto diverges = [&](int order, Growth growth) {
      const double net = order * growth.power - fall;
      const double at_far = outer_height + far * ray.spread() + order * growth.size;
      return net > -ray_error && at_far - net * (far - reach) > negligible_at_reach;
    };
    for (const std::size_t i : suspects)
      clear_if(quantities[i], inner.columns[i], outer.columns[i], far - near, diverges);
  }
}

std::vector<std::size_t> with_outliers(const Draws& draws, std::span<const Quantity> quantities) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const Quantity& quantity = quantities[i];
    const auto is_outlier = [&](double x) { return std::abs(x - quantity.mean) > outlying * quantity.sd; };
    if (quantity.sd > 0 && std::ranges::any_of(draws.columns[i].values, is_outlier)) found.push_back(i);
  }
  return found;
}

}  // namespace bmi::plan
