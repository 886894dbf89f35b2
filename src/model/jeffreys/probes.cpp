#include "model/jeffreys/probes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/rng.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "model/jeffreys/range.hpp"

namespace bmi::model {
namespace {

using graph::infinity;

/// Powers of ten, close enough that one falls wherever a link function bends.
constexpr double orders[] = {0, 0.5, -0.5, 0.1,  1.5, -1.5, 3,    -3,    4.5, -4.5,
                             6, -6,  7.5,  -7.5, 9,   -9,   10.5, -10.5, 12,  -12};
constexpr std::size_t fewest_points = 4;

Values each(Expr x, Expr like) { return exec::evaluate(broadcast(x, like->shape)); }

/// Values of one order of magnitude. Those of the first probe are all alike, and every other probe is
/// positive.
class Scatter {
 public:
  explicit Scatter(std::size_t probe) : probe_(probe), rng_(0, "jeffreys", probe) {}

  double between(double lower, double upper) {
    constexpr double closest = 1e-6;  // Any closer to a bound, the distance from it has too few digits.
    const double size = probe_ == 0 ? 1 : std::pow(10.0, orders[probe_] + rng_.uniform() - 0.5);
    if (upper - lower < infinity)
      return std::lerp(lower, upper, std::clamp(size / (1 + size), closest, 1 - closest));
    if (lower > -infinity) return lower + size + closest * std::abs(lower);
    if (upper < infinity) return upper - size - closest * std::abs(upper);
    return probe_ % 2 == 1 && rng_.uniform() < 0.5 ? -size : size;
  }

  std::vector<double> of_subject(const Probes::Subject& subject) {
    const Values lower = each(subject.lower, subject.value);
    const Values upper = each(subject.upper, subject.value);
    std::vector<double> values;
    for (std::size_t i = 0; i < lower->size(); ++i) values.push_back(between((*lower)[i], (*upper)[i]));
    return values;
  }

  std::vector<double> of_site(const Site& site) {
    using Kind = dist::Support::Kind;
    const graph::Range range = site.value->range;
    std::vector<double> values(site.value->size);
    for (double& x : values) x = between(range.lower, range.upper);
    if (range.whole) std::ranges::transform(values, values.begin(), [](double x) { return std::round(x); });
    const Kind kind = dist::support(*site.value->graph, site.distribution).kind;
    if (kind == Kind::real || kind == Kind::integer) return values;

    const std::size_t length = site.value->shape.back();
    const double correlation = between(0, 0.9);
    const double variance = kind == Kind::correlation ? 1 : between(0, infinity);
    for (std::size_t first = 0; first < values.size(); first += length) {
      const std::span row = std::span(values).subspan(first, length);
      const double total = std::accumulate(row.begin(), row.end(), 0.0);
      if (kind == Kind::ascending) std::ranges::sort(row);
      if (kind == Kind::simplex)
        std::ranges::transform(row, row.begin(), [&](double x) { return x / total; });
      if (kind != Kind::correlation && kind != Kind::positive_definite) continue;
      std::ranges::fill(row, variance * correlation);
      row[first / length % length] = variance;
    }
    return values;
  }

 private:
  std::size_t probe_;
  Rng rng_;
};

std::vector<Expr> inputs_with_subjects_first(std::span<const Probes::Subject> subjects, Expr terms) {
  std::vector<Expr> inputs;
  for (const Probes::Subject& subject : subjects) inputs.push_back(subject.value);
  for (const Expr input : graph::inputs_of(terms)) {
    if (std::ranges::count(inputs, input) == 0) inputs.push_back(input);
  }
  return inputs;
}

/// Its outputs are the gradient in each subject, the value and the least pivot.
exec::Program program_for(const Determinant& determinant, std::span<const Expr> inputs,
                          std::size_t subjects) {
  std::vector<Expr> outputs = graph::gradient(determinant.terms, inputs.first(subjects));
  outputs.push_back(sum(determinant.terms));
  outputs.push_back(determinant.least_pivot);
  return {inputs, outputs};
}

/// The slopes of the logs of the two factors of `Powers`, when their powers are 1.
std::pair<double, double> unit_slopes(double x, double lower, double upper) {
  if (lower == -infinity && upper == infinity) return {1, 0};
  return {1 / (x - lower), -1 / (upper - x)};
}

/// Powers are mostly simple fractions, which are then given exactly.
double tidied(double power) {
  const double fraction = std::round(power * 120) / 120 + 0.0;
  return std::abs(power - fraction) < 1e-7 ? fraction : power;
}

}  // namespace

Probes::Probes(const Model& model, std::vector<Subject> subjects, const Determinant& determinant)
    : subjects_(std::move(subjects)),
      inputs_(inputs_with_subjects_first(subjects_, determinant.terms)),
      machine_(program_for(determinant, inputs_, subjects_.size())) {
  for (const Subject& subject : subjects_) {
    poles_.emplace_back(each(subject.lower_pole, subject.value), each(subject.upper_pole, subject.value));
  }
  for (std::size_t k = 0; k < std::size(orders); ++k) {
    Scatter scatter(k);
    Arrays values;
    for (std::size_t i = 0; i < inputs_.size(); ++i) {
      values.push_back(i < subjects_.size()
                           ? scatter.of_subject(subjects_[i])
                           : scatter.of_site(*std::ranges::find(model.sites, inputs_[i], &Site::value)));
    }
    if (std::optional<Point> point = probe(std::move(values))) points_.push_back(std::move(*point));
  }
}

std::optional<Probes::Point> Probes::probe(Arrays values) {
  for (std::size_t i = 0; i < values.size(); ++i) std::ranges::copy(values[i], machine_.input(i).begin());
  machine_.run();
  const double value = machine_.output(subjects_.size())[0];
  const double least_pivot = machine_.output(subjects_.size() + 1)[0];
  if (!std::isfinite(value)) return {};
  Point point{std::move(values), {}, 1e-7 + 1e-14 * (std::abs(value) + 1 / least_pivot)};
  for (std::size_t i = 0; i < subjects_.size(); ++i) {
    const std::span<const double> slopes = machine_.output(i);
    if (!std::ranges::all_of(slopes, [](double slope) { return std::isfinite(slope); })) return {};
    point.slopes.emplace_back(slopes.begin(), slopes.end());
  }
  return point;
}

/// Slopes are compared per unit of the log of the distance from the nearest pole, or else from 0.
bool Probes::has_slopes(const Point& point, std::size_t subject, std::span<const double> expected,
                        double tolerance) const {
  const auto& [lower, upper] = poles_[subject];
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double x = point.values[subject][i];
    const double distance = std::min(x - (*lower)[i], (*upper)[i] - x);
    const double unit = 1 / (distance < infinity ? distance : std::abs(x));
    if (!(std::abs(point.slopes[subject][i] - expected[i]) <= tolerance * (unit + std::abs(expected[i]))))
      return false;
  }
  return true;
}

std::optional<Powers> Probes::powers(std::size_t subject) const {
  if (points_.size() < fewest_points) return {};
  const Expr value = subjects_[subject].value;
  const auto basis = [&](const Point& point, std::size_t i) {
    return unit_slopes(point.values[subject][i], (*poles_[subject].first)[i], (*poles_[subject].second)[i]);
  };
  std::vector<double> from_lower(value->size);
  std::vector<double> from_upper(value->size);
  for (std::size_t i = 0; i < value->size; ++i) {
    const auto [a, b] = basis(points_[1], i);
    const auto [c, d] = basis(points_[2], i);
    const double first = points_[1].slopes[subject][i];
    const double second = points_[2].slopes[subject][i];
    if (a != 0) from_lower[i] = tidied(b == 0 ? first / a : (first * d - second * b) / (a * d - b * c));
    if (b != 0) from_upper[i] = tidied((first - a * from_lower[i]) / b);
  }
  std::vector<double> expected(value->size);
  for (const Point& point : points_) {
    for (std::size_t i = 0; i < value->size; ++i) {
      const auto [a, b] = basis(point, i);
      expected[i] = a * from_lower[i] + b * from_upper[i];
    }
    if (!has_slopes(point, subject, expected, point.tolerance)) return {};
  }
  return Powers{as_constant(value->graph->constant(value->shape, std::move(from_lower))),
                as_constant(value->graph->constant(value->shape, std::move(from_upper)))};
}

bool Probes::separates(Expr other, std::span<const std::size_t> subjects) {
  const std::size_t place = place_of(other);
  std::size_t agreeing = 0;
  for (const Point& point : std::span(points_).subspan(1)) {
    Arrays values = point.values;
    values[place] = points_[0].values[place];
    const std::optional<Point> moved = probe(std::move(values));
    if (!moved) continue;
    for (const std::size_t subject : subjects) {
      if (!has_slopes(point, subject, moved->slopes[subject], point.tolerance + moved->tolerance))
        return false;
    }
    ++agreeing;
  }
  return agreeing >= fewest_points;
}

Expr Probes::typical(Expr input) const {
  return input->graph->constant(input->shape, points_[0].values[place_of(input)]);
}

std::size_t Probes::place_of(Expr input) const {
  return static_cast<std::size_t>(std::ranges::find(inputs_, input) - inputs_.begin());
}

}  // namespace bmi::model
