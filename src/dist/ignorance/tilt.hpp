#pragma once

#include <optional>
#include <span>
#include <vector>

// The distribution of greatest entropy with a given mean and sd is uniform, tilted by exp(linear z +
// quadratic z²), where z = (x - mean) / sd. Sums over values and integrals by quadrature are solved alike.

namespace bmi::dist {

/// A value or a node of a quadrature rule.
struct Atom {
  double x = 0;
  double log_weight = 0;
};

/// The tanh-sinh rule on [0, 1], whose nodes crowd towards the ends, where a tilted density has its peaks.
std::vector<Atom> unit_rule();

struct Tilt {
  double centre = 0;
  double scale = 1;
  double linear = 0;
  double quadratic = 0;
  double log_total = 0;  ///< Of the tilted weights.

  double log_density(double x) const;
  double entropy() const { return log_total - quadratic; }
};

/// The tilt that gives this mean, and this sd if there is one; nothing if none does.
std::optional<Tilt> tilt_to(std::span<const Atom> atoms, double mean, std::optional<double> sd);

/// Those of greatest entropy that give this sd with any mean. The atoms are in ascending order.
std::vector<Tilt> tilts_to_sd(std::span<const Atom> atoms, double sd);

}  // namespace bmi::dist
