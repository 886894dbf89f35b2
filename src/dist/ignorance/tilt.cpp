#include "dist/ignorance/tilt.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

namespace bmi::dist {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

/// The errors in the first two moments of z, and the covariance of z and z². They are the gradient and the
/// Hessian of the entropy as a function of the tilt, which is convex and is least at the solution.
struct Moments {
  double first = 0, second = 0;
  double zz = 0, zq = 0, qq = 0;
};

/// Also sets the tilt's total.
Moments moments_under(Tilt& tilt, std::span<const Atom> atoms) {
  tilt.log_total = 0;
  double top = -infinity;
  for (const Atom& atom : atoms) top = std::max(top, atom.log_weight + tilt.log_density(atom.x));
  double total = 0;
  Moments m;
  for (const Atom& atom : atoms) {
    const double weight = std::exp(atom.log_weight + tilt.log_density(atom.x) - top);
    const double z = (atom.x - tilt.centre) / tilt.scale;
    const double q = z * z - 1;
    total += weight;
    m = {m.first + weight * z, m.second + weight * q, m.zz + weight * z * z, m.zq + weight * z * q,
         m.qq + weight * q * q};
  }
  tilt.log_total = top + std::log(total);
  const double first = m.first / total;
  const double second = m.second / total;
  return {first, second, m.zz / total - first * first, m.zq / total - first * second,
          m.qq / total - second * second};
}

/// Newton's method, with its step halved until the entropy does not rise.
std::optional<Tilt> minimise(std::span<const Atom> atoms, Tilt tilt, bool with_sd) {
  constexpr int most_steps = 300;
  constexpr double ridge = 1 + 1e-13;  // Two values make z and z² collinear.
  Moments m = moments_under(tilt, atoms);
  const auto error = [&] { return std::abs(m.first) + (with_sd ? std::abs(m.second) : 0); };
  for (int step = 0; step < most_steps && error() > 1e-13; ++step) {
    const double slope = m.zq / (m.zz * ridge);
    const double in_quadratic =
        with_sd ? (m.second - slope * m.first) / (m.qq * ridge + 1e-30 - slope * m.zq) : 0;
    const double in_linear = m.first / m.zz - slope * in_quadratic;
    const double allowed = tilt.entropy() + 1e-14 * (1 + std::abs(tilt.log_total));
    Tilt next = tilt;
    Moments there;
    double length = 1;
    do {
      next.linear = tilt.linear - length * in_linear;
      next.quadratic = tilt.quadratic - length * in_quadratic;
      there = moments_under(next, atoms);
      length /= 2;
    } while (!(next.entropy() <= allowed) && length > 1e-30);
    if (!(next.entropy() <= allowed)) break;
    tilt = next;
    m = there;
  }
  return error() < 1e-10 ? std::optional(tilt) : std::nullopt;
}

/// The extremes of the variance put all the mass on the outermost atoms, or on those next to the mean.
bool can_reach(std::span<const Atom> atoms, double mean, std::optional<double> sd) {
  double least = infinity, most = -infinity, below = infinity, above = infinity;
  for (const Atom& atom : atoms) {
    least = std::min(least, atom.x);
    most = std::max(most, atom.x);
    if (atom.x <= mean) below = std::min(below, mean - atom.x);
    if (atom.x >= mean) above = std::min(above, atom.x - mean);
  }
  if (mean < least || mean > most) return false;
  constexpr double slack = 1 + 1e-12;
  return !sd || (*sd * *sd * slack >= below * above && *sd * *sd <= slack * (mean - least) * (most - mean));
}

/// The peak of the entropy between two means, by bisection on its slope, which is that of -linear.
Tilt climb(std::span<const Atom> atoms, Tilt best, double low, double high) {
  constexpr int halvings = 48;
  const double start = best.centre;
  for (int step = 0; step < halvings; ++step) {
    const double middle = (low + high) / 2;
    const std::optional<Tilt> tilt = tilt_to(atoms, middle, best.scale);
    if (tilt && tilt->entropy() > best.entropy() - 1e-12) best = *tilt;
    const bool is_rising = tilt ? tilt->linear < 0 : middle < start;
    (is_rising ? low : high) = middle;
  }
  return best;
}

}  // namespace

std::vector<Atom> unit_rule() {
  constexpr int either_side = 104;
  constexpr double step = 1.0 / 32;
  std::vector<Atom> rule;
  for (int k = -either_side; k <= either_side; ++k) {
    const double log_odds = std::numbers::pi * std::sinh(k * step);
    const double weight = step * std::numbers::pi * std::cosh(k * step) / (2 + 2 * std::cosh(log_odds));
    rule.push_back({1 / (1 + std::exp(-log_odds)), std::log(weight)});
  }
  return rule;
}

double Tilt::log_density(double x) const {
  const double z = (x - centre) / scale;
  return z * (linear + quadratic * z) - log_total;
}

std::optional<Tilt> tilt_to(std::span<const Atom> atoms, double mean, std::optional<double> sd) {
  if (!can_reach(atoms, mean, sd)) return {};
  const auto [least, most] = std::ranges::minmax(atoms, {}, &Atom::x);
  const double nearer = std::min(mean - least.x, most.x - mean);
  return minimise(atoms, {mean, sd.value_or(nearer > 0 ? nearer : 1)}, sd.has_value());
}

std::vector<Tilt> tilts_to_sd(std::span<const Atom> atoms, double sd) {
  // The entropy may have a peak at each value and between each pair. Beyond some, they merge or tie.
  constexpr std::size_t most_gaps = 32;
  constexpr int per_gap = 8;
  const std::size_t gaps = std::min(atoms.size() - 1, most_gaps);
  const auto end = [&](std::size_t gap) { return atoms[gap * (atoms.size() - 1) / gaps].x; };
  std::vector<double> means;
  for (std::size_t gap = 0; gap < gaps; ++gap) {
    for (int k = 0; k < per_gap; ++k) means.push_back(std::lerp(end(gap), end(gap + 1), 1.0 * k / per_gap));
  }
  means.push_back(atoms.back().x);
  std::vector<std::optional<Tilt>> tilts;
  for (const double mean : means) tilts.push_back(tilt_to(atoms, mean, sd));
  const auto entropy = [&](std::size_t i) { return tilts[i] ? tilts[i]->entropy() : -infinity; };

  std::vector<Tilt> peaks;
  double highest = -infinity;
  for (std::size_t i = 1; i + 1 < means.size(); ++i) {
    if (entropy(i) <= entropy(i - 1) || entropy(i) < entropy(i + 1)) continue;
    peaks.push_back(climb(atoms, *tilts[i], means[i - 1], means[i + 1]));
    highest = std::max(highest, peaks.back().entropy());
  }
  std::erase_if(peaks, [&](const Tilt& peak) { return peak.entropy() < highest - 1e-11; });
  return peaks;
}

}  // namespace bmi::dist
