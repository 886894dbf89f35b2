#include "target/tails/cone.hpp"

#include <algorithm>
#include <cmath>

#include "target/tails/basis.hpp"

// Let b be the sum of the rows that have leeway, each turned the way that it may go. Its projection on the
// cone of allowed directions is zero only if there is no answer (Stiemke's lemma), and is the residual of a
// non-negative least squares problem, which is solved by the active set method of Lawson and Hanson.

namespace bmi::target {
namespace {

constexpr double rounding = 1e-11;

/// The least squares fit of a vector by some others, kept as the others come and go.
class ActiveSet {
 public:
  explicit ActiveSet(Point b) : b_(std::move(b)), residual_(b_) {}

  /// The shortest b + Σ weight × normal, for weights that are not negative.
  const Point& residual() const { return residual_; }

  void add(Point normal) {
    normals_.push_back(std::move(normal));
    weights_.push_back(0);
    for (;;) {
      const Point wanted = solve();
      // Move towards the unconstrained weights until one reaches zero, and drop that.
      double share = 1;
      std::size_t blocking = wanted.size();
      for (std::size_t i = 0; i < wanted.size(); ++i) {
        if (wanted[i] >= 0 || weights_[i] / (weights_[i] - wanted[i]) >= share) continue;
        share = weights_[i] / (weights_[i] - wanted[i]);
        blocking = i;
      }
      for (std::size_t i = 0; i < wanted.size(); ++i) weights_[i] += share * (wanted[i] - weights_[i]);
      if (blocking == wanted.size()) return;
      normals_.erase(normals_.begin() + static_cast<std::ptrdiff_t>(blocking));
      weights_.erase(weights_.begin() + static_cast<std::ptrdiff_t>(blocking));
      basis_.truncate(blocking);
      triangle_.resize(blocking);
    }
  }

 private:
  Point solve() {
    while (triangle_.size() < normals_.size()) {
      Point rest = normals_[triangle_.size()];
      Point& column = triangle_.emplace_back(basis_.remove_from(rest));
      column.push_back(basis_.add(std::move(rest)));
    }
    residual_ = b_;
    Point weights = basis_.remove_from(residual_);
    for (std::size_t j = weights.size(); j-- > 0;) {
      weights[j] /= -triangle_[j][j];
      for (std::size_t i = 0; i < j; ++i) weights[i] += triangle_[j][i] * weights[j];
    }
    return weights;
  }

  Point b_;
  Point residual_;
  std::vector<Point> normals_;
  Point weights_;
  Basis basis_;
  std::vector<Point> triangle_;  ///< Each normal, in the basis.
};

}  // namespace

Point direction_within(const Design& a, std::span<const Leeway> leeway) {
  const Point units = a.column_units();
  const auto product = [&](Design::Row row, const Point& direction) {
    double total = 0;
    double size = 0;
    for (std::size_t k = row.first; k < row.end; ++k) {
      total += a.values[k] * direction[a.columns[k]];
      size += std::abs(a.values[k] * direction[a.columns[k]]);
    }
    return std::abs(total) > 1e-14 * size ? total : 0;
  };
  const auto unscaled = [&](Point direction) {
    for (std::size_t j = 0; j < a.width; ++j) direction[j] /= units[j];
    return direction;
  };

  Point b(a.width);
  for (const Design::Row row : a.rows) {
    const double sign = (leeway[row.number].up ? 1 : 0) - (leeway[row.number].down ? 1 : 0);
    for (std::size_t k = row.first; k < row.end; ++k)
      b[a.columns[k]] += sign * a.values[k] / units[a.columns[k]];
  }
  const double initial = length_of(b);
  ActiveSet active(std::move(b));
  for (std::size_t step = 0; step < 10 * a.width + 10; ++step) {
    const double length = length_of(active.residual());
    if (!(length > rounding * initial)) break;
    Point direction = unscaled(active.residual());
    const Design::Row* worst = nullptr;
    double excess = 0;
    double largest = 0;
    for (const Design::Row& row : a.rows) {
      const double move = product(row, direction);
      largest = std::max(largest, std::abs(move));
      if (std::abs(move) <= std::abs(excess) || (move > 0 ? leeway[row.number].up : leeway[row.number].down))
        continue;
      worst = &row;
      excess = move;
    }
    if (largest == 0) break;
    if (std::abs(excess) <= rounding * largest) {
      for (std::size_t j = 0; j < a.width; ++j)
        direction[j] = std::abs(active.residual()[j]) > rounding * length ? direction[j] / largest : 0;
      return direction;
    }
    Point normal = a.dense(*worst, units);
    for (double& x : normal) x *= excess > 0 ? -1 : 1;
    active.add(std::move(normal));
  }
  return {};
}

}  // namespace bmi::target
