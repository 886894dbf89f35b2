#include "model/stacking.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "dist/batch.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/sites.hpp"
#include "model/zipper.hpp"

namespace bmi::model {
namespace {

/// Fewer sites cost little as they are, and messages can then point at each.
constexpr std::size_t fewest_sites = 64;

using Sites = std::span<const Site* const>;

/// An argument of a distribution or of one of its parts.
struct Argument {
  Expr value;
  Shape own;  ///< The axes of one member's.
};

std::vector<Argument> arguments_of(dist::Distribution d) {
  std::vector<Argument> all;
  for_each_argument(
      d, [&](Expr& arg, std::size_t rank) { all.push_back({arg, dist::trailing_axes(arg->shape, rank)}); });
  return all;
}

/// `ordered` gives its part an axis more than the batch, and the other two are derived for one site alone.
bool is_plain(const dist::Distribution& d) {
  const std::string_view name = d.family->name;
  return name != "ordered" && name != "jeffreys" && name != "maxent" &&
         std::ranges::all_of(d.parts, is_plain);
}

/// Improper priors stay apart, since the errors about them must name the one at fault.
bool can_stack(const Site& site) {
  if (site.role == Site::Role::factor || site.value->size == 0 || !is_plain(site.distribution)) return false;
  if (site.role == Site::Role::observed) return !site.value->varies;
  return !site.is_missing_data && !site.overreaches_index && dist::is_normalised(site.distribution);
}

/// A hash of the family, its parts, and which of their arguments vary.
std::uint64_t kind_of(const dist::Distribution& d) {
  std::uint64_t hash = hash_bytes(d.family->name);
  for (std::size_t i = 0; i < d.args.size(); ++i)
    hash = hash_mix(hash, hash_bytes(d.family->parameters[i].name) + (d.args[i]->varies ? 1 : 0));
  for (const dist::Distribution& part : d.parts) hash = hash_mix(hash, kind_of(part));
  return hash;
}

Shape event_of(const Site& site) {
  return dist::trailing_axes(site.value->shape, site.value->shape.size() - site.batch.size());
}

Zipper zipper_for(const Model& model) {
  std::vector<Expr> roots;
  std::unordered_map<Expr, std::uint64_t> kinds;
  for (const Site& site : model.sites) {
    if (site.role == Site::Role::factor) continue;
    if (site.role == Site::Role::latent) kinds[site.value] = kind_of(site.distribution);
    roots.push_back(site.value);
    for (const Argument& argument : arguments_of(site.distribution)) roots.push_back(argument.value);
  }
  return {roots, kinds};
}

/// Sites with equal keys can be stacked.
std::vector<std::uint64_t> key_of(const Site& site, const Zipper& zipper) {
  std::vector<std::uint64_t> key{static_cast<std::uint64_t>(site.role), kind_of(site.distribution)};
  const auto add_shape = [&](const Shape& shape) { key.insert(key.end(), shape.begin(), shape.end()); };
  add_shape(event_of(site));
  if (const graph::Range& range = site.value->range; site.role == Site::Role::latent) {
    key.insert(key.end(), {std::bit_cast<std::uint64_t>(range.lower),
                           std::bit_cast<std::uint64_t>(range.upper), range.whole});
  }
  for (const Argument& argument : arguments_of(site.distribution)) {
    key.push_back(zipper.form_of(argument.value));
    add_shape(argument.own);
  }
  return key;
}

/// In the order of their first sites.
std::vector<std::vector<const Site*>> like_sites(const Model& model, const Zipper& zipper, bool with_priors) {
  std::map<std::vector<std::uint64_t>, std::size_t> places;
  std::vector<std::vector<const Site*>> groups;
  for (const Site& site : model.sites) {
    if (!can_stack(site) || (site.role == Site::Role::latent && !with_priors)) continue;
    const auto [place, is_new] = places.try_emplace(key_of(site, zipper), groups.size());
    if (is_new) groups.emplace_back();
    groups[place->second].push_back(&site);
  }
  std::erase_if(groups, [](Sites group) { return group.size() < fewest_sites; });
  return groups;
}

/// One argument for the members of all the sites, from each site's own.
Expr stacked_argument(Sites sites, std::span<const Expr> args, const Shape& own, const Shape& batch,
                      const Zipper& zipper) {
  if (args[0]->shape == own && std::ranges::count(args, args[0]) == std::ssize(args)) return args[0];
  std::vector<Zipper::Piece> pieces;
  for (std::size_t i = 0; i < sites.size(); ++i)
    pieces.push_back({args[i], size_of(sites[i]->batch) * size_of(own)});
  const Expr all = zipper.zip(std::move(pieces));
  const Shape shape = dist::joined(batch, own);
  if (!all->shape.empty()) return reshape(all, shape);
  return own.empty() ? all : broadcast(all, shape);
}

/// With no density yet, and with its arguments in terms of the old unknowns.
Site stacked(Sites sites, const Zipper& zipper) {
  Site site = *sites.front();
  if (sites.back()->name != site.name) site.name = format("{} to {}", site.name, sites.back()->name);
  site.log_density = {};
  site.batch = {0};
  std::vector<Expr> values;
  std::vector<std::vector<Expr>> args;
  for (const Site* member : sites) {
    site.batch[0] += size_of(member->batch);
    values.push_back(member->value);
    const std::vector<Argument> own = arguments_of(member->distribution);
    args.resize(own.size());
    for (std::size_t i = 0; i < own.size(); ++i) args[i].push_back(own[i].value);
  }

  graph::Graph& graph = *site.value->graph;
  const Shape shape = dist::joined(site.batch, event_of(*sites.front()));
  site.value = site.role == Site::Role::latent ? graph.input(shape, site.value->range)
                                               : graph.data(shape, exec::evaluate(graph::concat(values)));
  auto next = args.begin();
  for_each_argument(site.distribution, [&](Expr& arg, std::size_t rank) {
    arg = stacked_argument(sites, *next++, dist::trailing_axes(arg->shape, rank), site.batch, zipper);
  });
  return site;
}

std::optional<Stacking> stacking_of(const Model& model, bool with_priors) {
  if (model.sites.size() < fewest_sites) return {};
  const Zipper zipper = zipper_for(model);
  const std::vector<std::vector<const Site*>> groups = like_sites(model, zipper, with_priors);
  if (groups.empty()) return {};

  Stacking result{{model.graph, {}, model.variables, model.notes}};
  std::unordered_map<const Site*, std::optional<Site>> replacements;  // A stack stands where its first did.
  graph::Substitution in_stacks;
  for (const Sites sites : groups) {
    Site stack = stacked(sites, zipper);
    result.stacks.push_back({stack.name});
    std::size_t first = 0;
    for (const Site* member : sites) {
      result.stacks.back().members.push_back(member->name);
      replacements.try_emplace(member);
      if (member->role == Site::Role::latent)
        in_stacks.replace(member->value, slice(stack.value, first, member->value->shape));
      first += member->value->size;
    }
    replacements[sites.front()] = std::move(stack);
  }

  for (const Site& old : model.sites) {
    const auto found = replacements.find(&old);
    if (found != replacements.end() && !found->second) continue;
    Site& site = result.model.sites.emplace_back(found == replacements.end() ? old : *found->second);
    substitute(site, in_stacks);
    if (!site.log_density)
      site.log_density = broadcast(dist::log_density(site.distribution, site.value), site.batch);
  }
  for (Variable& variable : result.model.variables) variable.value = in_stacks(variable.value);
  return result;
}

}  // namespace

std::optional<Stacking> stack_like_sites(const Model& model) { return stacking_of(model, true); }
std::optional<Stacking> stack_like_observations(const Model& model) { return stacking_of(model, false); }

}  // namespace bmi::model
