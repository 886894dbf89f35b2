#include "exact/reasons.hpp"

#include <algorithm>
#include <set>

#include "base/diagnostic.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {
namespace {

using model::Site;

/// "cauchy", "truncated normal".
std::string family_of(const dist::Distribution& d) {
  std::string name(d.family->name);
  return d.parts.size() == 1 ? format("{} {}", name, family_of(d.parts[0])) : name;
}

std::string describe(const Site& site) {
  if (site.role == Site::Role::factor) return "a factor";
  return format("the {} {} of {}", family_of(site.distribution),
                site.role == Site::Role::latent ? "prior" : "likelihood", site.name);
}

/// The name of the first argument that depends on `input`; empty if none does.
std::string_view argument_with(const dist::Distribution& d, Expr input) {
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    if (graph::depends_on(d.args[i], input)) return d.family->parameters[i].name;
  }
  for (const dist::Distribution& part : d.parts) {
    if (const std::string_view name = argument_with(part, input); !name.empty()) return name;
  }
  return {};
}

bool has_improper_prior(const model::Model& model) {
  return std::ranges::any_of(model.sites, [](const Site& site) {
    return site.role == Site::Role::latent && !dist::is_normalised(site.distribution);
  });
}

}  // namespace

std::string listed(std::vector<std::string> items) {
  constexpr std::size_t most = 6;
  if (items.size() > most) {
    items[most - 1] = count_of(items.size() - most + 1, "other");
    items.resize(most);
  }
  if (items.size() < 2) return join(items);
  return format("{} and {}", join(std::span(items).first(items.size() - 1)), items.back());
}

Declined explain(const Obstacle& obstacle, const Site& site, const Unknowns& unknowns) {
  std::vector<Expr> inputs = graph::inputs_of(obstacle.term);
  std::erase(inputs, site.value);
  if (inputs.empty()) return {format("{} is not of a conjugate family", describe(site)), site.where};

  std::vector<std::string> names;
  std::set<std::string_view> seen;  // An array may be given by several statements.
  for (const Expr input : inputs) {
    const std::string& name = unknowns.site_of(input).name;
    if (seen.insert(name).second) names.push_back(name);
  }
  std::string place = describe(site);
  if (const std::string_view argument = argument_with(site.distribution, inputs[0]);
      inputs.size() == 1 && !argument.empty()) {
    place = format("the argument {} of {}", argument, place);
  }
  const char* verb = names.size() == 1 ? "enters" : "enter";
  return {format("{} {} {} in a way that is not conjugate", listed(names), verb, place), site.where};
}

void fail_not_pinned_down(const Site& site) {
  fail(site.where,
       format("the posterior is improper: the data do not pin {} down, so its total mass is infinite",
              site.name),
       format("give {} a proper prior, or add data that bear on it", site.name));
}

Declined explain(const Mismatch& mismatch, const model::Model& model, const Unknowns& unknowns) {
  const Site& own = unknowns.site_of(mismatch.column);
  switch (mismatch.cause) {
    case Mismatch::Cause::infinite_mass:
      if (has_improper_prior(model)) fail_not_pinned_down(own);
      return {
          format("the data and the prior say too little about {} for a closed form to be accurate", own.name),
          own.where};
    case Mismatch::Cause::unlike_scales:
      return {
          format("the normal terms in {} have unknown scales that are not all multiples of one", own.name),
          own.where};
    case Mismatch::Cause::too_costly:
      return {
          format("the normal posterior of {} ties too many unknowns together to solve directly", own.name),
          own.where};
    case Mismatch::Cause::not_conjugate: break;
  }
  std::vector<std::string> others;
  for (const Site& site : model.sites) {
    if (&site != &own && graph::depends_on(site.log_density, own.value)) others.push_back(describe(site));
  }
  if (others.empty()) return {format("{} is not of a conjugate family", describe(own)), own.where};
  return {format("{} is not conjugate to {}", describe(own), listed(others)), own.where};
}

}  // namespace bmi::exact
