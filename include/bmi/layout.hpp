#pragma once

#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"

// What a host needs in order to hand its arrays to a model, and to label those that come back.

namespace bmi {

/// One name of a `data` statement.
struct DataName {
  std::string name;
  std::vector<std::string> headers;  ///< Of the columns that it takes. In `columns(…)`, `*` matches any text.
  bool is_optional = false;          ///< The model has a value for it.
};

/// All that the model can read, so that a host need convert no other column.
std::vector<DataName> data_names(const Model& model);

/// A name of the model, and what its axes run over.
struct NamedAxes {
  std::string variable;
  std::vector<std::string> axes;  ///< "school" for its levels, "row" for a table's rows, or else empty.
};

std::vector<NamedAxes> axes_of(const Model& model, const Data& data);

/// One value on the left of a likelihood. A category that is text is its place among the labels, from 1.
struct Observation {
  std::string variable;            ///< "y", or "log(y)"
  std::vector<std::string> index;  ///< {"3"}
  double value = 0;
};

/// Those that are not missing, in the order of their statements.
std::vector<Observation> observations(const Model& model, const Data& data);

}  // namespace bmi
