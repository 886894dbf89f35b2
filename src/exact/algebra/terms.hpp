#pragma once

#include "exact/algebra/forms.hpp"
#include "exact/algebra/squares.hpp"

namespace bmi::exact {

/// What is done to each element of a node before it is weighted and added to the log density.
enum class Use : std::uint8_t { itself, logarithm, square };

using Weights = std::vector<double>;

/// Files the terms at which the expansion of a log density stops. See `add_terms`.
class TermFiler {
 public:
  TermFiler(Expr own, const Unknowns& unknowns, Statistics& statistics)
      : own_(own),
        unknowns_(unknowns),
        statistics_(statistics),
        rules_(statistics.kernels),
        forms_(unknowns, rules_) {}

  /// Adds the sum over the elements of weight × use(node), or throws `Obstacle`.
  void file(Expr node, Use use, const Weights& weights);

 private:
  bool file_forms(Expr node, Use use, const Weights& weights);
  bool file_squares(Expr node, const Weights& weights);
  bool file_scaled_squares(Expr residual, const Factors& factors, const Weights& weights);
  std::optional<Factors> as_scale(Expr factor, double exponent);

  Expr own_;
  const Unknowns& unknowns_;
  Statistics& statistics_;
  FormRules rules_;
  Forms forms_;
};

/// Files a term that reaches a positive definite unknown through its Cholesky factor; false if it is not one.
bool file_matrix_term(Expr node, Use use, const Weights& weights, const Unknowns& unknowns,
                      Statistics& statistics);

}  // namespace bmi::exact
