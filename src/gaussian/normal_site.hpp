#pragma once

#include <optional>

#include "model/model.hpp"

namespace bmi::gaussian {

using graph::Expr;
using model::Site;

/// A site which says that `outcome - mean` is `scale` times standard normals.
struct NormalSite {
  Expr outcome;  ///< The site's value, or the log of a lognormal's.
  Expr mean;     ///< With the shape of the outcome.
  Expr scale;    ///< Shared by the batch, or one for each member. For a vector it is a triangular matrix.
  bool is_vector = false;
  Expr log_jacobian;  ///< Of the outcome in the site's value, summed.
};

/// Empty unless the site is normal, lognormal or multivariate normal.
std::optional<NormalSite> as_normal(const Site& site);

/// Whether the site is a parameter with a constant density on the whole line.
bool is_flat(const Site& site);

/// The log of a standard normal's normalising constant.
double log_root_two_pi();

/// A factor that stands in for some of `site`.
Site factor_for(const Site& site, Expr log_density);

/// What the site requires of its arguments that the parameters can break.
std::vector<Expr> conditions_of(const Site& site);

/// A factor that rules out whatever breaks such a condition.
Site wall_for(const Site& site, Expr holds);

/// Whether `x` depends on a discrete parameter. Its Gibbs steps need the terms that it touches kept apart.
bool has_whole_input(Expr x);

}  // namespace bmi::gaussian
