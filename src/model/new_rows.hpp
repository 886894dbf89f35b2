#pragma once

#include <set>
#include <string>

#include "model/generative.hpp"

namespace bmi::model {

/// A model lowered on rows that it was not fitted to.
struct NewRows {
  Generative generative;
  std::vector<bool> is_new;  ///< For each outcome. The rest are in tables that stay as they were fitted.

  /// The parameters with an element for each row. The fit says nothing of the new rows' own.
  std::set<std::string> per_row;
  std::vector<std::string> notes;
};

/// Summaries of the data keep their fitted values, and unseen levels come after the fitted ones. Throws if
/// the model has lags, ties its rows together, or needs a column that `fresh` lacks.
NewRows lower_for_new_rows(const syntax::Program& program, const data::Catalogue& fitted,
                           const data::Catalogue& fresh);

}  // namespace bmi::model
