#include "bmi/layout.hpp"

#include <cmath>

#include "model/generative.hpp"
#include "model/outline.hpp"
#include "plan/prediction/outcomes.hpp"

namespace bmi {

std::vector<DataName> data_names(const Model& model) { return model::data_names(model.program()); }

std::vector<NamedAxes> axes_of(const Model& model, const Data& data) {
  return model::outline(model.program(), data.catalogue()).axes;
}

std::vector<Observation> observations(const Model& model, const Data& data) {
  const model::Generative generative = model::lower_for_prediction(model.program(), data.catalogue());
  std::vector<Observation> all;
  for (const model::Outcome& outcome : generative.outcomes) {
    const model::OutcomeNames& names = outcome.names;
    for (std::size_t element = 0; element < names.place_of.size(); ++element) {
      const double value = (*outcome.observed)[element];
      if (std::isnan(value)) continue;
      const model::Variable& variable = names.variable(element);
      all.push_back({variable.name, variable.index(names.place_of[element]), plan::shown(names, value)});
    }
  }
  return all;
}

}  // namespace bmi
