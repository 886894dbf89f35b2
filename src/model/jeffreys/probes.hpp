#pragma once

#include <optional>

#include "exec/program.hpp"
#include "model/jeffreys/determinant.hpp"
#include "model/model.hpp"

// Which factors a determinant has is an identity between analytic functions, which no spelling of the model
// should hide. So it is tested as identities of polynomials are: at scattered points, here over 24 orders of
// magnitude. The tests are on the gradient of the log, which is blind to factors that are free of the
// parameter.

namespace bmi::model {

/// The factor (x - lower)^from_lower (upper - x)^from_upper, or exp(from_lower x) if there are no bounds.
struct Powers {
  Expr from_lower;
  Expr from_upper;
};

class Probes {
 public:
  /// A parameter whose prior is sought. All its bounds are constants.
  struct Subject {
    Expr value;
    Expr lower, upper;
    Expr lower_pole, upper_pole;  ///< The bounds that powers are measured from, which may lie further out.
  };

  Probes(const Model& model, std::vector<Subject> subjects, const Determinant& determinant);

  /// Whether the determinant was 0, or undefined, at every point.
  bool is_singular() const { return points_.empty(); }

  /// The whole of the dependence on one subject, if it has that form.
  std::optional<Powers> powers(std::size_t subject) const;

  /// Whether the input `other` comes in only through a factor that is free of these subjects.
  bool separates(Expr other, std::span<const std::size_t> subjects);

  /// A value of an input at which the determinant is not 0, as a constant. It is 1 if that will do.
  Expr typical(Expr input) const;

 private:
  using Arrays = std::vector<std::vector<double>>;
  struct Point {
    Arrays values;  ///< Of each input, the subjects first.
    Arrays slopes;  ///< In each subject.
    double tolerance = 0;
  };

  std::optional<Point> probe(Arrays values);
  std::size_t place_of(Expr input) const;
  bool has_slopes(const Point& point, std::size_t subject, std::span<const double> expected,
                  double tolerance) const;

  std::vector<Subject> subjects_;
  std::vector<Expr> inputs_;
  exec::Machine machine_;
  std::vector<std::pair<Values, Values>> poles_;
  std::vector<Point> points_;
};

}  // namespace bmi::model
