#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "plan/options.hpp"
#include "plan/prior/synthesiser.hpp"

namespace bmi {
namespace {

using Gaps = plan::Synthesiser::Gaps;

/// Whether a number's spelling says more than its value, as in the code 007 or an id too long for a double.
bool is_code(const std::string& label) {
  constexpr std::size_t exact_digits = 15;
  return label.size() > 1 && (label[0] == '0' || label.size() > exact_digits) &&
         label.find_first_not_of("0123456789") == std::string::npos;
}

SimulatedData::Column copy_of(const data::Column& column, bool is_simulated) {
  SimulatedData::Column copy{.header = column.header(),
                             .shape = column.shape(),
                             .table = column.table() ? column.origin() : "",
                             .is_simulated = is_simulated};
  const Values numbers = column.numbers();
  const auto has_fraction = [](double x) { return x > std::floor(x); };
  data::Labels labels;
  if (!numbers || !(is_simulated || std::ranges::any_of(*numbers, has_fraction))) labels = column.labels();
  if (numbers && std::ranges::none_of(labels.levels, is_code)) {
    copy.numbers = numbers->copy();
  } else {
    for (const std::int32_t code : labels.codes) copy.labels.push_back(code < 0 ? "" : labels.levels[code]);
  }
  return copy;
}

std::vector<SimulatedData::Column> all_columns(const plan::Synthesiser& synthesiser,
                                               const plan::Synthetic& synthetic) {
  const std::vector<model::DataName>& names = synthesiser.names();
  std::unordered_set<data::ColumnPtr> taken;
  for (const model::DataName& name : names) {
    if (name.drawn) taken.insert(name.columns.begin(), name.columns.end());
  }
  std::vector<SimulatedData::Column> columns;
  for (std::size_t i = 0; i < names.size(); ++i) {
    for (const data::ColumnPtr& column : synthesiser.columns_of(synthetic, i, Gaps::kept))
      columns.push_back(copy_of(*column, true));
    for (const data::ColumnPtr& column : names[i].columns) {
      if (taken.insert(column).second) columns.push_back(copy_of(*column, false));
    }
  }
  return columns;
}

void require_finite(const plan::Synthesiser& synthesiser, const plan::Synthetic& synthetic) {
  for (std::size_t i = 0; i < synthetic.cells.size(); ++i) {
    if (std::ranges::none_of(synthetic.cells[i], [](double x) { return std::isinf(x); })) continue;
    const model::Variable& given = synthesiser.names()[i].given;
    fail(given.where, format("a simulated value of {} is too large for a number", given.name),
         "give firmer priors, or try another seed");
  }
}

}  // namespace

SimulatedData simulate_data(const Model& model, const Data& data, const Options& options,
                            const SimulateOptions& simulation) {
  plan::validate(options);
  const Allowance allowance(options);
  const plan::Synthesiser synthesiser(model, data, simulation);
  if (!synthesiser.has_outcomes()) {
    fail(Location{.file = model.program().source->name},
         "this model observes no data, so there are none to simulate", "declare the outcomes with 'data'");
  }
  const plan::Synthetic synthetic = synthesiser.draw(options.seed);
  require_finite(synthesiser, synthetic);

  SimulatedData simulated{.data = synthesiser.data_of(synthetic, Gaps::kept),
                          .columns = all_columns(synthesiser, synthetic),
                          .notes = synthesiser.notes(),
                          .seed = options.seed};
  const model::Model& lowered = synthesiser.model();
  for (const model::Variable* variable : plan::kept_variables(lowered, options)) {
    const std::vector<double>& values =
        synthetic.variables[static_cast<std::size_t>(variable - lowered.variables.data())];
    for (std::size_t i = 0; i < values.size(); ++i)
      simulated.truth.push_back({variable->element_name(i), values[i]});
  }
  return simulated;
}

}  // namespace bmi
