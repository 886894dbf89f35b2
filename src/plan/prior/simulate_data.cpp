#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "bmi/memory.hpp"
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

/// One of the columns of a name, whose cells are yet to be copied.
struct Original {
  data::ColumnPtr column;
  const model::DataName* matrix = nullptr;  ///< One that holds its numbers, and spares converting it again.
  std::size_t place = 0;                    ///< In that matrix.
  bool is_simulated = false;

  /// Empty if they are not all numbers.
  std::vector<double> numbers() const {
    if (!matrix) return column->numbers() ? column->numbers()->copy() : std::vector<double>();
    const SharedNumbers& all = *matrix->given.value->values;
    std::vector<double> own;
    reserve_large(own, size_of(column->shape()));
    for (std::size_t i = place; i < all.size(); i += matrix->columns.size()) own.push_back(all[i]);
    return own;
  }
};

SimulatedData::Column copy_of(const Original& original) {
  const data::Column& column = *original.column;
  SimulatedData::Column copy{.header = column.header(),
                             .shape = column.shape(),
                             .numbers = original.numbers(),
                             .table = column.table() ? column.origin() : "",
                             .is_simulated = original.is_simulated};
  const auto has_fraction = [](double x) { return x > std::floor(x); };
  const bool are_numbers = !copy.numbers.empty();
  if (are_numbers && (copy.is_simulated || std::ranges::any_of(copy.numbers, has_fraction))) return copy;
  const data::Labels labels = column.labels();
  if (are_numbers && std::ranges::none_of(labels.levels, is_code)) return copy;
  copy.numbers = {};
  for (const std::int32_t code : labels.codes) copy.labels.push_back(code < 0 ? "" : labels.levels[code]);
  return copy;
}

std::vector<SimulatedData::Column> all_columns(const plan::Synthesiser& synthesiser,
                                               const plan::Synthetic& synthetic, int threads) {
  const std::vector<model::DataName>& names = synthesiser.names();
  std::unordered_set<data::ColumnPtr> taken;
  for (const model::DataName& name : names) {
    if (name.drawn) taken.insert(name.columns.begin(), name.columns.end());
  }
  std::vector<Original> originals;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const model::DataName& name = names[i];
    for (const data::ColumnPtr& column : synthesiser.columns_of(synthetic, i, Gaps::kept))
      originals.push_back({.column = column, .is_simulated = true});
    for (std::size_t place = 0; place < name.columns.size(); ++place) {
      if (taken.insert(name.columns[place]).second)
        originals.push_back({name.columns[place], name.is_matrix ? &name : nullptr, place});
    }
  }
  std::vector<SimulatedData::Column> columns(originals.size());
  parallel_for(columns.size(), threads, [&](std::size_t i) { columns[i] = copy_of(originals[i]); });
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
                          .columns = all_columns(synthesiser, synthetic, options.threads),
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
