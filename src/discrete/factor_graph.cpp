#include "discrete/factor_graph.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

#include "base/numbering.hpp"
#include "discrete/batch.hpp"
#include "discrete/elements.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"

namespace bmi::discrete {
namespace {

/// Equal terms merge, so a term is worth tabulating even when it starts this many times over the budget.
constexpr double hope_of_merging = 8;
constexpr double max_entries = 1 << 25;

/// Roughly what a density costs at one outcome, where adding it to a table costs 1.
constexpr double operations_per_value = 10;

using graph::position;

/// The sum of the tables of some elements that have one scope, as triples: an entry, a position among the
/// values, and how many of the elements have that value there.
Positions recipe_of(const Tabulated& table, std::span<const std::int32_t> elements) {
  Positions recipe;
  Positions sources;
  for (std::size_t entry = 0; entry < table.entries(elements[0]).size(); ++entry) {
    sources.clear();
    for (const std::int32_t element : elements) sources.push_back(table.entries(element)[entry]);
    std::ranges::sort(sources);
    for (auto first = sources.begin(); first != sources.end();) {
      const auto end = std::upper_bound(first, sources.end(), *first);
      recipe.insert(recipe.end(), {position(entry), *first, static_cast<std::int32_t>(end - first)});
      first = end;
    }
  }
  return recipe;
}

/// The terms of the entries of several tables, one table after another.
struct TableTerms {
  Positions entries;
  Positions sources;
  std::vector<double> counts;
  std::int32_t size = 0;

  void add(const Positions& recipe) {
    for (std::size_t i = 0; i < recipe.size(); i += 3) {
      entries.push_back(size + recipe[i]);
      sources.push_back(recipe[i + 1]);
      counts.push_back(recipe[i + 2]);
    }
    size = entries.back() + 1;
  }

  Expr from(Expr values) && {
    const Shape shape{sources.size()};
    const Expr terms =
        values->graph->constant(shape, std::move(counts)) * gather(values, std::move(sources), shape);
    return scatter_add(terms, std::move(entries), {static_cast<std::size_t>(size)});
  }
};

}  // namespace

FactorGraph::FactorGraph(graph::Graph& graph, Finite variables, double budget)
    : graph_(graph),
      variables_(std::move(variables)),
      budget_(budget),
      scopes_(variables_.inputs),
      rest_(graph.constant(0)) {}

double FactorGraph::combinations(std::int32_t scope) const {
  double count = scope == Scopes::wide ? graph::infinity : 1;
  for (const std::int32_t variable : scopes_[scope]) count *= variables_.states[variable];
  return count;
}

// No scope has two variables of one colour. So when all those of a colour take the same state, the
// combinations of the colours' states cover every scope's own.
std::optional<Tabulated> FactorGraph::tabulate(Expr x) {
  Tabulated table{.scopes = scopes_.of(x), .starts = {0}};
  double entries = 0;
  for (const std::int32_t scope : table.scopes) entries += combinations(scope);
  if (entries > hope_of_merging * budget_) return {};

  const Positions& states = variables_.states;
  const Positions colours = colour(scopes_, table.scopes, states.size());
  Positions colour_states;
  for (std::size_t variable = 0; variable < states.size(); ++variable) {
    if (colours[variable] < 0) continue;
    colour_states.resize(std::max<std::size_t>(colour_states.size(), colours[variable] + 1), 1);
    colour_states[colours[variable]] = std::max(colour_states[colours[variable]], states[variable]);
  }
  Positions strides(colour_states.size());
  std::size_t count = 1;
  for (std::size_t c = strides.size(); c-- > 0;) {
    strides[c] = position(count);
    count *= colour_states[c];
    if (static_cast<double>(count) > max_entries) return {};
  }

  const Positions lowest = distinct_numbers(variables_.lowest).class_of;
  const Distinct alike = kinds_by(
      states.size(), [&](std::size_t variable) { return colours[variable]; },
      [&](std::size_t variable) { return states[variable]; },
      [&](std::size_t variable) { return lowest[variable]; });
  const auto value = [&](std::size_t variable, std::int32_t state) {
    return variables_.lowest[variable] + std::min(state, states[variable] - 1);
  };
  Assignments assignments{.count = count, .colours = colours, .kind_of = alike.class_of, .value = value};
  for (std::size_t c = 0; c < strides.size(); ++c) {
    for (std::int32_t b = 0; b < position(count); ++b)
      assignments.states.push_back(b / strides[c] % colour_states[c]);
  }
  const auto batched = batch(x, variables_.inputs, scopes_, assignments);
  if (!batched) return {};

  table.values = batched->values;
  Numbering kinds;
  for (std::size_t element = 0; element < x->size; ++element) {
    const Positions& scope = scopes_[table.scopes[element]];
    Positions key{batched->kind_of[element]};
    for (const std::int32_t variable : scope) key.push_back(alike.class_of[variable]);
    table.kind_of.push_back(kinds.number_of(key));
    if (kinds.size() < table.starts.size()) continue;

    if (static_cast<double>(table.at.size()) + combinations(table.scopes[element]) > max_entries) return {};
    Positions own_strides;
    for (const std::int32_t variable : scope) own_strides.push_back(strides[colours[variable]]);
    for (const std::int32_t assignment : offsets_of_combinations(states, scope, own_strides))
      table.at.push_back(batched->at[key[0] * count + assignment]);
    table.starts.push_back(position(table.at.size()));
  }
  return table;
}

bool FactorGraph::add(const model::Site& site) {
  if (site.role != model::Site::Role::factor) return add_term(site.log_density);
  return std::ranges::all_of(addends(site.log_density), [&](Expr term) { return add_term(term); });
}

bool FactorGraph::add_term(Expr term) {
  if (term->size == 0) return true;
  const std::optional<Tabulated> table = tabulate(term);
  if (!table) return false;
  const Positions groups = distinct_rows(table->scopes, term->size).class_of;
  Positions elements(term->size);
  std::iota(elements.begin(), elements.end(), 0);
  std::ranges::stable_sort(elements, {}, [&](std::int32_t element) { return groups[element]; });

  TableTerms tables;
  std::unordered_map<Positions, std::int32_t, PositionsHash> known;
  const std::int32_t first_cell = table_starts_.back();
  const auto table_for = [&](std::span<const std::int32_t> members) {
    const auto [found, is_new] = known.try_emplace(recipe_of(*table, members), table_starts_.size() - 1);
    if (is_new) {
      tables.add(found->first);
      table_starts_.push_back(first_cell + tables.size);
    }
    return found->second;
  };
  Positions table_of_kind(table->starts.size(), -1);
  for (auto first = elements.begin(); first != elements.end();) {
    const std::int32_t scope = table->scopes[*first];
    const auto end =
        std::find_if(first, elements.end(), [&](std::int32_t i) { return table->scopes[i] != scope; });
    const std::span<const std::int32_t> members(std::exchange(first, end), end);
    if (scope == Scopes::none) {
      TableTerms free;
      free.add(recipe_of(*table, members));
      rest_ = rest_ + graph::sum(std::move(free).from(table->values));
      continue;
    }
    if (members.size() > 1) {
      factors_.push_back({&scopes_[scope], table_for(members)});
      continue;
    }
    std::int32_t& own = table_of_kind[table->kind_of[members[0]]];
    if (own < 0) own = table_for(members);
    factors_.push_back({&scopes_[scope], own});
  }
  operations_ += static_cast<double>(tables.sources.size());
  if (table->values->varies) operations_ += operations_per_value * static_cast<double>(table->values->size);
  if (tables.size > 0) log_tables_.push_back(std::move(tables).from(table->values));
  return operations_ <= budget_;
}

std::optional<Sum> FactorGraph::sum(std::span<const std::int32_t> probes) const {
  std::vector<Factor> factors = factors_;
  Positions starts = table_starts_;
  for (const std::int32_t scope : probes) {
    factors.push_back({&scopes_[scope], position(starts.size() - 1)});
    starts.push_back(starts.back() + static_cast<std::int32_t>(combinations(scope)));
  }
  std::vector<Expr> parts = log_tables_;
  parts.push_back(filled(graph_, 0, {static_cast<std::size_t>(starts.back() - table_starts_.back())}));
  auto plan = plan_elimination(variables_.states, factors, std::move(starts), budget_);
  if (!plan) return {};
  return Sum{variables_, std::move(plan), graph::concat(parts), rest_};
}

Weights::Weights(const Sum& sum)
    : sum_(sum),
      scratch_(exec::Eliminator::scratch_size(*sum.plan)),
      eliminator_(*sum.plan, scratch_.data()) {}

double Weights::weigh(std::span<const double> log_tables) { return eliminator_.sum(log_tables.data()); }

std::vector<double> Weights::marginals() {
  std::vector<double> probabilities(sum_.plan->table_cells());
  eliminator_.marginals(probabilities.data());
  return probabilities;
}

void Weights::draw(Rng& rng, std::span<double> values) const {
  eliminator_.draw(rng, values);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += sum_.variables.lowest[i];
}

}  // namespace bmi::discrete
