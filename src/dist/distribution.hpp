#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/rng.hpp"
#include "dist/family.hpp"

namespace bmi::dist {

/// A family with its arguments: a batch of independent distributions.
///
/// An argument has either the axes of its domain alone, when the batch shares it, or the batch's axes and
/// then those. The same goes for parts, and for the `x` of the functions below, with the axes of an outcome.
/// The part of `ordered` is the exception: its batch ends with the axis that is ordered.
struct Distribution {
  const Family* family = nullptr;
  std::vector<Expr> args;  ///< One for each of the family's parameters.
  std::vector<Distribution> parts;
  std::size_t length = 0;  ///< Of the axis that `ordered` orders, which shared arguments do not show.
};

/// Where the outcomes lie.
struct Support {
  enum class Kind { real, integer, real_vector, ascending, simplex, counts, correlation, positive_definite };
  Kind kind = Kind::real;
  /// Inclusive bounds on each element: scalars, or of the outcomes' shape. Empty where there is none.
  Expr lower;
  Expr upper;
  bool has_atoms = false;  ///< A real outcome with mass at single points, which cannot be a parameter.
};

/// Something that the arguments must satisfy.
struct Requirement {
  Expr holds;               ///< A condition: a scalar, or one for each member of the batch.
  Expr subject;             ///< The argument at fault.
  std::string description;  ///< "the sd of normal must be positive"

  /// It is about the form of an array (a sum of 1, symmetry, order), which no range can prove. So its being
  /// listed is no sign that it can fail.
  bool is_structural = false;
};

/// A distribution of the catalogue, in its positional parameterisation.
Distribution named(std::string_view name, std::vector<Expr> args, std::vector<Distribution> parts = {});

/// Why the sizes of the arguments do not fit one another, or the parts do not suit; empty if all is well.
std::string misfit(const Distribution& d);

/// The axes of one outcome. A `size` argument must be a literal constant.
Shape event_shape(const Distribution& d);

/// The axes of the batch: none if every argument is shared.
Shape batch_shape(const Distribution& d);

/// Where a parameter with this prior lives.
Support support(Graph& graph, const Distribution& d);

/// Those of `d` and of its parts, less the ones that ranges prove.
std::vector<Requirement> requirements(const Distribution& d);

/// Whether each `x` is an outcome that `d` can give: a condition with the shape of the batch, or a scalar.
/// Each term of the conjunction is listed, so that those that do not vary can be checked against the data.
std::vector<Requirement> outcome_requirements(const Distribution& d, Expr x);

/// The log density or log mass, with all its constants, for each member of the batch. It is -inf where `x`
/// is outside the support or a requirement fails. The exception is a continuous value that varies and is
/// proven not to be negative, such as a scale with a positive prior: it is taken to be positive, and at 0
/// a NaN stands for -inf.
Expr log_density(const Distribution& d, Expr x);

/// The same without its guards, for a caller who knows that both kinds of requirement hold.
Expr unguarded_log_density(const Distribution& d, Expr x);

/// Whether the functions below apply: the outcome is a scalar and the total mass is 1. They are NaN where a
/// requirement fails.
bool has_cdf(const Distribution& d);
Expr log_cdf(const Distribution& d, Expr x);   ///< log P(X <= x)
Expr log_ccdf(const Distribution& d, Expr x);  ///< log P(X > x)
Expr quantile(const Distribution& d, Expr p);  ///< The least x with P(X <= x) >= p.

/// An outcome as location + scale * z, where the distribution of z depends on neither. Each has the shape of
/// an argument: shared by the batch, or one for each member. For a vector, `scale` is a lower triangular
/// matrix.
struct LocationScale {
  Expr location;
  Expr scale;
  bool of_log = false;  ///< It is the log of the outcome that is location + scale * z.
};

/// Empty unless `d` is of a location-scale family with no bounds.
std::optional<LocationScale> location_scale(const Distribution& d);

/// Such a `d` with location 0 and scale 1.
Distribution standardised(Distribution d);

/// Whether the density is known to integrate to 1.
bool is_normalised(const Distribution& d);

/// One outcome for each member of `batch`, in order. `d` must be normalised, and no argument may vary.
/// An outcome is NaN where a requirement fails. Only a multinomial needs `totals`: a scalar, or one a member.
std::vector<double> draw(const Distribution& d, const Shape& batch, Rng& rng, Expr totals = {});

}  // namespace bmi::dist
