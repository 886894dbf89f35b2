#pragma once

#include <optional>

#include "model/model.hpp"
#include "target/transform.hpp"

namespace bmi::target {

/// A layer of a hierarchy, standardised given its parents.
///
/// If what lies below an element acts as one normal `estimate` with some `precision`, then the element's
/// conditional posterior is known, and its coordinate is the distance from that posterior's mean in its own
/// standard deviations. A precision of 0 gives the non-centred form and a large one the centred. The map is
/// exact whatever the two are; they decide only how evenly the posterior is spread.
struct Centring {
  Transform transform;
  Expr prior;  ///< Replaces the site's log density: with `transform.log_jacobian`, it is the coordinates'.
  Expr precision;    ///< An input with the shape of the site.
  Expr estimate;     ///< Likewise.
  Expr is_relative;  ///< A scalar input: 1 if the estimates are distances from the `anchor`, and else 0.
  Expr anchor;       ///< The location, or its mean over the layer.
  bool is_anchor_a_mean = false;
  bool of_log = false;  ///< It is the log of the value that is standardised.
  Expr spread;          ///< Roughly the conditional standard deviation of each element.
};

/// Empty unless the site is of a location-scale family, on all its support, with a scale that is unknown or
/// a location that follows its own earlier elements.
std::optional<Centring> centring_for(const model::Site& site, const dist::Support& support);

}  // namespace bmi::target
