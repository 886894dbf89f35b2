#include "plan/evidence/overreach.hpp"

#include <algorithm>
#include <cmath>

#include "graph/build.hpp"
#include "graph/search.hpp"
#include "graph/traverse.hpp"
#include "model/sites.hpp"
#include "predict/simulator.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using math::Fn;
using model::Site;

constexpr double trial_operations = 2e7;
constexpr double fewest_trials = 200;
constexpr double most_trials = 4000;

/// An index that names no element is NaN, as is the root or the log of a negative number.
bool may_be_undefined(Expr node) {
  if (is_call(node, Fn::sqrt) || is_call(node, Fn::log))
    return node->varies && node->args[0]->range.lower < 0;
  return std::isnan(graph::uniform_value(node).value_or(0));
}

/// An argument that overflows, or underflows to 0, is a fault of arithmetic and not of the prior.
Expr fails_in_earnest(const dist::Requirement& need) {
  const Expr fails = logical_not(need.holds);
  const auto is_whole = [](Expr input) { return input->range.whole; };
  if (need.subject->shape != fails->shape || std::ranges::all_of(graph::inputs_of(fails), is_whole))
    return fails;
  return logical_and(fails, logical_and(not_equal(need.subject, 0), abs(need.subject) < graph::infinity));
}

/// For each way that a site's arguments might be invalid, a number that is positive or NaN when they are.
void add_faults(Site site, graph::Search& undefined_parts, std::vector<Expr>& faults) {
  const auto add_undefined = [&](Expr x, std::size_t) {
    if (x->varies && undefined_parts.finds_in(x)) faults.push_back(-sum(abs(x)));
  };
  if (site.role == Site::Role::factor) return add_undefined(site.log_density, 0);
  model::for_each_argument(site.distribution, add_undefined);
  for (const dist::Requirement& need : dist::requirements(site.distribution)) {
    if (need.holds->varies && !need.is_structural) faults.push_back(sum(fails_in_earnest(need)));
  }
}

/// The first prior behind a fault, or the first discrete one.
const Site* blame(std::vector<const Site*> priors, Expr fault) {
  std::erase_if(priors, [&](const Site* prior) { return !graph::depends_on(fault, prior->value); });
  const auto whole =
      std::ranges::find_if(priors, [](const Site* prior) { return prior->value->range.whole; });
  return whole == priors.end() ? priors.front() : *whole;
}

}  // namespace

const Site* find_overreach_by_trial(const model::Model& model) {
  std::vector<Expr> faults;
  std::vector<const Site*> priors;
  graph::Search undefined_parts(may_be_undefined);
  for (const Site& site : model.sites) {
    add_faults(site, undefined_parts, faults);
    if (site.role == Site::Role::latent) priors.push_back(&site);
  }
  std::erase_if(faults, [](Expr fault) { return !fault->varies; });
  if (faults.empty()) return nullptr;
  const auto prepared = predict::Simulator::prepare(model, priors);
  const auto* simulator = std::get_if<predict::Simulator>(&prepared);
  if (!simulator) return nullptr;

  const exec::Program program(simulator->drawn(), faults);
  exec::Machine machine(program);
  const std::size_t width = target::total_size(simulator->drawn());
  const auto trials = static_cast<std::size_t>(
      std::clamp(trial_operations / (simulator->cost() + program.cost()), fewest_trials, most_trials));
  Rng rng(0, "overreach");  // Whether a model has an evidence must not depend on the seed.
  for (std::size_t done = 0; done < trials; done += simulator->block_size()) {
    const std::vector<double> rows =
        simulator->draw(std::min(trials - done, simulator->block_size()), {}, rng);
    for (std::size_t first = 0; first < rows.size(); first += width) {
      const std::span<const double> row = std::span(rows).subspan(first, width);
      if (std::ranges::any_of(row, [](double x) { return std::isinf(x); })) continue;
      const target::Point counts = target::run_on(machine, row, faults.size());
      const auto found = std::ranges::find_if(counts, [](double count) { return !(count <= 0); });
      if (found != counts.end()) return blame(priors, faults[found - counts.begin()]);
    }
  }
  return nullptr;
}

}  // namespace bmi::plan
