#include "plan/compare/discrete_terms.hpp"

#include <algorithm>

#include "discrete/finite.hpp"
#include "discrete/scopes.hpp"
#include "graph/build.hpp"
#include "graph/traverse.hpp"

namespace bmi::plan {
namespace {

using discrete::Scopes;
using graph::Expr;
using model::Site;

constexpr std::int32_t most_states = 32;
constexpr std::int32_t most_colours = 8;

/// A parameter that more terms than this read is not settled by one of them.
constexpr std::size_t few_readers = 20;

/// The unsummed terms of a log density, and the discrete variables that each depends on.
struct Part {
  Expr values;
  Positions scopes;
};

/// Tries every state of the variables of one colour at once, since no term has two of them.
class Summation {
 public:
  Summation(const discrete::Finite& finite, const Scopes& scopes, const Part& likelihood, const Part& rest)
      : finite_(finite), scopes_(scopes), likelihood_(likelihood), rest_(rest), graph_(*rest.values->graph) {}

  /// log Σ p(state | the rest) p(outcome | state), for the terms whose variable has that colour.
  Expr predictive(const Positions& colours, std::int32_t colour) const {
    const std::size_t count = colours.size();
    const auto [sources, variables] = memberships(rest_, colours, colour);
    const auto [terms, own] = memberships(likelihood_, colours, colour);
    Expr joint = filled(graph_, -graph::infinity, {terms.size()});
    Expr total = joint;
    for (std::int32_t state = 0; state < std::ranges::max(finite_.states); ++state) {
      graph::Substitution at_state = setting(colours, colour, state);
      std::vector<double> exists(count);
      for (std::size_t i = 0; i < count; ++i) exists[i] = state < finite_.states[i] ? 0 : -graph::infinity;
      const Expr by_variable =
          scatter_add(gather(at_state(rest_.values), sources, {sources.size()}), variables, {count});
      const Expr weight = gather(by_variable + graph_.constant({count}, exists), own, {own.size()});
      total = log_add_exp(total, weight);
      joint = log_add_exp(joint, weight + gather(at_state(likelihood_.values), terms, {terms.size()}));
    }
    return scatter_add(joint - total, terms, likelihood_.values->shape);
  }

 private:
  /// The terms that have a variable of that colour, and their variables.
  std::pair<Positions, Positions> memberships(const Part& part, const Positions& colours,
                                              std::int32_t colour) const {
    std::pair<Positions, Positions> found;
    for (std::size_t term = 0; term < part.scopes.size(); ++term) {
      for (const std::int32_t variable : scopes_[part.scopes[term]]) {
        if (colours[variable] != colour) continue;
        found.first.push_back(graph::position(term));
        found.second.push_back(variable);
      }
    }
    return found;
  }

  graph::Substitution setting(const Positions& colours, std::int32_t colour, std::int32_t state) const {
    graph::Substitution substitution;
    std::size_t variable = 0;
    for (const Expr input : finite_.inputs) {
      std::vector<double> is_set;
      std::vector<double> values;
      for (std::size_t i = 0; i < input->size; ++i, ++variable) {
        is_set.push_back(colours[variable] == colour ? 1 : 0);
        values.push_back(finite_.lowest[variable] + std::min(state, finite_.states[variable] - 1));
      }
      substitution.replace(
          input, select(graph_.constant(input->shape, is_set), graph_.constant(input->shape, values), input));
    }
    return substitution;
  }

  const discrete::Finite& finite_;
  const Scopes& scopes_;
  const Part& likelihood_;
  const Part& rest_;
  graph::Graph& graph_;
};

Part part_of(const model::Model& model, Scopes& scopes, bool observed) {
  std::vector<Expr> densities;
  for (const Site& site : model.sites) {
    if ((site.role == Site::Role::observed) == observed) densities.push_back(site.log_density);
  }
  const Expr values = graph::concat(densities);
  return {values, scopes.of(values)};
}

/// Empty if there are too many states or neighbours to try.
Expr summed(const discrete::Finite& finite, const Scopes& scopes, const Part& likelihood, const Part& rest) {
  Positions all = rest.scopes;
  all.insert(all.end(), likelihood.scopes.begin(), likelihood.scopes.end());
  if (std::ranges::count(all, Scopes::wide) > 0 || std::ranges::max(finite.states) > most_states) return {};
  const Positions colours = discrete::colour(scopes, all, finite.states.size());
  const std::int32_t last_colour = std::ranges::max(colours);
  if (last_colour >= most_colours) return {};

  std::vector<double> has_none;
  for (const std::int32_t scope : likelihood.scopes) has_none.push_back(scope == Scopes::none ? 1 : 0);
  Expr result =
      select(rest.values->graph->constant(likelihood.values->shape, has_none), likelihood.values, 0.0);
  const Summation summation(finite, scopes, likelihood, rest);
  for (std::int32_t colour = 0; colour <= last_colour; ++colour)
    result = result + summation.predictive(colours, colour);
  return result;
}

}  // namespace

void sum_over_own_parameters(const model::Model& model, Terms& terms) {
  discrete::Finite finite;
  for (const Site& site : model.sites) {
    if (discrete::is_discrete(site)) finite.add(site);
  }
  if (finite.states.empty()) return;
  Scopes scopes(finite.inputs);
  const Part likelihood = part_of(model, scopes, true);
  std::vector<std::size_t> readers(finite.states.size());
  for (const std::int32_t scope : likelihood.scopes) {
    for (const std::int32_t variable : scopes[scope]) ++readers[variable];
  }

  const auto has_one_at_most = [&](std::int32_t scope) { return scopes[scope].size() <= 1; };
  if (terms.ties.empty() && std::ranges::max(readers) == 1 &&
      std::ranges::all_of(likelihood.scopes, has_one_at_most)) {
    if (const Expr all = summed(finite, scopes, likelihood, part_of(model, scopes, false))) {
      terms.log_density = [all](const Positions& some) { return gather(all, some, {some.size()}); };
      terms.is_conditional = true;
      return;
    }
  }
  for (std::size_t term = 0; term < terms.count; ++term) {
    const auto has_few_readers = [&](std::int32_t variable) { return readers[variable] <= few_readers; };
    if (std::ranges::any_of(scopes[likelihood.scopes[term]], has_few_readers))
      terms.suspects.push_back(graph::position(term));
  }
}

}  // namespace bmi::plan
