#include "sample/quadrature/line.hpp"

#include <algorithm>
#include <cmath>

#include "math/constants.hpp"

namespace bmi::sample::quadrature {
namespace {

/// A climb is over when it can gain no more than this.
constexpr double tolerance = 0.3;

/// Heights that differ by less than this say nothing of the way up.
constexpr double slight = 1e-3;

/// A few times the spacing of doubles.
double resolution(double at) { return 1e-15 * std::abs(at); }

/// Three points in order, of which the middle one ends as the highest.
class Bracket {
 public:
  Bracket(const Line& line, double start, const std::function<bool()>& stop)
      : line_(line), stop_(stop), best_(probe(start)) {}

  /// Strides uphill until both ends are lower. False if they never are.
  bool enclose(double step) {
    constexpr int most_strides = 80;
    constexpr int most_blind_strides = 6;
    low_ = probe(best_.at - step);
    high_ = probe(best_.at + step);
    for (int stride = 0; stride < most_strides && !is_stopped(); ++stride) {
      step *= 3;
      if (is_level_with(low_) && is_level_with(high_)) {
        if (best_.height == -math::infinity && stride == most_blind_strides) return false;
        low_ = probe(best_.at - step);
        high_ = probe(best_.at + step);
      } else if (best_.height >= std::max(low_.height, high_.height)) {
        return true;
      } else if (high_.height > low_.height) {
        low_ = best_, best_ = high_, high_ = probe(best_.at + step);
      } else {
        high_ = best_, best_ = low_, low_ = probe(best_.at - step);
      }
    }
    return false;
  }

  /// Closes in by parabolas while they gain, and by golden sections when they do not.
  void tighten() {
    constexpr int most_probes = 120;
    constexpr int patience = 8;
    constexpr double golden = 0.382;
    for (int count = 0, idle = 0; count < most_probes && !is_stopped(); ++count) {
      const double left = best_.at - low_.at;
      const double right = high_.at - best_.at;
      const double left_fall = best_.height - low_.height;
      const double right_fall = best_.height - high_.height;
      // The most that a concave function could gain; which stays large beside a wall or a jump.
      if (std::max(left_fall * right / left, right_fall * left / right) < tolerance) return;
      if (idle >= patience && std::min(left_fall, right_fall) < tolerance) return;
      if (left + right <= resolution(best_.at)) return;

      const double longer = right > left ? right : -left;
      const double bend = 2 * (left_fall / left + right_fall / right) / (left + right);
      const double to_vertex = left_fall / left / bend - left / 2;
      const double shortest = 0.5 / std::sqrt(bend);
      double offset = golden * longer;
      if (std::abs(to_vertex) < shortest && idle < 2) {
        offset = std::copysign(std::min(shortest, std::abs(longer) / 2), longer);
      } else if (std::isfinite(bend) && std::isfinite(to_vertex) && idle == 0) {
        offset = to_vertex;
      }

      const Probe next = probe(best_.at + offset);
      idle = next.height > best_.height + tolerance / 10 ? 0 : idle + 1;
      if (next.height > best_.height) {
        (offset > 0 ? low_ : high_) = best_;
        best_ = next;
      } else {
        (offset > 0 ? high_ : low_) = next;
      }
    }
  }

  Crest crest(double step) const { return {best_.at, best_.height, step}; }
  double half_length() const { return (high_.at - low_.at) / 2; }

 private:
  struct Probe {
    double at = 0;
    double height = 0;
  };

  Probe probe(double at) const { return {at, line_(at)}; }
  bool is_stopped() const { return stop_ && stop_(); }

  bool is_level_with(const Probe& other) const {
    return other.height == best_.height || std::abs(other.height - best_.height) < slight;
  }

  const Line& line_;
  const std::function<bool()>& stop_;
  Probe best_;
  Probe low_;
  Probe high_;
};

/// The width on the side of the crest that `step` points to.
double half_width(const Line& line, const Crest& crest, double step) {
  constexpr int most_probes = 40;
  constexpr double most_factor = 16;
  double inside = 0;
  double outside = math::infinity;
  double distance = std::abs(step);
  for (int count = 0; count < most_probes && outside > 1.5 * inside; ++count) {
    const double fall = crest.height - line(crest.at + std::copysign(distance, step));
    if (fall >= 0.5 && fall <= 3) return distance / std::sqrt(2 * fall);
    (fall < 1 ? inside : outside) = distance;
    if (outside <= resolution(crest.at)) return 0;
    distance = inside > 0 && std::isfinite(outside)
                   ? std::sqrt(inside) * std::sqrt(outside)
                   : distance * std::clamp(1 / std::sqrt(std::max(fall, 0.0)), 1 / most_factor, most_factor);
  }
  return outside;
}

}  // namespace

Crest climb_line(const Line& line, double start, double step, const std::function<bool()>& stop) {
  step = std::max(step, resolution(start));
  Bracket bracket(line, start, stop);
  if (!bracket.enclose(step)) return bracket.crest(step);
  bracket.tighten();
  return bracket.crest(bracket.half_length());
}

double width_of(const Line& line, const Crest& crest) {
  return (half_width(line, crest, -2 * crest.step) + half_width(line, crest, 2 * crest.step)) / 2;
}

}  // namespace bmi::sample::quadrature
