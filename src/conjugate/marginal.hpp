#pragma once

#include <optional>

#include "conjugate/layer.hpp"
#include "conjugate/weights.hpp"

namespace bmi::conjugate {

/// The integral of a prior times a likelihood L, as L(`anchor`) exp(`log_ratio`).
///
/// The anchor is near the likelihood's peak. So the model's own densities supply its constants, and neither
/// factor has terms that grow as count × log(count) and then cancel.
struct Marginal {
  Expr anchor;
  Expr log_ratio;  ///< A scalar.
  Layer posterior;
};

/// Empty unless a likelihood with these weights keeps the layer in its family, whatever the other unknowns
/// are.
std::optional<Marginal> integrate(const Layer& prior, const Weights& weights);

}  // namespace bmi::conjugate
