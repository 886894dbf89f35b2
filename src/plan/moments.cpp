#include "plan/moments.hpp"

#include <algorithm>
#include <cmath>

#include "target/tails/rays.hpp"

namespace bmi::plan {
namespace {

using target::Point;

/// Thousands of draws from a tail too heavy for an sd go this many sds from their mean.
constexpr double outlying = 7;

// Distances along a ray. The rates are measured between the last two.
constexpr double reach = 14;
constexpr double near = 40;
constexpr double far = 140;

/// Parameters that are drawn afresh at each point blur a rate by less than this.
constexpr double blur = 0.05;

/// No quantity that is a low power of the parameters outgrows a density that falls faster.
constexpr double steepest = 8;

/// A tail matters if the moment's integrand at `reach` is within this of its logarithm in the bulk.
constexpr double negligible = 9;

std::vector<std::size_t> with_outliers(const Draws& draws, std::span<const Quantity> quantities) {
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < quantities.size(); ++i) {
    const Quantity& quantity = quantities[i];
    const auto is_outlier = [&](double x) { return std::abs(x - quantity.mean) > outlying * quantity.sd; };
    if (quantity.sd > 0 && std::ranges::any_of(draws.columns[i].values, is_outlier)) found.push_back(i);
  }
  return found;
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

void clear_infinite_moments(const Problem& problem, const target::Target& target, const Readout& readout,
                            Chains& chains, bool has_gradient, std::span<Quantity> quantities) {
  const std::vector<std::size_t> suspects = with_outliers(chains.table().draws(), quantities);
  if (suspects.empty()) return;
  const auto density = target.density();
  Point gradient(target.dimension());
  const auto height = [&](const Point& point) {
    return has_gradient ? density->value_and_gradient(point, gradient) : density->value(point);
  };
  const std::vector<Point> typical = chains.typical();
  const Point& start = *std::ranges::max_element(typical, {}, height);
  const Point widths = widths_about(start, typical);
  std::vector<target::Ray> rays = axis_rays(target, start, widths, [](const target::Block&) { return true; });
  std::ranges::move(joint_rays(target, start, widths), std::back_inserter(rays));

  for (const target::Ray& ray : rays) {
    const Point inner = ray.at(start, near);
    const Point outer = ray.at(start, far);
    const double inner_height = height(inner);
    if (!(inner_height > height(start) - 2 * steepest * near)) continue;
    const double rate = (height(outer) - inner_height) / (far - near) + ray.spread();
    if (!(rate > -steepest)) continue;
    const double level = inner_height + near * ray.spread() - height(start);

    sample::Trace ends{start.size(), inner, {{}, {}}};
    ends.positions.insert(ends.positions.end(), outer.begin(), outer.end());
    DrawTable table(problem.kept, 1);
    table.resize(ends.size());
    readout.record(table, 0, 0, ends);
    for (const std::size_t i : suspects) {
      Quantity& quantity = quantities[i];
      const std::vector<double>& values = table.draws().columns[i].values;
      const double size = std::log(std::abs(values[0]) / (quantity.upper - quantity.lower));
      const double growth = std::log(std::abs(values[1] / values[0])) / (far - near);
      const auto diverges = [&](int order) {
        const double net = rate + order * growth;
        return std::isfinite(net) && net > -blur && level + order * size - net * (near - reach) > -negligible;
      };
      if (diverges(1)) quantity.mean = undefined;
      if (diverges(1) || diverges(2)) quantity.sd = quantity.mcse = undefined;
    }
  }
}

}  // namespace bmi::plan
