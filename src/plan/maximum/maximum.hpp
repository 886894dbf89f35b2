#pragma once

#include <optional>
#include <string>
#include <vector>

#include "plan/backend.hpp"
#include "plan/given.hpp"
#include "sample/optimise/maximise.hpp"
#include "target/objective.hpp"

namespace bmi::plan {

/// Throws unless the model is one whose criterion can be maximised, as far as its form shows.
void require_maximisable(const model::Model& model, target::Criterion criterion);

/// The highest point of a criterion.
class Maximum {
 public:
  Maximum(const Problem& problem, target::Criterion criterion);
  Maximum(const Maximum&) = delete;
  Maximum& operator=(const Maximum&) = delete;

  /// Throws, at the prior of a parameter to blame, if the search found no maximum. Notes and doubts go into
  /// `fit`. Returns false if rounding may have misled the search, and `fit` has been made by better formulas.
  [[nodiscard]] bool confirm(Fit& fit);

  const target::Target& target() const { return target_; }
  target::Objective& objective() { return objective_; }
  const sample::Summit& summit() const { return search_.best; }

  /// Which element of the unknowns an element of a variable is. None, if it is computed from them.
  std::optional<std::size_t> unknown_at(const model::Variable& variable, std::size_t element) const;

 private:
  void search();
  const target::Block& block_of(std::size_t coordinate) const;
  std::string name_of(std::size_t coordinate) const;
  [[noreturn]] void refuse();
  void remark_on_others(Fit& fit) const;

  const Problem& problem_;
  bool is_likelihood_;
  target::Target target_;
  target::Objective objective_;
  GivenValues places_;
  sample::Search search_;
};

/// The half-width, in sds, of the interval that holds the mass asked for of a normal distribution.
double normal_half_width(const Options& options);

/// The first few names, and a count of the rest.
std::string some_of(std::vector<std::string> names);

}  // namespace bmi::plan
