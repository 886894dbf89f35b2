#include "plan/prior/prior.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "graph/search.hpp"
#include "graph/traverse.hpp"
#include "plan/prior/roots.hpp"
#include "plan/prior/tails.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

/// Simulation is given up if a trial keeps under one draw in this many.
constexpr std::size_t worst_odds = 20;
constexpr std::size_t trial_draws = 400;

/// Says which sites may have invalid arguments.
class Screen {
 public:
  bool has_random_index(const model::Site& site) {
    return std::ranges::any_of(predict::arguments_of(site.distribution),
                               [&](graph::Expr argument) { return random_indices_.finds_in(argument); });
  }

  bool can_be_ruled_out(const model::Site& site) {
    return has_random_index(site) ||
           std::ranges::any_of(dist::requirements(site.distribution),
                               [](const dist::Requirement& need) { return need.holds->varies; });
  }

 private:
  graph::Search random_indices_{
      [](graph::Expr x) { return x->op == graph::Op::lookup && x->args[1]->varies; }};
};

bool can_rule_out_any(const model::Model& model) {
  Screen screen;
  return std::ranges::any_of(model.sites,
                             [&](const model::Site& site) { return screen.can_be_ruled_out(site); });
}

std::variant<predict::Simulator, predict::Obstacle> simulator_of(const model::Model& model,
                                                                 const predict::Totals& totals) {
  std::vector<const model::Site*> sites;
  for (const model::Site& site : model.sites) sites.push_back(&site);
  return predict::Simulator::prepare(model, sites, totals);
}

/// The places of the sites that `roots` depend on, however indirectly, in order.
std::vector<std::size_t> sites_behind(const model::Model& model, std::vector<graph::Expr> roots) {
  std::unordered_map<graph::Expr, std::size_t> site_of;
  for (std::size_t i = 0; i < model.sites.size(); ++i) site_of[model.sites[i].value] = i;
  std::vector<std::size_t> places;
  for (std::unordered_set<graph::Expr> seen; !roots.empty();) {
    const graph::Expr x = roots.back();
    roots.pop_back();
    if (!x->varies || !seen.insert(x).second) continue;
    const bool is_site = x->op == graph::Op::input;
    if (is_site) places.push_back(site_of.at(x));
    std::ranges::copy(is_site ? predict::arguments_of(model.sites[places.back()].distribution) : x->args,
                      std::back_inserter(roots));
  }
  std::ranges::sort(places);
  return places;
}

}  // namespace

std::variant<std::shared_ptr<Prior>, Declined> Prior::prepare(const model::Model& model, std::uint64_t seed,
                                                              const predict::Totals& totals) {
  auto prepared = simulator_of(model, totals);
  if (const auto* obstacle = std::get_if<predict::Obstacle>(&prepared)) {
    return Declined{obstacle->reason, obstacle->site->where};
  }
  auto prior = std::make_shared<Prior>(model, std::get<predict::Simulator>(std::move(prepared)), totals);
  if (!prior->passes_trial(seed)) {
    const model::Site& site = prior->culprit();
    return Declined{format("the arguments of the prior of {} are seldom valid", site.name), site.where};
  }
  return prior;
}

Prior::Prior(const model::Model& model, predict::Simulator simulator, predict::Totals totals)
    : model_(model), totals_(std::move(totals)) {
  std::vector<std::size_t> places(model.sites.size());
  std::iota(places.begin(), places.end(), 0);
  whole_ =
      std::make_shared<const Part>(Part{{model.graph, model.sites}, std::move(places), std::move(simulator)});
}

Prior::PartPtr Prior::part_for(Variables variables) const {
  std::vector<graph::Expr> roots = values_of(variables);
  Screen screen;
  for (const model::Site& site : model_.sites) {
    if (screen.can_be_ruled_out(site)) roots.push_back(site.value);
  }
  std::vector<std::size_t> places = sites_behind(model_, std::move(roots));
  model::Model part{model_.graph};
  for (const std::size_t place : places) part.sites.push_back(model_.sites[place]);
  if (places.size() == model_.sites.size() || target::total_size(part.unknowns()) == 0) return whole_;
  auto simulator = std::get<predict::Simulator>(simulator_of(part, totals_));
  return std::make_shared<const Part>(Part{std::move(part), std::move(places), std::move(simulator)});
}

bool Prior::passes_trial(std::uint64_t seed) {
  if (!can_rule_out_any(model_)) return true;
  Rng rng(seed, "trial");
  while (tried_ < trial_draws && tried_ - dropped_ < trial_draws / worst_odds)
    attempt(*whole_, rng, trial_draws);
  return (tried_ - dropped_) * worst_odds >= tried_;
}

DrawSource Prior::source_of(const PartPtr& part) {
  const auto draw = [this, part](Rng& rng, std::size_t wanted) {
    for (std::size_t failures = 0; failures < trial_draws * worst_odds; ++failures) {
      if (std::vector<double> rows = attempt(*part, rng, wanted); !rows.empty()) return rows;
    }
    fail(culprit().where, format("the arguments of this prior are never valid"),
         "look for a value that is infinite or not a number");
  };
  const auto compile = [part](std::span<const graph::Expr> outputs) {
    return exec::Program(part->simulator.drawn(), outputs);
  };
  const auto narrowed = [this](Variables variables) { return source_of(part_for(variables)); };
  return {compile, draw, target::total_size(part->simulator.drawn()), part->simulator.cost(), narrowed};
}

const model::Site& Prior::culprit() const {
  const std::lock_guard lock(counting_);
  ensure(first_fault_ < model_.sites.size(), "a dropped draw has a site to blame");
  return model_.sites[first_fault_];
}

std::vector<double> Prior::attempt(const Part& part, Rng& rng, std::size_t wanted) {
  const std::size_t count = std::min(wanted, part.simulator.block_size());
  std::vector<double> rows = part.simulator.draw(count, {}, rng);
  const std::size_t width = rows.size() / count;
  std::size_t kept = 0;
  std::size_t first_fault = width;
  for (std::size_t i = 0; i < count; ++i) {
    const std::span<const double> row = std::span(rows).subspan(i * width, width);
    const auto fault = std::ranges::find_if(row, [](double x) { return std::isnan(x); });
    first_fault = std::min(first_fault, static_cast<std::size_t>(fault - row.begin()));
    if (fault == row.end() && kept++ != i) std::ranges::copy(row, &rows[(kept - 1) * width]);
  }
  rows.resize(kept * width);

  const std::lock_guard lock(counting_);
  tried_ += count;
  dropped_ += count - kept;
  if (kept < count) {
    auto place = part.places.begin();
    for (; first_fault >= model_.sites[*place].value->size; ++place)
      first_fault -= model_.sites[*place].value->size;
    first_fault_ = std::min(first_fault_, *place);
  }
  return rows;
}

void Prior::remark_on_dropped(Fit& fit) const {
  const double percent = 100 * static_cast<double>(dropped_) / static_cast<double>(tried_);
  Screen screen;
  if (const model::Site& site = culprit(); screen.can_be_ruled_out(site)) {
    fit.notes.push_back(format(
        "In {:.2g}% of draws the arguments of line {} were outside their domain{}. The density is zero "
        "there, so those were drawn again.",
        percent, site.where.locate().line,
        screen.has_random_index(site) ? ", or an index was out of range" : ""));
  } else {
    fit.trusted = false;
    fit.warnings.push_back(
        format("In {:.2g}% of draws an argument of line {} overflowed, underflowed or was not a number, and "
               "those are left out. Give firmer priors.",
               percent, site.where.locate().line));
  }
}

void Prior::report(const Problem& problem, Fit& fit) {
  const PartPtr part = part_for(problem.kept);
  const DrawSource draws = source_of(part);
  fit.quantities = named_quantities(problem.kept);
  // Where a child can rule its parents out, they do not keep their own distributions.
  const bool may_solve = !problem.draws_only && !can_rule_out_any(model_);
  fill_from_draws(problem, draws,
                  may_solve ? solve_roots(problem, fit.quantities) : std::vector(fit.quantities.size(), true),
                  fit);
  if (has_dropped_any()) remark_on_dropped(fit);
  clear_infinite_prior_moments(
      {part->model, problem.options, problem.kept, problem.deadline, problem.draws_only}, part->simulator,
      fit.quantities);
  keep_draws(problem, draws, fit);
}

}  // namespace bmi::plan
