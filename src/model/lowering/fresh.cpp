#include "model/lowering/fresh.hpp"

#include <unordered_set>

#include "base/diagnostic.hpp"
#include "model/lowering/distributions.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

/// No name or left side is spelt so.
constexpr std::string_view site_name = "draw(…)";

bool is_fresh(const Site& site) { return site.name == site_name; }

std::vector<Expr> fresh_values(const Model& model) {
  std::vector<Expr> values;
  for (const Site& site : model.sites) {
    if (is_fresh(site)) values.push_back(site.value);
  }
  return values;
}

/// The nodes of a model that depend on any of `fresh`.
std::unordered_set<Expr> users_of(std::span<const Expr> fresh, const Model& model) {
  std::vector<Expr> roots;
  for (Site site : model.sites) {
    if (site.log_density) roots.push_back(site.log_density);
    for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { roots.push_back(arg); });
  }
  for (const Variable& variable : model.variables) roots.push_back(variable.value);
  const std::vector<Expr> users = graph::dependents(roots, fresh);
  return {users.begin(), users.end()};
}

}  // namespace

Value lower_fresh_draw(const Arguments& arguments) {
  const Scope& at = arguments.at;
  if (!arguments.values[0].distribution)
    fail(arguments.spans[0], "the argument of draw is a distribution, such as normal(mu, sigma)");
  const DistributionCall& call = *arguments.values[0].distribution;
  const Layout layout{batch_layout(at, call).axes, at.frame != nullptr};
  dist::Distribution d = instantiate(at, call, layout, arguments.where);

  using Kind = dist::Support::Kind;
  const dist::Support support = dist::support(at.graph(), d);
  if (!dist::is_normalised(d))
    fail(call.where,
         format("this {} is not a proper distribution, so it cannot be drawn from", call.family->name));
  if (support.kind == Kind::counts)
    fail(call.where, "a multinomial takes its total from the counts, so it cannot be drawn from",
         "draw each count from a binomial");
  graph::Range range{.whole = support.kind == Kind::integer};
  if (support.lower) range.lower = support.lower->range.lower;
  if (support.upper) range.upper = support.upper->range.upper;

  Axes axes = layout.axes;
  std::ranges::copy(event_axes(at, call), std::back_inserter(axes));
  const Shape shape = at.shape(axes, layout.per_pass);
  check_size(shape, arguments.where);
  Shape batch = at.shape(layout.axes, layout.per_pass);
  if (is_ordered(call)) batch.pop_back();
  const Expr value = at.graph().input(shape, range);
  at.context.model.sites.push_back(
      {Site::Role::latent, std::string(site_name), arguments.where, batch, value, std::move(d)});
  return {value, std::move(axes), layout.per_pass};
}

void refuse_fresh_draws_in_posterior(const Model& model) {
  const std::vector<Expr> fresh = fresh_values(model);
  if (fresh.empty()) return;
  const std::unordered_set<Expr> users = users_of(fresh, model);
  const auto refuse = [&](Expr x, Span where) {
    if (!users.contains(x)) return;
    fail(where, "this depends on draw(…), which only a report may use",
         "for an unknown of the model, write name ~ distribution");
  };
  for (Site site : model.sites) {
    if (is_fresh(site)) continue;
    refuse(site.log_density, site.where);
    for_each_argument(site.distribution, [&](Expr& arg, std::size_t) { refuse(arg, site.where); });
  }
  for (const Variable& variable : model.variables) {
    if (!variable.is_report) refuse(variable.value, variable.where);
  }
}

void remove_fresh_draws(Model& model) {
  const std::vector<Expr> fresh = fresh_values(model);
  if (fresh.empty()) return;
  const std::unordered_set<Expr> users = users_of(fresh, model);
  std::erase_if(model.sites, is_fresh);
  std::erase_if(model.variables, [&](const Variable& variable) { return users.contains(variable.value); });
}

}  // namespace bmi::model
