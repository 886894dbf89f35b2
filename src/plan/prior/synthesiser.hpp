#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "plan/prior/drawable.hpp"

namespace bmi::plan {

/// One draw of the parameters and of the data.
struct Synthetic {
  std::vector<std::vector<double>> variables;  ///< The elements of each of the model's.
  std::vector<std::vector<double>> cells;      ///< Of each data name that is drawn, with none missing.
  std::vector<std::vector<double>> outcomes;  ///< On their own scale, such as log(y); only if there are gaps.

  /// The log density of each `~` statement, by where it begins.
  std::map<std::size_t, double> log_densities;
};

/// Makes data sets like the given ones, from the prior. Once it is made, it is safe on several threads.
class Synthesiser {
 public:
  /// Throws if the model cannot be simulated, or its outcomes cannot be turned back into data.
  Synthesiser(const Model& model, Data data, const SimulateOptions& options);
  Synthesiser(const Synthesiser&) = delete;
  Synthesiser& operator=(const Synthesiser&) = delete;

  const model::Model& model() const { return simulation_.generative.model; }
  const std::vector<model::DataName>& names() const { return simulation_.names; }
  bool has_outcomes() const { return !simulation_.generative.outcomes.empty(); }
  bool has_gaps() const { return std::ranges::any_of(patterns_, &Pattern::has_gaps); }

  /// Sentences for the reader on how the data sets are made.
  const std::vector<std::string>& notes() const { return notes_; }

  Synthetic draw(std::uint64_t seed) const;

  /// Whether cells that are missing from the given data, beside others that are there, are missing again.
  enum class Gaps : std::uint8_t { kept, filled };

  /// The given data, with the drawn cells in place of their own.
  Data data_of(const Synthetic& synthetic, Gaps gaps) const;

  /// The new columns of one of `names()`, under their headers; none unless it is drawn.
  std::vector<data::ColumnPtr> columns_of(const Synthetic& synthetic, std::size_t name, Gaps gaps) const;

  /// What was drawn for the cells that stay missing, named as a fit names those that it infers.
  std::vector<SimulatedData::Value> hidden_cells(const Synthetic& synthetic) const;

 private:
  /// What the given cells of a name ask of the drawn ones.
  struct Pattern {
    bool has_gaps = false;
    std::set<double> levels;  ///< Values that must occur, since the model takes an axis from them.
  };

  Pattern pattern_of(const model::DataName& name);
  std::span<const model::Outcome> outcomes_if_gaps() const;
  bool is_gap(std::size_t name, std::size_t cell) const;
  bool has_every_level(const Synthetic& synthetic, std::size_t name) const;

  Data data_;
  model::Simulation simulation_;
  std::shared_ptr<Prior> prior_;
  std::optional<exec::Program> program_;
  std::vector<Pattern> patterns_;
  std::vector<Span> orderings_;  ///< The statements whose draws may be out of order.
  std::vector<std::string> notes_;
};

}  // namespace bmi::plan
