#pragma once

#include <functional>

// Searches along one axis, from values alone and at any scale, so that kinks, jumps and walls do no harm.

namespace bmi::sample::quadrature {

/// A log density along a line; -inf where there is none.
using Line = std::function<double(double)>;

struct Crest {
  double at = 0;
  double height = 0;
  double step = 0;  ///< Suits another search near this one.
};

/// A local maximum uphill of `start`, to within a fraction of a unit of height, unless told to `stop`.
Crest climb_line(const Line& line, double start, double step, const std::function<bool()>& stop = {});

/// The sd of a normal that falls away from `crest` about as fast as `line` does; infinite if it never falls.
double width_of(const Line& line, const Crest& crest);

}  // namespace bmi::sample::quadrature
