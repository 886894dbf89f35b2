#pragma once

#include <span>
#include <string>
#include <vector>

#include "plan/compare/observations.hpp"
#include "plan/compare/terms.hpp"

namespace bmi::plan {

/// The smallest sets of observations that each of some models can leave out.
class Units {
 public:
  /// A model's terms, and for each of its observations the same one of the first model.
  struct Cut {
    const Terms* terms;
    Positions matches;
  };

  /// `first` names them, and must outlive the object.
  Units(const model::NamedModel& first, std::span<const Cut> cuts);

  std::size_t size() const { return firsts_.size(); }

  /// For each unit, its terms in ascending order.
  std::vector<Positions> terms_by_unit(const Cut& cut) const;

  // Those of a unit's first observation.
  const model::Variable& variable(std::size_t unit) const;
  std::size_t place(std::size_t unit) const;
  std::string name(std::size_t unit) const { return variable(unit).element_name(place(unit)); }

  /// "one value of y", "one row of x and y".
  std::string description() const;

 private:
  const model::NamedModel& first_;
  std::vector<Observation> firsts_;
  Positions unit_of_;  ///< By observation.
};

}  // namespace bmi::plan
