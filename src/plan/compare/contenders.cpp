#include "plan/compare/contenders.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/cells.hpp"
#include "plan/compare/observations.hpp"
#include "syntax/walk.hpp"

namespace bmi::plan {
namespace {

using model::Site;

/// A value that is typed for one model is no slip in the others.
data::Catalogue catalogue_for_all(std::span<const Model> models, data::Catalogue catalogue) {
  for (const Model& model : models) {
    syntax::for_each_statement(model.program().statements, [&](const syntax::Statement& statement) {
      const auto* data = std::get_if<syntax::DataStatement>(&statement.node);
      if (!data) return;
      for (const syntax::DataStatement::Item& item : data->items) catalogue.unmark_assigned(item.name.text);
    });
  }
  return catalogue;
}

bool is_observed(const Site& site) { return site.role == Site::Role::observed; }

/// It may be a likelihood, or the Jacobian of a change of outcome.
bool has_factor_of_data(const Contender& contender) {
  return std::ranges::any_of(contender.named.model.sites, [](const Site& site) {
    return site.role == Site::Role::factor && model::depends_on_data(site.log_density);
  });
}

/// "6 values of log(y)"
std::string what_is_observed(const Contender& contender) {
  std::vector<std::string> names;
  std::size_t count = 0;
  for (const Site& site : contender.named.model.sites) {
    if (!is_observed(site)) continue;
    count += site.value->size;
    if (std::ranges::count(names, site.name) == 0) names.push_back(site.name);
  }
  return count == 0 ? "nothing" : format("{} of {}", count_of(count, "value"), join(names));
}

Location where_it_observes(const Contender& contender) {
  const std::vector<Site>& sites = contender.named.model.sites;
  const auto site = std::ranges::find_if(sites, is_observed);
  return site == sites.end() ? Location{.file = contender.name()} : site->where.locate();
}

[[noreturn]] void refuse(const Contender& first, const Contender& other) {
  const bool are_as_many =
      observations_of(first.named.model).size() == observations_of(other.named.model).size();
  fail(where_it_observes(other),
       format("the models observe different values, so they cannot be compared: {} observes {}, and {} "
              "observes {}",
              other.name(), what_is_observed(other), first.name(), what_is_observed(first)),
       are_as_many
           ? "put the same thing on the left of '~' in both; for log(y) ~ normal(…), write y ~ lognormal(…)"
           : "observe the same rows in both; if one needs the first rows for its lags, leave them out of the "
             "other",
       {{where_it_observes(first), format("{} observes this", first.name())}});
}

std::size_t whole_observations(const Contender& contender) {
  std::size_t count = 0;
  for (const Site& site : contender.named.model.sites) {
    if (!is_observed(site)) continue;
    const auto kind = dist::support(*site.value->graph, site.distribution).kind;
    if (kind == dist::Support::Kind::integer || kind == dist::Support::Kind::counts)
      count += site.value->size;
  }
  return count;
}

/// Those that are at a bound, and so have the probability of a whole tail.
double censored_observations(const Contender& contender) {
  double count = 0;
  for (const Site& site : contender.named.model.sites) {
    if (!is_observed(site) || site.distribution.family->name != "censored") continue;
    const std::vector<graph::Expr>& bounds = site.distribution.args;
    const graph::Expr at_bound =
        graph::sum(graph::select(site.value <= bounds[0], 1, site.value >= bounds[1]));
    if (!at_bound->varies) count += exec::evaluate(at_bound)->front();
  }
  return count;
}

}  // namespace

std::vector<Contender> prepare_contenders(std::span<const Model> models, const Data& data,
                                          std::vector<std::string>& warnings) {
  const data::Catalogue catalogue = catalogue_for_all(models, data.catalogue());
  std::vector<Contender> contenders;
  for (const Model& model : models) {
    contenders.push_back({&model.program(), model::lower_with_names(model.program(), catalogue)});
    const Contender& first = contenders.front();
    Contender& other = contenders.back();
    if (!other.named.model.has_likelihood()) {
      fail(Location{.file = other.name()},
           "this model observes no data, so there is nothing to compare it on",
           "declare what was observed with 'data'");
    }
    other.matches = match_observations(first.named, other.named);
    if (!other.matches) {
      if (!has_factor_of_data(first) && !has_factor_of_data(other)) refuse(first, other);
      warnings.push_back(
          format("{} and {} differ in what their '~' statements observe. Their evidence is comparable only "
                 "if their factors "
                 "make up the difference, with every constant.",
                 first.name(), other.name()));
    } else if (const double own = censored_observations(first), others = censored_observations(other);
               own != others) {
      warnings.push_back(format(
          "{} takes {} of the values as censored, and {} takes {}. A tail's probability cannot be compared "
          "with "
          "a density, so the figures hold only if both give each such value a probability of the same event.",
          first.name(), own, other.name(), others));
    } else if (whole_observations(first) != whole_observations(other)) {
      warnings.push_back(
          format("One of {} and {} gives probabilities to whole numbers, and the other densities. They are "
                 "comparable only "
                 "if the density changes little from one whole number to the next.",
                 first.name(), other.name()));
    }
  }
  return contenders;
}

}  // namespace bmi::plan
