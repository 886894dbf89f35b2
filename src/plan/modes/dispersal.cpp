#include "plan/modes/dispersal.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "discrete/finite.hpp"
#include "predict/simulator.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;
using target::Point;

/// The values of some unknowns.
using Assignment = std::unordered_map<Expr, Point>;

std::optional<predict::Simulator> simulator_of(const model::Model& model, std::vector<const Site*> sites) {
  std::erase_if(sites, [](const Site* site) { return !dist::is_normalised(site->distribution); });
  if (sites.empty()) return {};
  auto prepared = predict::Simulator::prepare(model, sites);
  if (auto* simulator = std::get_if<predict::Simulator>(&prepared)) return std::move(*simulator);
  return {};
}

void redraw(const predict::Simulator& simulator, Assignment& values, Rng& rng) {
  Point given;
  for (const Expr unknown : simulator.given())
    std::ranges::copy(values.at(unknown), std::back_inserter(given));
  const Point row = simulator.draw(1, given, rng);
  auto next = row.begin();
  for (const Expr unknown : simulator.drawn()) {
    for (double& x : values.at(unknown)) x = *next++;
  }
}

void redraw_evenly(const discrete::Finite& finite, Assignment& values, Rng& rng) {
  std::size_t i = 0;
  for (const Expr unknown : finite.inputs) {
    for (double& x : values.at(unknown)) {
      x = finite.lowest[i] + std::floor(finite.states[i] * rng.uniform());
      ++i;
    }
  }
}

}  // namespace

std::vector<Point> disperse(const model::Model& stated, target::Target& target, const Point& typical,
                            std::size_t count, Rng& rng) {
  std::vector<const Site*> summed;
  std::vector<const Site*> children;
  discrete::Finite finite;
  for (const Site& site : stated.sites) {
    if (site.role != Site::Role::latent) continue;
    const target::Block* block = target.block_of(site.value);
    if (!block && discrete::is_discrete(site) && finite.add(site)) summed.push_back(&site);
    if (block && block->site->log_density != site.log_density) children.push_back(&site);
  }
  const auto of_children = summed.empty() ? std::nullopt : simulator_of(stated, children);
  if (!of_children) return target::disperse(target, typical, count, rng);
  const auto of_summed = simulator_of(stated, summed);

  // What was integrated out is no parent of anything that is drawn here, and stays at 0.
  const Point centre = target.values_at(typical);
  Assignment values;
  for (const Expr unknown : stated.unknowns()) {
    Point& own = values.try_emplace(unknown, unknown->size).first->second;
    if (const target::Block* block = target.block_of(unknown))
      std::copy_n(centre.data() + block->first_value, own.size(), own.begin());
  }

  std::vector<Point> drawn(count, Point(centre.size(), undefined));
  for (std::size_t k = 0; k < count; ++k) {
    // The data may favour a value that the prior seldom gives, so half the points take all values alike.
    redraw_evenly(finite, values, rng);
    if (of_summed && k % 2 == 1) redraw(*of_summed, values, rng);
    redraw(*of_children, values, rng);
    for (const Expr child : of_children->drawn())
      std::ranges::copy(values.at(child), drawn[k].data() + target.block_of(child)->first_value);
  }
  return target::disperse(target, typical, count, rng, drawn);
}

}  // namespace bmi::plan
