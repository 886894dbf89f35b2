#pragma once

#include <vector>

#include "bmi/explain.hpp"
#include "bmi/layout.hpp"
#include "model/lower.hpp"

namespace bmi::model {

/// A model, with the names that it was written in. The sites have no trace of its definitions or predictors.
struct Outline {
  Model model;
  std::vector<Explanation::Variable> variables;
  std::vector<NamedAxes> axes;
};

/// Throws as `lower` does.
Outline outline(const syntax::Program& program, const data::Catalogue& catalogue);

std::vector<DataName> data_names(const syntax::Program& program);

}  // namespace bmi::model
