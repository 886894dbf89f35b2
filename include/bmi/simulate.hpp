#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"

namespace bmi {

struct SimulateOptions {
  /// How many values to give each outcome that the data lack. Unset: as many as the data's table has rows, or
  /// else as many as the model's statements imply.
  std::optional<int> rows;
};

/// The prior distribution of the parameters, the outcomes and the reports, from independent draws. The data
/// give predictors and sizes, and need have no outcomes. Throws `Error` at an improper prior or a `factor`.
Fit simulate(const Model& model, const Data& data, const Options& options = {},
             const SimulateOptions& simulation = {});

/// Independent draws from the priors, to set beside a fit of the same model, data and options, whose names
/// they share. They cover the kept parameters whose priors are proper, as are those above them, and the
/// reports that follow from those alone. The others have no column.
Draws draw_priors(const Model& model, const Data& data, const Options& options = {});

/// One data set that a model could have given, and the values of the parameters that gave it.
struct SimulatedData {
  struct Value {
    std::string name;
    double value = 0;
  };

  /// A column of a table, or an array in row-major order.
  struct Column {
    std::string header;
    std::vector<std::size_t> shape;
    std::vector<double> numbers;      ///< NaN is missing.
    std::vector<std::string> labels;  ///< In place of the numbers. An empty one is missing.
    std::string table;                ///< The file in whose rows it lies, if it is in a table.
    bool is_simulated = false;
  };

  std::vector<Value> truth;     ///< Every element of every kept parameter, then of every kept report.
  Data data;                    ///< The data that were given, with the new outcomes: ready for `infer`.
  std::vector<Column> columns;  ///< All that the model reads of `data`.
  std::vector<std::string> notes;
  std::uint64_t seed = 1;
};

/// Cells that are missing beside others that are there stay missing, and survival times are censored where
/// those of the data were. Throws as `simulate` does, and if an outcome cannot be turned back into data.
SimulatedData simulate_data(const Model& model, const Data& data, const Options& options = {},
                            const SimulateOptions& simulation = {});

/// The true values.
std::string to_table(const SimulatedData& simulated, const TableOptions& options = {});
std::string to_json(const SimulatedData& simulated);

enum class DataFormat { csv, json };

/// Writes the data set as a file that `Data::read` takes. JSON holds every column. CSV holds those on the
/// rows of the outcomes, and the result is the headers of the rest. Throws `Error`, having written nothing,
/// if the format cannot hold the outcomes.
std::vector<std::string> write_data(const SimulatedData& simulated, DataFormat format, const Sink& sink,
                                    int threads = 0);

}  // namespace bmi
