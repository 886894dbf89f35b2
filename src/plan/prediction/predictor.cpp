#include "plan/prediction/predictor.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "graph/ops.hpp"
#include "model/sites.hpp"
#include "plan/draws/posterior_draws.hpp"
#include "plan/draws/slices.hpp"
#include "predict/simulator.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

constexpr std::size_t numbers_per_slice = std::size_t{1} << 20;
constexpr std::size_t numbers_per_block = std::size_t{1} << 15;

Positions run_of(std::size_t first, std::size_t count) {
  Positions positions(count);
  std::iota(positions.begin(), positions.end(), static_cast<std::int32_t>(first));
  return positions;
}

std::unordered_map<std::string_view, const double*> columns_by_name(const Draws& draws) {
  std::unordered_map<std::string_view, const double*> columns;
  for (const Draws::Column& column : draws.columns) columns.emplace(column.name, column.values.data());
  return columns;
}

/// Appends the inputs behind `roots` that no earlier search has `seen`, oldest first.
void add_new_inputs(std::vector<Expr> roots, std::unordered_set<Expr>& seen, std::vector<Expr>& inputs) {
  const auto before = std::ssize(inputs);
  while (!roots.empty()) {
    const Expr x = roots.back();
    roots.pop_back();
    if (!x->varies || !seen.insert(x).second) continue;
    if (x->op == graph::Op::input) inputs.push_back(x);
    roots.insert(roots.end(), x->args.begin(), x->args.end());
  }
  std::ranges::sort(inputs.begin() + before, inputs.end(), {}, [](Expr x) { return x->id; });
}

/// Throws if the fit had `name` as a parameter and its draws do not.
void require_kept(const Predictor::Source& source, const std::string& name) {
  const auto variable = std::ranges::find(source.fitted.variables, name, &model::Variable::name);
  if (variable == source.fitted.variables.end() || variable->is_report || source.unrelated.contains(name))
    return;
  require_columns(*variable, source.draws);
}

}  // namespace

Predictor::Predictor(const model::Generative& generative, const Source& source, std::span<const Expr> wanted,
                     const Options& options)
    : options_(options),
      draws_(source.draws.chains * source.draws.per_chain),
      sites_(generative.model.sites) {
  for (std::size_t i = 0; i < sites_.size(); ++i) site_of_[sites_[i].value] = i;
  for (const model::Outcome& outcome : generative.outcomes) {
    if (outcome.totals) totals_[outcome.value] = outcome.totals;
  }
  for (const Expr x : wanted) formulas_[x] = x;
  find_known(generative, source);
  find_inferred(generative, source);
  pin_partly_known();
  draw_shared(generative, source, wanted);
  set_checkpoints(wanted);
}

void Predictor::find_known(const model::Generative& generative, const Source& source) {
  const PosteriorDraws posterior(generative.model, source.draws);
  std::size_t first = 0;
  for (const model::Site& site : sites_) {
    Pointers columns(site.value->size);
    for (const double*& column : columns) column = posterior.column(first++);
    const auto lacking = static_cast<std::size_t>(std::ranges::count(columns, nullptr));
    if (source.unrelated.contains(site.name) || (lacking > 0 && lacking == columns.size())) continue;

    const std::size_t width = lacking > 0 ? columns.size() / size_of(site.batch) : 1;
    for (std::size_t i = 0; lacking > 0 && i < columns.size(); ++i) {
      if ((columns[i] == nullptr) == (columns[i - i % width] == nullptr)) continue;
      require_kept(source, site.name);
      fail(site.where,
           format("the new rows add an element to {}, whose prior ties all its elements together", site.name),
           "append the new rows to the data with NA for their outcomes, and predict without --on");
    }
    known_[site.value] = std::move(columns);
  }
}

/// A missing outcome that something else needs was a parameter of the fit.
void Predictor::find_inferred(const model::Generative& generative, const Source& source) {
  const auto by_name = columns_by_name(source.draws);
  for (const model::Outcome& outcome : generative.outcomes) {
    const std::vector<double>& numbers = outcome.names.category_numbers;
    Pointers columns(outcome.value->size);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      if (!std::isnan((*outcome.observed)[i]) || source.unrelated.contains(outcome.names.variable(i).name))
        continue;
      const auto found = by_name.find(outcome.names.name(i));
      if (found == by_name.end()) continue;
      columns[i] = found->second;
      if (!outcome.names.has_numbered_labels()) continue;
      std::vector<double>& places = owned_.emplace_back(columns[i], columns[i] + draws_);
      for (double& x : places) x = static_cast<double>(std::ranges::find(numbers, x) - numbers.begin() + 1);
      columns[i] = places.data();
    }
    if (std::ranges::any_of(columns, [](const double* column) { return column != nullptr; }))
      known_[outcome.value] = std::move(columns);
  }
}

/// A site with some known elements is still drawn whole, but whatever uses it reads those in their place.
void Predictor::pin_partly_known() {
  graph::Substitution pinning;
  for (const model::Site& site : sites_) {
    const auto found = known_.find(site.value);
    if (found == known_.end() || std::ranges::count(found->second, nullptr) == 0) continue;
    Positions source = run_of(0, site.value->size);
    Pointers columns;
    for (std::size_t i = 0; i < source.size(); ++i) {
      if (!found->second[i]) continue;
      source[i] = static_cast<std::int32_t>(source.size() + columns.size());
      columns.push_back(found->second[i]);
    }
    known_.erase(found);
    const Expr given = site.value->graph->input({columns.size()}, site.value->range);
    known_[given] = std::move(columns);
    pinning.replace(site.value, graph::gather(graph::concat(std::array{site.value, given}), std::move(source),
                                              site.value->shape));
  }
  substitute(pinning);
}

void Predictor::substitute(graph::Substitution& substitution) {
  for (model::Site& site : sites_) model::substitute(site, substitution);
  for (auto& [x, formula] : formulas_) formula = substitution(formula);
}

const model::Site* Predictor::undrawn(Expr value) const {
  const auto found = site_of_.find(value);
  return found == site_of_.end() || known_.contains(value) ? nullptr : &sites_[found->second];
}

void Predictor::draw_shared(const model::Generative& generative, const Source& source,
                            std::span<const Expr> wanted) {
  std::unordered_map<Expr, const model::Outcome*> outcomes;
  for (const model::Outcome& outcome : generative.outcomes) outcomes[outcome.value] = &outcome;
  std::set<std::string> checked;
  const auto require_drawable = [&](const model::Site& site) {
    const auto outcome = outcomes.find(site.value);
    const bool is_outcome = outcome != outcomes.end();
    if (is_outcome &&
        std::ranges::none_of(*outcome->second->observed, [](double x) { return std::isnan(x); }))
      return;
    const std::string& name = is_outcome ? outcome->second->names.variable(0).name : site.name;
    if (checked.insert(name).second) require_kept(source, name);
    if (!is_outcome &&
        (dist::is_jeffreys(*site.distribution.family) || !dist::is_normalised(site.distribution))) {
      fail(site.where,
           format("the new rows need a new element of {}, and its prior is not one that can be drawn from",
                  site.name),
           "give it a proper prior, such as a normal whose mean and sd are parameters");
    }
  };

  std::vector<Expr> waiting;
  std::unordered_set<Expr> seen;
  for (const Expr x : wanted) {
    const model::Site* site = outcomes.contains(x) ? site_to_draw(x) : nullptr;
    if (site) require_drawable(*site);
    if (site && !dist::is_normalised(site->distribution))
      fail(site->where,
           format("the distribution of {} is not normalised, so it cannot be drawn from", site->name));
    add_new_inputs(site ? needs_of(x) : std::vector{formulas_.at(x)}, seen, waiting);
  }
  model::Model shared{generative.model.graph};
  while (!waiting.empty()) {
    const Expr input = waiting.back();
    waiting.pop_back();
    const model::Site* site = undrawn(input);
    shared.sites.push_back(site ? *site : model::Site{.value = input});
    if (!site) continue;
    require_drawable(*site);
    add_new_inputs(predict::arguments_of(site->distribution), seen, waiting);
  }

  std::vector<const model::Site*> drawn;
  for (const model::Site& site : shared.sites) {
    if (site.distribution.family) drawn.push_back(&site);
  }
  if (drawn.empty()) return;
  const auto prepared = predict::Simulator::prepare(shared, drawn);
  if (const auto* obstacle = std::get_if<predict::Obstacle>(&prepared))
    fail(obstacle->site->where, "this cannot be predicted: " + obstacle->reason);
  const auto& simulator = std::get<predict::Simulator>(prepared);
  std::vector<model::Excerpt::Input> given;
  for (const Expr input : simulator.given()) given.push_back({input, input, run_of(0, input->size)});
  const auto draw_block = [&](predict::Block& block, Rng& rng) {
    std::vector<double> rows;
    for (std::size_t draw = 0; draw < block.draws; ++draw) {
      for (const Expr input : simulator.given())
        std::copy_n(block.values[input].data() + draw * input->size, input->size, std::back_inserter(rows));
    }
    return simulator.draw(block.draws, rows, rng);
  };
  // Each site has a fixed cost in every block, so many small ones need long blocks.
  constexpr std::size_t enough_to_repay = 256;
  const std::size_t fewest = std::clamp(simulator.block_size(), fewest_in_block, enough_to_repay);
  remember(simulator.drawn(),
           make(target::total_size(simulator.drawn()), given, "shared", draw_block, fewest));
}

void Predictor::remember(std::span<const Expr> inputs, Columns columns) {
  auto next = columns.begin();
  for (const Expr input : inputs) {
    Pointers& own = known_[input];
    while (own.size() < input->size) own.push_back(owned_.emplace_back(std::move(*next++)).data());
  }
}

std::vector<Expr> Predictor::needs_of(Expr wanted) const {
  const model::Site* site = site_to_draw(wanted);
  return site ? predict::arguments_of(site->distribution) : std::vector{formulas_.at(wanted)};
}

void Predictor::set_checkpoints(std::span<const Expr> wanted) {
  std::vector<std::vector<Expr>> tasks;
  for (const Expr x : wanted) tasks.push_back(needs_of(x));
  store(model::cut_chains(tasks, room_for_checkpoints(draws_)));
  std::vector<Expr> roots;
  for (const Expr x : wanted) std::ranges::copy(needs_of(x), std::back_inserter(roots));
  store(model::cut_recurrences(roots, room_for_checkpoints(draws_)));
}

void Predictor::store(model::Cuts cuts) {
  std::vector<Expr> inputs;
  std::vector<Expr> values;
  for (const model::Checkpoint& checkpoint : cuts.checkpoints) {
    inputs.push_back(checkpoint.input);
    values.push_back(checkpoint.value);
  }
  if (!values.empty()) remember(inputs, evaluate(graph::concat(values), 0, target::total_size(values)));
  substitute(cuts.shortened);
}

Columns Predictor::make(std::size_t width, std::span<const model::Excerpt::Input> inputs,
                        const std::string& purpose, const Maker& maker, std::size_t fewest) const {
  require_memory(static_cast<double>((owned_.size() + width) * draws_ * sizeof(double)),
                 {"the predicted values", "ask for fewer draws or rows"});
  Columns columns(width);
  for (std::vector<double>& column : columns) column.resize(draws_);
  std::size_t numbers = 1 + width;
  for (const model::Excerpt::Input& input : inputs) numbers += input.elements.size();
  const std::size_t per_block = std::max(fewest, numbers_per_block / numbers);
  parallel_for((draws_ + per_block - 1) / per_block, options_.threads, [&](std::size_t task) {
    const std::size_t first = task * per_block;
    predict::Block block{.draws = std::min(per_block, draws_ - first)};
    for (const auto& [input, source, elements] : inputs) {
      const Pointers& sources = known_.at(source);
      std::vector<double>& values = block.values[input];
      values.resize(block.draws * elements.size());
      for (std::size_t i = 0; i < elements.size(); ++i) {
        for (std::size_t draw = 0; draw < block.draws; ++draw)
          values[draw * elements.size() + i] = sources[elements[i]][first + draw];
      }
    }
    Rng rng(options_.seed, purpose, task);
    const std::vector<double> rows = maker(block, rng);
    for (std::size_t i = 0; i < width; ++i) {
      for (std::size_t draw = 0; draw < block.draws; ++draw)
        columns[i][first + draw] = rows[draw * width + i];
    }
  });
  return columns;
}

Columns Predictor::draw_members(const model::Site& site, std::size_t first, std::size_t count) const {
  const Positions members = run_of(first, count);
  model::Site part = model::restrict_to(site, members);
  const model::Excerpt excerpt = model::excerpt_of(predict::arguments_of(part.distribution));
  auto argument = excerpt.outputs.begin();
  model::for_each_argument(part.distribution, [&](Expr& arg, std::size_t) { arg = *argument++; });
  const Expr value = site.value->graph->input(part.value->shape);
  const auto totals = totals_.find(site.value);
  const predict::Step step = predict::direct_step(
      {value, part.batch, part.distribution,
       totals == totals_.end() ? Expr() : graph::gather(totals->second, members, part.batch)});
  return make(value->size, excerpt.inputs, format("outcomes {} from {}", site_of_.at(site.value), first),
              [&](predict::Block& block, Rng& rng) {
                step.run(block, rng);
                return std::move(block.values[value]);
              });
}

Columns Predictor::evaluate(Expr x, std::size_t first, std::size_t count) const {
  if (const auto stored = known_.find(x); stored != known_.end()) {
    Columns columns(count);
    for (std::size_t i = 0; i < count; ++i)
      columns[i].assign(stored->second[first + i], stored->second[first + i] + draws_);
    return columns;
  }
  const model::Excerpt excerpt = model::excerpt_of({graph::restrict_to(x, run_of(first, count), {count})});
  const predict::Formulas formulas(excerpt.outputs);
  return make(count, excerpt.inputs, "",
              [&](predict::Block& block, Rng&) { return std::move(formulas(block)[0]); });
}

double Predictor::cost_of_one(Expr wanted) const {
  const model::Site* site = site_to_draw(wanted);
  const Positions last = run_of((site ? size_of(site->batch) : wanted->size) - 1, 1);
  const model::Excerpt excerpt =
      model::excerpt_of(site ? predict::arguments_of(model::restrict_to(*site, last).distribution)
                             : std::vector{graph::restrict_to(formulas_.at(wanted), last, {1})});
  double cost = predict::Formulas(excerpt.outputs).cost();
  for (const model::Excerpt::Input& input : excerpt.inputs)
    cost += static_cast<double>(input.elements.size());
  return cost;
}

void Predictor::sweep(Expr wanted, const Receiver& receive) const {
  const model::Site* site = site_to_draw(wanted);
  const std::size_t width = site ? wanted->size / size_of(site->batch) : 1;
  const std::size_t members = wanted->size / width;
  std::size_t per_slice = numbers_per_slice / (draws_ * width);
  if (per_slice < members) per_slice = slice_length(per_slice, cost_of_one(wanted), draws_ * width);
  for (std::size_t first = 0; first < members; first += per_slice) {
    const std::size_t count = std::min(per_slice, members - first);
    Columns columns = site ? draw_members(*site, first, count) : evaluate(formulas_.at(wanted), first, count);
    if (!receive(first * width, columns)) return;
  }
}

}  // namespace bmi::plan
