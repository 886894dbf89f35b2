#include "plan/prior/synthesiser.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "data/given.hpp"
#include "data/on_rows.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"
#include "model/censoring.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

/// How many data sets to draw in search of one that has every level, and its orderings right.
constexpr int most_attempts = 1000;

bool is_missing(double value) { return std::isnan(value); }

void require_invertible(const model::Simulation& simulation) {
  const std::vector<const model::Outcome*> others = one_way_outcomes(simulation);
  if (others.empty()) return;
  const model::Site& site =
      *std::ranges::find(simulation.generative.model.sites, others.front()->value, &model::Site::value);
  fail(site.where,
       format("a data set cannot be simulated, because the data cannot be worked out from a value of {}",
              site.name),
       "make it a column of the data, and observe that");
}

/// An `ordered` over unlike elements has no sampler of its own. Its elements are drawn freely instead, and a
/// draw that is out of order has no density and is thrown away. Gives the statements that need that.
std::vector<Span> relax_orderings(model::Model& model) {
  std::vector<Span> statements;
  for (model::Site& site : model.sites) {
    if (site.distribution.family->name != "ordered" || dist::is_normalised(site.distribution)) continue;
    site.distribution = dist::Distribution(site.distribution.parts.front());
    site.batch = site.value->shape;
    statements.push_back(site.where);
  }
  return statements;
}

/// `cells` are numbers, or places among `labels` if there are any.
data::ColumnPtr column_of(const std::string& header, std::vector<double> cells, const Shape& shape,
                          const std::vector<std::string>& labels) {
  if (labels.empty()) return data::given_numbers(header, std::move(cells), shape);
  std::vector<std::string> text;
  for (const double place : cells)
    text.push_back(is_missing(place) ? "" : labels[static_cast<std::size_t>(place)]);
  return data::given_labels(header, text, shape);
}

}  // namespace

Synthesiser::Synthesiser(const Model& model, Data data, const SimulateOptions& options)
    : data_(std::move(data)), simulation_(lower_drawable(model, data_, options)) {
  require_invertible(simulation_);
  model::restore_censoring(simulation_);

  const model::Model& lowered = simulation_.generative.model;
  std::vector<Expr> outputs;
  for (const model::Variable& variable : lowered.variables) outputs.push_back(variable.value);
  for (const model::DataName& name : simulation_.names) {
    if (name.drawn) outputs.push_back(name.drawn);
    patterns_.push_back(name.drawn ? pattern_of(name) : Pattern{});
  }
  for (const model::Site& site : lowered.sites)
    outputs.push_back(sum(graph::broadcast(dist::log_density(site.distribution, site.value), site.batch)));
  for (const model::Outcome& outcome : outcomes_if_gaps()) outputs.push_back(outcome.value);
  orderings_ = relax_orderings(simulation_.generative.model);
  // The seed only settles whether valid draws are common enough, which must be the same for every data set.
  prior_ = prior_of(simulation_, 1);
  program_ = prior_->source().compile(outputs);

  const auto is_survival = [](const model::Outcome& outcome) { return outcome.lower || outcome.upper; };
  if (std::ranges::any_of(simulation_.generative.outcomes, is_survival))
    notes_.emplace_back(
        "A row that is censored in the given data is censored at the same value, if it gets there.");
}

Synthesiser::Pattern Synthesiser::pattern_of(const model::DataName& name) {
  const SharedNumbers& given = *name.given.value->values;
  bool has_any = false;
  const std::vector<Expr> inputs = graph::inputs_of(name.drawn);
  const std::unordered_set<Expr> own(inputs.begin(), inputs.end());
  for (const model::Outcome& outcome : simulation_.generative.outcomes) {
    has_any = has_any || (own.contains(outcome.value) && !std::ranges::all_of(*outcome.observed, is_missing));
  }

  Pattern pattern{.has_gaps = has_any && std::ranges::any_of(given, is_missing)};
  if (pattern.has_gaps)
    notes_.push_back(format("The cells of {} that are missing stay so.", name.given.name));
  // A fit refuses a comparison with a label that never occurs, as a slip.
  const bool is_compared = name.is_told_by_condition && name.given_labels.size() == 2;
  if (!name.gives_levels && !is_compared) return pattern;
  std::ranges::remove_copy_if(given, std::inserter(pattern.levels, pattern.levels.end()), is_missing);
  notes_.push_back(
      is_compared ? format("Only data sets in which {} has both its labels are drawn.", name.given.name)
                  : format("Since {} gives an axis its levels, only data sets that have them all are drawn.",
                           name.given.name));
  return pattern;
}

std::span<const model::Outcome> Synthesiser::outcomes_if_gaps() const {
  return has_gaps() ? simulation_.generative.outcomes : std::span<const model::Outcome>();
}

bool Synthesiser::is_gap(std::size_t name, std::size_t cell) const {
  return patterns_[name].has_gaps && is_missing((*names()[name].given.value->values)[cell]);
}

bool Synthesiser::has_every_level(const Synthetic& synthetic, std::size_t name) const {
  std::set<double> lacking = patterns_[name].levels;
  for (std::size_t cell = 0; !lacking.empty() && cell < synthetic.cells[name].size(); ++cell) {
    if (!is_gap(name, cell) && !is_missing(synthetic.cells[name][cell]))
      lacking.erase(synthetic.cells[name][cell]);
  }
  return lacking.empty();
}

// To choose among data sets by the data alone leaves the posterior of each as it was.
Synthetic Synthesiser::draw(std::uint64_t seed) const {
  Rng rng(seed, "data set");
  const DrawSource source = prior_->source();
  exec::Machine machine(*program_);
  for (int attempt = 1;; ++attempt) {
    target::load(machine, source.draw(rng, 1));
    machine.run();
    std::size_t output = 0;
    const auto next = [&] {
      const std::span<const double> values = machine.output(output++);
      return std::vector(values.begin(), values.end());
    };
    Synthetic synthetic;
    std::generate_n(std::back_inserter(synthetic.variables), model().variables.size(), next);
    for (const model::DataName& name : names())
      synthetic.cells.push_back(name.drawn ? next() : std::vector<double>());
    for (const model::Site& site : model().sites) synthetic.log_densities[site.where.begin] += next().front();
    std::generate_n(std::back_inserter(synthetic.outcomes), outcomes_if_gaps().size(), next);

    const auto unordered = std::ranges::find_if(
        orderings_, [&](Span where) { return !std::isfinite(synthetic.log_densities[where.begin]); });
    if (unordered != orderings_.end()) {
      if (attempt < most_attempts) continue;
      fail(*unordered, "the model cannot be simulated, because these elements are seldom in order by chance",
           "give them all one distribution");
    }
    std::size_t lacking = 0;
    while (lacking < names().size() && has_every_level(synthetic, lacking)) ++lacking;
    if (lacking == names().size()) return synthetic;
    if (attempt < most_attempts) continue;
    const model::Variable& given = names()[lacking].given;
    fail(given.where,
         format("the model takes levels from {}, and none of {} simulated data sets had them all", given.name,
                most_attempts),
         "give the data more rows, or the rare levels more weight in the prior");
  }
}

std::vector<data::ColumnPtr> Synthesiser::columns_of(const Synthetic& synthetic, std::size_t name,
                                                     Gaps gaps) const {
  const model::DataName& own = names()[name];
  if (!own.drawn) return {};
  const std::size_t count = std::max<std::size_t>(own.columns.size(), 1);
  std::vector<std::vector<double>> cells(count);
  for (std::vector<double>& column : cells) column.reserve(own.drawn->size / count);
  for (std::size_t cell = 0; cell < own.drawn->size; ++cell)
    cells[cell % count].push_back(gaps == Gaps::kept && is_gap(name, cell) ? undefined
                                                                           : synthetic.cells[name][cell]);
  if (own.columns.empty())
    return {column_of(own.given.name, std::move(cells[0]), own.drawn->shape, own.drawn_labels)};

  std::vector<data::ColumnPtr> columns;
  for (std::size_t i = 0; i < count; ++i) {
    const data::ColumnPtr& old = own.columns[i];
    columns.push_back(
        data::on_rows_of(old, column_of(old->header(), std::move(cells[i]), old->shape(), own.drawn_labels)));
  }
  return columns;
}

Data Synthesiser::data_of(const Synthetic& synthetic, Gaps gaps) const {
  data::Catalogue catalogue = data_.catalogue();
  for (std::size_t i = 0; i < names().size(); ++i) {
    const model::DataName& name = names()[i];
    for (const data::ColumnPtr& column : columns_of(synthetic, i, gaps))
      catalogue.give(name.is_matrix && !name.columns.empty() ? column->header() : name.given.name, column);
  }
  return Data(std::move(catalogue));
}

std::vector<SimulatedData::Value> Synthesiser::hidden_cells(const Synthetic& synthetic) const {
  std::vector<SimulatedData::Value> hidden;
  for (std::size_t i = 0; i < names().size(); ++i) {
    if (!names()[i].drawn_labels.empty()) continue;  // A fit numbers its labels in its own way.
    for (std::size_t cell = 0; cell < synthetic.cells[i].size(); ++cell) {
      if (is_gap(i, cell)) hidden.push_back({names()[i].given.element_name(cell), synthetic.cells[i][cell]});
    }
  }
  // A fit may infer a function of a cell, such as log(x)[3], in place of the cell.
  for (std::size_t i = 0; i < synthetic.outcomes.size(); ++i) {
    const model::Outcome& outcome = outcomes_if_gaps()[i];
    if (std::ranges::count(names(), outcome.names.variable(0).name,
                           [](const auto& name) { return name.given.name; }) > 0)
      continue;
    for (std::size_t element = 0; element < synthetic.outcomes[i].size(); ++element)
      hidden.push_back({outcome.names.name(element), synthetic.outcomes[i][element]});
  }
  return hidden;
}

}  // namespace bmi::plan
