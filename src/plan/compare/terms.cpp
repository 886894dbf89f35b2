#include "plan/compare/terms.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"
#include "model/sites.hpp"
#include "plan/compare/choices.hpp"
#include "plan/compare/discrete_terms.hpp"
#include "plan/compare/feedback.hpp"
#include "plan/compare/normal_terms.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;

/// Where outcomes set walls, every member of a batch up to this size is suspect, and else only the extremes.
constexpr std::size_t most_suspect_members = 50;

bool is_observed(const Site& site) { return site.role == Site::Role::observed; }

/// The members of an observed site that are among `terms`, when its own start at `first`.
Positions members_among(const Positions& terms, std::size_t first, const Site& site) {
  Positions members(std::ranges::lower_bound(terms, graph::position(first)),
                    std::ranges::lower_bound(terms, graph::position(first + size_of(site.batch))));
  for (std::int32_t& member : members) member -= graph::position(first);
  return members;
}

Expr densities_of_members(const model::Model& model, const Positions& terms) {
  std::vector<Expr> parts;
  std::size_t first = 0;
  for (const Site& site : model.sites) {
    if (!is_observed(site)) continue;
    if (const Positions members = members_among(terms, first, site); !members.empty())
      parts.push_back(graph::restrict_to(site.log_density, members, {members.size()}));
    first += size_of(site.batch);
  }
  return graph::concat(parts);
}

model::Model without_members(model::Model model, const Positions& terms) {
  std::size_t first = 0;
  for (Site& site : model.sites) {
    if (!is_observed(site)) continue;
    const Positions dropped = members_among(terms, first, site);
    first += size_of(site.batch);
    if (dropped.empty()) continue;
    Positions kept = graph::tabulate(size_of(site.batch), [](std::size_t member) { return member; });
    std::erase_if(kept, [&](std::int32_t member) { return std::ranges::binary_search(dropped, member); });
    site = model::restrict_to(site, kept);
  }
  std::erase_if(model.sites, [](const Site& site) { return is_observed(site) && size_of(site.batch) == 0; });
  return model;
}

/// An outcome that bounds a parameter, as the largest does in `uniform(0, top)`.
void suspect_walls(const Site& site, std::size_t first, Positions& suspects) {
  const auto varies = [](const dist::Requirement& need) { return need.holds->varies; };
  if (site.value->varies ||
      std::ranges::none_of(dist::outcome_requirements(site.distribution, site.value), varies))
    return;
  const std::size_t members = size_of(site.batch);
  const Values values = exec::evaluate(site.value);
  const auto [lowest, highest] = std::ranges::minmax_element(*values);
  for (std::size_t i = 0; i < values->size(); ++i) {
    if (members <= most_suspect_members || &(*values)[i] == &*lowest || &(*values)[i] == &*highest)
      suspects.push_back(graph::position(first + i / (values->size() / members)));
  }
}

/// A term for each member of each observed site.
Terms by_member(const model::Model& model) {
  Terms terms{.log_density = std::bind_front(densities_of_members, std::cref(model)),
              .without = std::bind_front(without_members, std::cref(model))};
  for (const Site& site : model.sites) {
    if (!is_observed(site)) continue;
    const std::size_t width = site.value->size / size_of(site.batch);
    for (std::size_t element = 0; element < site.value->size; ++element)
      terms.term_of.push_back(graph::position(terms.count + element / width));
    suspect_walls(site, terms.count, terms.suspects);
    terms.count += size_of(site.batch);
  }
  return terms;
}

Terms blocked(std::string why) { return {.obstacle = std::move(why)}; }

std::size_t line_of(Span where) { return where.locate().line; }

}  // namespace

Terms terms_of(const model::Model& model, const syntax::Program& program) {
  Terms terms = by_member(model);
  if (terms.count == 0) return blocked("no '~' statement observes data");
  if (const std::optional<Span> where = find_choice_by_outcome(model, program))
    return blocked(format("an outcome chooses what line {} computes", line_of(*where)));

  Feedback feedback = trace_feedback(model, terms.term_of);
  const bool is_one_vector = terms.count == 1 && terms.term_of.size() > 1;
  if (feedback.entangled || is_one_vector) {
    if (std::optional<Terms> normal = normal_conditionals(model, feedback)) {
      terms = std::move(*normal);
    } else if (const Site* site = feedback.entangled) {
      const std::size_t line = line_of(site->where);
      if (site->role == Site::Role::factor)
        return blocked(format("the factor on line {} reads outcomes", line));
      return blocked(format(
          "line {} reads other outcomes, as a lag does, and the model is not linear and normal in them",
          line));
    }
  } else {
    terms.ties = std::move(feedback.ties);
    sum_over_own_parameters(model, terms);
  }

  if (const Site* site = feedback.summarising) {
    terms.notes.push_back(
        format("Line {} uses a summary of the outcomes, which keeps its value when one is left out.",
               line_of(site->where)));
  }
  const auto factor = std::ranges::find(model.sites, Site::Role::factor, &Site::role);
  if (factor != model.sites.end())
    terms.notes.push_back(format("The factor on line {} is never left out.", line_of(factor->where)));
  return terms;
}

}  // namespace bmi::plan
