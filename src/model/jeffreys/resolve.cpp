#include "model/jeffreys/resolve.hpp"

#include <algorithm>
#include <map>

#include "base/diagnostic.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "graph/build.hpp"
#include "model/jeffreys/power_prior.hpp"
#include "model/jeffreys/range.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

using graph::infinity;
using math::Fn;

constexpr const char* other_prior = "give it another prior, such as flat() or log_flat()";

/// A site whose prior is `jeffreys`, with the bounds that its uses imply.
struct Pending {
  Site* site = nullptr;
  ImpliedRange implied;

  Expr stated(std::size_t which) const { return site->distribution.args[which]; }
  bool has_stated_bound() const {
    return !is_number(stated(0), -infinity) || !is_number(stated(1), infinity);
  }
  Expr lower() const { return folded(max(stated(0), implied.lower)); }
  Expr upper() const { return folded(min(stated(1), implied.upper)); }

  /// With a bound that moves taken at its widest.
  Probes::Subject subject() const {
    graph::Graph& graph = *site->value->graph;
    const Expr from =
        lower()->varies ? as_constant(max(implied.lower, graph.constant(lower()->range.lower))) : lower();
    const Expr to =
        upper()->varies ? as_constant(min(implied.upper, graph.constant(upper()->range.upper))) : upper();
    return {site->value, from, to, as_constant(select(implied.lower > -infinity, implied.lower, from)),
            as_constant(select(implied.upper < infinity, implied.upper, to))};
  }

  static Expr folded(Expr x) { return x->varies ? x : as_constant(x); }
};

[[noreturn]] void refuse(const Site& site, const std::string& why, std::string hint,
                         std::vector<Note> notes = {}) {
  fail(site.where, format("jeffreys gives '{}' no prior: {}", site.name, why), std::move(hint),
       std::move(notes));
}

std::vector<Note> used_at(Span where) { return {{where.locate(), "it is used here"}}; }

void require_likelihoods_only(const Model& model, const Site& site) {
  for (const Site& user : model.sites) {
    if (user.role == Site::Role::observed || !depends_on(user, site.value)) continue;
    if (user.role == Site::Role::factor) {
      refuse(site, "a factor uses it, and has no outcomes to take an expectation over", other_prior,
             used_at(user.where));
    }
    // A bound of another `jeffreys` only says where that parameter lives.
    if (dist::is_jeffreys(*user.distribution.family) && user.value != site.value) continue;
    refuse(site,
           format("it is a hyperparameter, in the prior of '{}', and the information after integrating that "
                  "out is not known",
                  user.name),
           "give it a proper prior, such as half_normal for a scale", used_at(user.where));
  }
}

/// Gives a site a new value with this range, so that the range proves what it can of the likelihoods.
void narrow(Model& model, Site& site, graph::Range range) {
  graph::Substitution narrowed;
  narrowed.replace(site.value, model.graph->input(site.value->shape, range));
  for (Site& each : model.sites) {
    substitute(each, narrowed);
    if (each.value) each.value = narrowed(each.value);
  }
  for (Variable& variable : model.variables) variable.value = narrowed(variable.value);
}

/// The range of one parameter may settle that of another, as in a product, so this goes on until none
/// changes.
void settle_ranges(Model& model, std::span<Pending> all) {
  bool has_changed = true;
  for (std::size_t round = 0; has_changed && round <= all.size() + 1; ++round) {
    has_changed = false;
    for (Pending& each : all) {
      const ImpliedRange found = implied_range(model, each.site->value);
      each.implied = {as_constant(max(each.implied.lower, found.lower)),
                      as_constant(min(each.implied.upper, found.upper)), found.unsettled};
      const Probes::Subject subject = each.subject();
      if (!is_number(as_constant(subject.lower < subject.upper), 1)) {
        refuse(*each.site, "no range of values lies within its bounds and keeps every argument in its domain",
               "check the bounds, or use a link such as exp or inv_logit");
      }
      const graph::Range range{subject.lower->range.lower, subject.upper->range.upper};
      if (each.site->value->range.within(range.lower, range.upper)) continue;
      narrow(model, *each.site, range);
      has_changed = true;
    }
  }
}

std::vector<dist::BatchSquare> information_in(const Model& model, std::span<const Pending> joint,
                                              graph::Tangents& tangents) {
  std::vector<dist::BatchSquare> squares;
  for (const Site& user : model.sites) {
    const auto used =
        std::ranges::find_if(joint, [&](const Pending& p) { return depends_on(user, p.site->value); });
    if (user.role != Site::Role::observed || used == joint.end()) continue;
    const auto found = dist::information(user.distribution, user.value, tangents);
    if (const auto* why = std::get_if<dist::NoInformation>(&found)) {
      const std::string_view family = user.distribution.family->name;
      refuse(*used->site,
             *why == dist::NoInformation::support_moves
                 ? format("the support of {} moves with it, so there is no Fisher information", family)
                 : format("bmi has no formula for the Fisher information of {}(…)", family),
             other_prior, used_at(user.where));
    }
    std::ranges::copy(std::get<0>(found), std::back_inserter(squares));
  }
  return squares;
}

[[noreturn]] void refuse_determinant(std::span<const Pending> joint, NoDeterminant failure) {
  using Why = NoDeterminant::Why;
  if (failure.why == Why::too_large)
    refuse(*joint[0].site, "the information ties too many elements together", other_prior);
  if (failure.why == Why::moving_index) {
    refuse(*joint[0].site, "it is indexed by an unknown, or its information is too large to form",
           other_prior);
  }
  for (; failure.row >= joint[0].site->value->size; joint = joint.subspan(1))
    failure.row -= joint[0].site->value->size;
  const bool is_whole = joint[0].site->value->size == 1;
  refuse(*joint[0].site,
         format("no likelihood changes smoothly with {}, so its information is 0",
                is_whole ? "it" : format("its element {}", failure.row + 1)),
         "use it in the distribution of some data, or give it a proper prior");
}

Determinant determinant_of(const Model& model, std::span<const Pending> joint) {
  std::vector<Expr> values;
  std::vector<Expr> changes;
  for (const Pending& each : joint) {
    values.push_back(each.site->value);
    changes.push_back(model.graph->input(each.site->value->shape));
  }
  graph::Tangents tangents(values, changes);
  const auto found = half_log_determinant(information_in(model, joint, tangents), changes);
  if (const auto* failure = std::get_if<NoDeterminant>(&found)) refuse_determinant(joint, *failure);
  return std::get<Determinant>(found);
}

/// The arguments of the likelihoods that depend on a parameter.
std::vector<Expr> arguments_with(const Model& model, Expr parameter) {
  std::vector<Expr> found;
  for (Site site : model.sites) {
    if (site.role != Site::Role::observed) continue;
    for_each_argument(site.distribution, [&](Expr& arg, std::size_t) {
      if (depends_on(arg, parameter)) found.push_back(arg);
    });
  }
  return found;
}

/// An expectation over outcomes cannot hold them fixed as covariates, as an autoregression would need.
void require_fixed_covariates(const Model& model, const Site& site, const Determinant& determinant) {
  const std::vector<Expr> arguments = arguments_with(model, site.value);
  const auto is_covariate = [&](Expr leaf) {
    return depends_on(determinant.terms, leaf) && !graph::dependents(arguments, {&leaf, 1}).empty();
  };
  for (const Site& user : model.sites) {
    if (user.role != Site::Role::observed || !depends_on(user, site.value)) continue;
    std::vector<Expr> leaves = graph::topological_order({&user.value, 1});
    std::erase_if(leaves, [](Expr x) { return x->op != graph::Op::data; });
    if (!leaves.empty() && std::ranges::all_of(leaves, is_covariate)) {
      refuse(site,
             format("its information depends on the outcomes of '{}', whose expectation is not known",
                    user.name),
             other_prior, used_at(user.where));
    }
  }
}

/// Whether the likelihoods are smooth in a parameter, so that some points can speak for all.
bool is_analytic(const Model& model, Expr parameter) {
  constexpr Fn kinks[] = {Fn::less, Fn::less_equal, Fn::min,  Fn::max,  Fn::abs,
                          Fn::sign, Fn::floor,      Fn::ceil, Fn::round};
  return std::ranges::none_of(
      graph::dependents(arguments_with(model, parameter), {&parameter, 1}),
      [&](Expr x) { return x->op == graph::Op::elementwise && std::ranges::count(kinks, x->fn) > 0; });
}

/// Gives priors to the parameters of one statement.
void resolve_jointly(const Model& model, std::span<const Pending> joint) {
  const Determinant determinant = determinant_of(model, joint);
  std::vector<Probes::Subject> subjects;
  for (const Pending& each : joint) {
    if (each.implied.unsettled && !each.has_stated_bound()) {
      refuse(*each.site, "its range depends on other values, or does not follow simply from its use",
             "state it, as in jeffreys(lower = 0, upper = 1)", used_at(*each.implied.unsettled));
    }
    require_fixed_covariates(model, *each.site, determinant);
    subjects.push_back(each.subject());
  }
  Probes probes(model, subjects, determinant);
  if (probes.is_singular()) {
    refuse(*joint[0].site, "the information is singular, so the data cannot tell all these values apart",
           "remove a redundant parameter or predictor, or use proper priors");
  }

  // Each power of one parameter splits off. What is left belongs to the rest together.
  std::vector<std::size_t> rest;
  graph::Substitution without_factors;
  for (std::size_t i = 0; i < joint.size(); ++i) {
    const Expr value = subjects[i].value;
    if (const auto powers = is_analytic(model, value) ? probes.powers(i) : std::nullopt) {
      joint[i].site->distribution = power_prior(subjects[i], *powers, joint[i].lower(), joint[i].upper());
      without_factors.replace(value, probes.typical(value));
    } else {
      rest.push_back(i);
    }
  }
  if (rest.empty()) return;
  for (const Expr input : graph::inputs_of(determinant.terms)) {
    const bool is_other = std::ranges::count(subjects, input, &Probes::Subject::value) == 0;
    if (is_other && probes.separates(input, rest)) without_factors.replace(input, probes.typical(input));
  }

  const Expr terms = without_factors(determinant.terms);
  for (const std::size_t i : rest) {
    const Expr value = subjects[i].value;
    const Expr lower = joint[i].lower();
    const Expr upper = joint[i].upper();
    const Expr share =
        i == rest.back() ? sum(terms) / static_cast<double>(value->size) : model.graph->constant(0);
    const Expr kernel = joint.size() == 1 && determinant.is_diagonal ? reshape(terms, value->shape) : share;
    const bool stands_alone =
        rest.size() == 1 && (value->size == 1 || (joint.size() == 1 && determinant.is_diagonal)) &&
        !lower->varies && !upper->varies && graph::inputs_of(kernel) == std::vector{value};
    joint[i].site->distribution = stands_alone ? dist::normalised_prior(lower, upper, kernel, value)
                                               : dist::derived_prior(lower, upper, kernel);
  }
}

/// The information of a categorical or a multinomial has a determinant proportional to 1 / Π p.
void make_dirichlet(Model& model, Site& site) {
  narrow(model, site, {0, 1});
  site.distribution = dist::named("dirichlet", {filled(*model.graph, 0.5, {site.batch.back()})});
  site.batch.pop_back();
}

}  // namespace

void resolve_jeffreys(Model& model) {
  std::vector<Pending> all;
  for (Site& site : model.sites) {
    if (site.role != Site::Role::latent || !dist::is_jeffreys(*site.distribution.family)) continue;
    require_likelihoods_only(model, site);
    const Pending pending{&site, {model.graph->constant(-infinity), model.graph->constant(infinity)}};
    if (site.value->size == 0) {
      site.distribution = dist::named("flat", site.distribution.args);
    } else if (!is_used_as_simplex(model, site.value)) {
      all.push_back(pending);
    } else if (pending.has_stated_bound()) {
      refuse(site, "probabilities that sum to 1 take no bounds", "write jeffreys()");
    } else {
      make_dirichlet(model, site);
    }
  }
  settle_ranges(model, all);
  std::map<std::size_t, std::vector<Pending>> statements;
  for (const Pending& each : all) statements[each.site->where.begin].push_back(each);
  for (const auto& [start, joint] : statements) resolve_jointly(model, joint);
}

}  // namespace bmi::model
