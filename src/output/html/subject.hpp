#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/report.hpp"

namespace bmi::output::html {

using Quantities = std::vector<const Quantity*>;

/// The part of a fit that is to be drawn, and what is known of it. What it is made from must outlive it.
class Subject {
 public:
  /// `variables` are those to draw; none is all.
  Subject(const Fit& fit, const Background& background, std::span<const std::string> variables = {});

  const Fit& fit() const { return fit_; }
  const Draws& draws() const { return draws_; }

  /// The elements of each variable, in order.
  const std::vector<Quantities>& variables() const { return variables_; }

  /// The draws of a quantity or of a sampler's column; empty if there are none.
  std::span<const double> draws_of(std::string_view name) const;

  bool has_priors() const { return background_.priors.has_value(); }

  /// Null if it is not known.
  const Quantity* prior_of(const Quantity& quantity) const;

  using Test = bool (*)(const Quantity&);

  /// At most `room` of the quantities that are `wanted`, in their own order. The variables take turns, so a
  /// long array does not crowd out the rest. With `worst_first`, the worst mixed are the first to be taken.
  Quantities choose(std::size_t room, Test wanted, bool worst_first) const;

  /// " 12 of the 300 quantities are shown.", or nothing if that is all that are `wanted`.
  std::string shortfall(std::size_t shown, Test wanted) const;

 private:
  const Fit& fit_;
  const Background& background_;
  const Draws& draws_;
  std::vector<Quantities> variables_;
};

/// The places of at most `room` of `count` things, evenly spaced from the first to the last.
std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t room);

/// "95% interval".
std::string interval_name(const Fit& fit);

}  // namespace bmi::output::html
