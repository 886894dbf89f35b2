#pragma once

#include "model/model.hpp"

namespace bmi::model {

/// A model with the same density as another, in which some likelihoods have fewer rows.
struct Shortened {
  Model model;                     ///< It lists no variables.
  std::vector<std::string> names;  ///< Of those likelihoods.
  std::size_t rows_before = 0;
  std::size_t rows_after = 0;
};

}  // namespace bmi::model
