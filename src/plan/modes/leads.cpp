#include "plan/modes/leads.hpp"

#include <algorithm>

#include "graph/build.hpp"
#include "sample/climb.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using target::Point;

constexpr std::size_t most_rows = 16;
constexpr std::size_t most_leads = 64;

/// So much of the whole density holds the coordinates that a part leaves free.
constexpr double share_of_whole = 1e-3;

bool has_heavy_tails(const model::Site& site) {
  if (site.role != model::Site::Role::observed) return false;
  const dist::Distribution& d = site.distribution;
  return d.family->name == "cauchy" || (d.family->name == "student_t" && d.args[0]->range.upper <= 2);
}

/// The log densities that are alternatives to one another, in the model's unknowns.
std::vector<Expr> parts_of(const model::Model& model) {
  std::vector<Expr> parts;
  std::size_t count = 0;
  const auto add = [&](Expr part) {
    if (!part->varies || is_call(part, math::Fn::log_add_exp) || part->size > most_rows) return;
    if (count + part->size > most_leads) return;
    count += part->size;
    parts.push_back(part);
  };
  std::vector<Expr> densities;
  std::vector<Expr> factors;
  for (const model::Site& site : model.sites) {
    if (has_heavy_tails(site)) add(site.log_density);
    densities.push_back(site.log_density);
    if (site.role == model::Site::Role::factor) factors.push_back(site.log_density);
  }
  for (const Expr node : graph::topological_order(densities)) {
    if (is_call(node, math::Fn::log_add_exp)) std::ranges::for_each(node->args, add);
  }
  for (const Expr node : graph::topological_order(factors)) {
    if (node->op == graph::Op::max_last) add(node->args[0]);  // That of a log_sum_exp.
  }
  return parts;
}

}  // namespace

std::vector<Point> leads_to_modes(target::Target& target, const Point& typical, std::uint64_t seed) {
  const std::vector<Expr> parts = parts_of(target.model());
  if (parts.empty()) return {};
  const Expr all = target.in_coordinates(graph::concat(parts));
  const Expr chosen = all->graph->input(all->shape);
  std::vector<Expr> terms{chain(chosen, all)};
  for (const Expr term : target.terms()) terms.push_back(share_of_whole * term);
  std::vector<Expr> inputs = target.inputs();
  inputs.push_back(chosen);
  const auto programs = std::make_shared<target::DensityPrograms>(target::total(*all->graph, terms), inputs,
                                                                  target.blocks().size());
  Rng rng(seed, "leads");
  std::vector<Point> leads;
  for (std::size_t part = 0; part < all->size; ++part) {
    Point settings = target.settings();
    for (std::size_t i = 0; i < all->size; ++i) settings.push_back(i == part ? 1 : 0);
    sample::Evaluator evaluate(*make_density(programs, std::move(settings)));
    sample::State state{typical, Point(typical.size())};
    evaluate(state);
    if (!is_usable(state)) continue;
    climb_while(evaluate, state, Point(typical.size(), 1), 1e-3, rng);
    leads.push_back(std::move(state.position));
  }
  return leads;
}

}  // namespace bmi::plan
