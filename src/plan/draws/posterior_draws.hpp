#pragma once

#include <span>
#include <vector>

#include "bmi/fit.hpp"
#include "model/model.hpp"

namespace bmi::plan {

/// The values of a model's unknowns in each of some draws, found by the names of the columns. The model and
/// the draws must outlive it.
class PosteriorDraws {
 public:
  PosteriorDraws(const model::Model& model, const Draws& draws);

  /// Throws at the prior of the first parameter that the draws lack, as they do after `Options::keep`.
  void require_all() const;

  std::size_t size() const { return size_; }             ///< The draws of all the chains, chain by chain.
  std::size_t width() const { return columns_.size(); }  ///< The elements of all the unknowns.

  /// All the draws of one element of the unknowns; null if there are none.
  const double* column(std::size_t element) const { return columns_[element]; }

  /// Writes one draw of the unknowns, one array after another, with NaN for what the draws lack.
  void read(std::size_t draw, std::span<double> unknowns) const;

 private:
  const model::Model& model_;
  std::size_t size_;
  std::vector<Positions> places_;
  std::vector<const double*> columns_;
};

/// Throws at the prior of `parameter` unless the draws have a column for each of its elements.
void require_columns(const model::Variable& parameter, const Draws& draws);

}  // namespace bmi::plan
