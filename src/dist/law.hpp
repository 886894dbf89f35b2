#pragma once

#include "dist/distribution.hpp"
#include "dist/formula.hpp"
#include "dist/information.hpp"
#include "dist/noise.hpp"

// All that the file of one distribution needs. It writes formulas for valid arguments and for outcomes inside
// the support; `guarded.hpp` adds the rest.

namespace bmi::dist {

using Requirements = std::vector<Requirement>;
using Squares = std::vector<Square>;

/// A distribution's arguments, by name.
struct Arguments {
  Graph& graph;
  const Distribution& distribution;

  Expr operator[](std::string_view name) const;
};

/// The formulas of a distribution. A result may be a scalar where the whole batch shares it.
class Law {
 public:
  explicit Law(const Arguments& arguments);
  Law(const Law&) = delete;
  Law& operator=(const Law&) = delete;
  virtual ~Law();

  /// Both bounds are given, and are infinite where there is none.
  virtual Support support() const = 0;

  /// A sum, whose terms that are free of `x` or of the arguments stand apart so that they can leave the loop
  /// over rows. Conjugacy is found by reading it, so it should be plain.
  virtual Expr log_density(Expr x) const = 0;

  /// For `x` below the upper bound and, if the outcomes are integers, whole.
  virtual Expr log_cdf(Expr x) const = 0;
  virtual Expr log_ccdf(Expr x) const = 0;

  /// For 0 < p < 1. By default, a search of the cdf.
  virtual Expr quantile(Expr p) const;

  /// By default, the quantile of a uniform draw.
  virtual Expr draw(const Noise& noise) const;

  /// The expected information of one outcome, for changes that leave the support where it is. It is empty
  /// where it is not known, as it is by default.
  virtual Squares information(const Differential& d) const;

  /// What the arguments must satisfy besides their domains. By default, what the parts require.
  virtual Requirements requirements() const;

  /// By default, to lie in the support.
  virtual Requirements outcome_requirements(Expr x) const;

  /// What is wrong besides vectors and matrices of different sizes. By default, nothing.
  virtual std::string misfit() const;

  /// By default these hold if they do for every part.
  virtual bool is_normalised() const;
  virtual bool has_cdf() const;

  /// By default, those of the first argument with the rank of an outcome.
  virtual Shape event_shape() const;

  /// By default, the most axes that an argument or a part has.
  virtual Shape batch_shape() const;

  virtual std::optional<LocationScale> location_scale() const;

  std::string name() const;

  const Arguments args;
  const std::vector<std::unique_ptr<Law>> parts;

 protected:
  Support outcomes(Support::Kind kind, Operand lower = -infinity, Operand upper = infinity) const;
  Support reals(Operand lower = -infinity, Operand upper = infinity) const;
  Support integers(Operand lower, Operand upper = infinity) const;

  /// "an outcome of <name> must <what>"
  Requirement outcome_must(std::string_view what, Expr holds, Expr x) const;

  /// That the argument `lower` is less than `upper` or, for integer outcomes, no greater.
  Requirement bounds_in_order() const;

  /// The support less 0, where a density like x^(shape - 1) vanishes or is infinite unless the shape is 1.
  Requirements in_support_off_zero(Expr x, Operand shape = 0) const;
};

/// A law whose outcomes are vectors or matrices, or whose total mass is infinite.
class LawWithoutCdf : public Law {
 public:
  using Law::Law;

  bool has_cdf() const final;
  Expr log_cdf(Expr x) const final;
  Expr log_ccdf(Expr x) const final;
};

/// A law on the whole real line, with arguments named `location` and `scale`.
class LocationScaleLaw : public Law {
 public:
  using Law::Law;

  Support support() const final;
  std::optional<LocationScale> location_scale() const final;

 protected:
  Expr standardise(Expr x) const;

  /// For a symmetric law, from the information of the standard one in its location and in its log scale.
  Squares symmetric_information(const Differential& d, double in_location, double in_log_scale) const;

  Expr location = args["location"];
  Expr scale = args["scale"];
};

/// The formulas of `d`, which must outlive them.
std::unique_ptr<Law> law_of(Graph& graph, const Distribution& d);

/// For `Family::law`.
template <typename Formulas>
std::unique_ptr<Law> make(const Arguments& arguments) {
  return std::unique_ptr<Law>(new Formulas(arguments));
}

/// The `lower =` and `upper =` that may be left out.
inline constexpr Parameter optional_lower{"lower", Domain::bound, true, -infinity};
inline constexpr Parameter optional_upper{"upper", Domain::bound, true, infinity};

}  // namespace bmi::dist
