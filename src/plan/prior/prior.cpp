#include "plan/prior/prior.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "graph/traverse.hpp"
#include "plan/prior/roots.hpp"
#include "plan/prior/tails.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

/// Simulation is given up if a trial keeps under one draw in this many.
constexpr std::size_t worst_odds = 20;
constexpr std::size_t trial_draws = 400;

bool has_random_index(const dist::Distribution& d) {
  const auto is_random_index = [](graph::Expr x) { return x->op == graph::Op::lookup && x->args[1]->varies; };
  return std::ranges::any_of(graph::topological_order(d.args), is_random_index) ||
         std::ranges::any_of(d.parts, has_random_index);
}

bool can_be_ruled_out(const model::Site& site) {
  return has_random_index(site.distribution) ||
         std::ranges::any_of(dist::requirements(site.distribution),
                             [](const dist::Requirement& need) { return need.holds->varies; });
}

}  // namespace

std::variant<std::shared_ptr<Prior>, Declined> Prior::prepare(const model::Model& model, std::uint64_t seed,
                                                              const predict::Totals& totals) {
  std::vector<const model::Site*> sites;
  for (const model::Site& site : model.sites) sites.push_back(&site);
  auto prepared = predict::Simulator::prepare(model, sites, totals);
  if (const auto* obstacle = std::get_if<predict::Obstacle>(&prepared)) {
    return Declined{obstacle->reason, obstacle->site->where};
  }
  auto prior = std::make_shared<Prior>(model, std::get<predict::Simulator>(std::move(prepared)));
  if (!prior->passes_trial(seed)) {
    const model::Site& site = prior->culprit();
    return Declined{format("the arguments of the prior of {} are seldom valid", site.name), site.where};
  }
  return prior;
}

Prior::Prior(const model::Model& model, predict::Simulator simulator)
    : model_(model), simulator_(std::move(simulator)), width_(target::total_size(simulator_.drawn())) {}

bool Prior::passes_trial(std::uint64_t seed) {
  if (std::ranges::none_of(model_.sites, can_be_ruled_out)) return true;
  Rng rng(seed, "trial");
  while (tried_ < trial_draws && tried_ - dropped_ < trial_draws / worst_odds) attempt(rng, trial_draws);
  return (tried_ - dropped_) * worst_odds >= tried_;
}

DrawSource Prior::source() {
  const auto draw = [this](Rng& rng, std::size_t wanted) {
    for (std::size_t failures = 0; failures < trial_draws * worst_odds; ++failures) {
      if (std::vector<double> rows = attempt(rng, wanted); !rows.empty()) return rows;
    }
    fail(culprit().where, format("the arguments of this prior are never valid"),
         "look for a value that is infinite or not a number");
  };
  const auto compile = [this](std::span<const graph::Expr> outputs) {
    return exec::Program(simulator_.drawn(), outputs);
  };
  return {compile, draw, width_, simulator_.cost()};
}

const model::Site& Prior::culprit() const {
  const std::lock_guard lock(counting_);
  std::size_t element = first_fault_;
  for (const model::Site& site : model_.sites) {
    if (element < site.value->size) return site;
    element -= site.value->size;
  }
  fail_internal("a dropped draw has a site to blame");
}

std::vector<double> Prior::attempt(Rng& rng, std::size_t wanted) {
  const std::size_t count = std::min(wanted, simulator_.block_size());
  std::vector<double> rows = simulator_.draw(count, {}, rng);
  std::size_t kept = 0;
  std::size_t first_fault = width_;
  for (std::size_t i = 0; i < count; ++i) {
    const std::span<const double> row = std::span(rows).subspan(i * width_, width_);
    const auto fault = std::ranges::find_if(row, [](double x) { return std::isnan(x); });
    first_fault = std::min(first_fault, static_cast<std::size_t>(fault - row.begin()));
    if (fault == row.end() && kept++ != i) std::ranges::copy(row, &rows[(kept - 1) * width_]);
  }
  rows.resize(kept * width_);

  const std::lock_guard lock(counting_);
  tried_ += count;
  dropped_ += count - kept;
  first_fault_ = std::min(first_fault_, first_fault);
  return rows;
}

void Prior::remark_on_dropped(Fit& fit) const {
  const double percent = 100 * static_cast<double>(dropped_) / static_cast<double>(tried_);
  if (const model::Site& site = culprit(); can_be_ruled_out(site)) {
    fit.notes.push_back(format(
        "In {:.2g}% of draws the arguments of line {} were outside their domain{}. The density is zero "
        "there, so those were drawn again.",
        percent, site.where.locate().line,
        has_random_index(site.distribution) ? ", or an index was out of range" : ""));
  } else {
    fit.trusted = false;
    fit.warnings.push_back(
        format("In {:.2g}% of draws an argument of line {} overflowed, underflowed or was not a number, and "
               "those are left out. Give firmer priors.",
               percent, site.where.locate().line));
  }
}

void Prior::report(const Problem& problem, Fit& fit) {
  const DrawSource draws = source();
  fit.quantities = named_quantities(problem.kept);
  // Where a child can rule its parents out, they do not keep their own distributions.
  const bool may_solve = !problem.draws_only && std::ranges::none_of(model_.sites, can_be_ruled_out);
  fill_from_draws(problem, draws,
                  may_solve ? solve_roots(problem, fit.quantities) : std::vector(fit.quantities.size(), true),
                  fit);
  if (has_dropped_any()) remark_on_dropped(fit);
  clear_infinite_prior_moments(problem, simulator_, fit.quantities);
  keep_draws(problem, draws, fit);
}

}  // namespace bmi::plan
