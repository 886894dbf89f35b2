#include <algorithm>
#include <utility>

#include "base/format.hpp"
#include "base/parallel.hpp"
#include "exact/reasons.hpp"
#include "plan/draws/moments.hpp"
#include "plan/draws/rounding.hpp"
#include "plan/evidence/evidence.hpp"
#include "plan/explain/outlook.hpp"
#include "plan/given.hpp"
#include "plan/markov/checks.hpp"
#include "plan/modes/dispersal.hpp"
#include "plan/modes/leads.hpp"
#include "plan/modes/modes.hpp"
#include "plan/modes/needles.hpp"
#include "plan/options.hpp"
#include "sample/quadrature/integrate.hpp"
#include "target/improper.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

namespace quadrature = sample::quadrature;
using quadrature::Integral;
using quadrature::Place;

/// A draw of NUTS takes at least a few gradients, and each costs a few evaluations of the density. Quadrature
/// may spend as much before it starts on the draws that it keeps.
constexpr double evaluations_per_sampled_draw = 6;

/// Chains would have to temper between the many peaks of a wave, so it may have this many evaluations.
constexpr double most_for_many_peaks = 1e6;
constexpr double operations_for_many_peaks = 2e9;

/// A mesh takes some thousands of evaluations. Up to this many operations in each, that is only a moment.
constexpr double dearest_density_tried = 20'000;

/// A 2 × 2 correlation matrix and a simplex have more elements than coordinates.
constexpr std::size_t most_elements = 4 * quadrature::most_dimensions;

Place as_place(const Point& point) { return {point.front(), point.size() > 1 ? point.back() : 0}; }

std::array<bool, 2> logarithms_of(const target::Target& target) {
  std::array<bool, 2> marks{};
  for (const target::Block& block : target.blocks()) {
    const dist::Support& support = block.support;
    const bool is_free =
        (support.kind == dist::Support::Kind::real || support.kind == dist::Support::Kind::real_vector ||
         support.kind == dist::Support::Kind::ascending) &&
        !support.lower && !support.upper;
    for (std::size_t i = 0; i < block.transform.coordinates->size; ++i)
      marks.at(block.first_coordinate + i) =
          !is_free || (i > 0 && support.kind == dist::Support::Kind::ascending);
  }
  return marks;
}

std::variant<Integral, quadrature::Doubt> integrate(const Problem& problem, target::Target& target) {
  const Options& options = problem.options;
  Rng rng(options.seed, "scatter");
  const Point start =
      target::StartFinder(target, false, initial_values(problem.model, options, target.model().unknowns()))
          .find(rng);
  target::require_proper_tails(target, start, false);

  bool has_leads = false;
  const auto scatter = [&](const Place& typical, std::size_t count) {
    const Point centre(typical.begin(), typical.begin() + target.dimension());
    std::vector<Place> places;
    for (const Point& point : disperse(problem.model, target, centre, count, rng))
      places.push_back(as_place(point));
    if (!std::exchange(has_leads, true)) {
      std::ranges::transform(leads_to_modes(target, centre, options.seed), std::back_inserter(places),
                             as_place);
      std::ranges::transform(leads_to_needles(problem, target, centre, false), std::back_inserter(places),
                             as_place);
      places.erase(places.begin(), places.end() - static_cast<std::ptrdiff_t>(count));
    }
    return places;
  };
  const auto chains = static_cast<std::size_t>(options.chains);
  const std::size_t draws = options.draws ? static_cast<std::size_t>(*options.draws) : default_draws;
  const auto tested = static_cast<double>(std::max(chains * draws, quadrature::fewest_draws));
  const auto density = target.density();
  double allowance = evaluations_per_sampled_draw * tested;
  if (may_have_needles(problem.model))
    allowance =
        std::max(allowance, std::min(most_for_many_peaks, operations_for_many_peaks / density->cost()));
  return quadrature::integrate(*density, {.start = as_place(start),
                                          .is_logarithm = logarithms_of(target),
                                          .scatter = scatter,
                                          .chains = chains,
                                          .draws = draws,
                                          .allowance = allowance,
                                          .seed = options.seed,
                                          .threads = options.threads,
                                          .deadline = problem.deadline});
}

/// The places of some spots, as a sampler would give them.
sample::Trace trace_of(std::span<const quadrature::Spot> spots, std::size_t dimension) {
  sample::Trace trace{.dimension = dimension};
  trace.transitions.resize(spots.size());
  for (const quadrature::Spot& spot : spots)
    trace.positions.insert(trace.positions.end(), spot.place.begin(), spot.place.begin() + dimension);
  return trace;
}

DrawTable tabulate(const Problem& problem, const Readout& readout, const Integral& integral,
                   std::size_t dimension) {
  constexpr std::size_t batch = 4096;
  const std::size_t length = integral.draws.front().size();
  DrawTable table(problem.kept, integral.draws.size(), std::vector<std::string>{"lp__"});
  table.resize(length);
  parallel_for(integral.draws.size(), problem.options.threads, [&](std::size_t chain) {
    const std::span<const quadrature::Spot> draws = integral.draws[chain];
    for (std::size_t first = 0; first < length; first += batch)
      readout.record(table, chain, first,
                     trace_of(draws.subspan(first, std::min(batch, length - first)), dimension));
    std::ranges::transform(draws, table.sampler_column(0, chain).begin(), &quadrature::Spot::height);
  });
  return table;
}

std::vector<Point> some_points(const Integral& integral, std::size_t dimension) {
  constexpr std::size_t most = 16;
  const std::span<const quadrature::Spot> draws = integral.draws.front();
  std::vector<Point> points;
  for (const quadrature::Spot& spot : draws.first(std::min(most, draws.size())))
    points.emplace_back(spot.place.begin(), spot.place.begin() + dimension);
  return points;
}

void report(const Problem& problem, target::Target& target, const Reduction& reduction,
            const Integral& integral, Fit& fit) {
  const Rounding rounding = rounding_at(target, some_points(integral, target.dimension()), false);
  if (rounding != Rounding::slight && refit_with_saddles(problem, fit)) return;
  reduction.add_notes(fit.notes);
  fit.notes.insert(fit.notes.end(), target.notes().begin(), target.notes().end());
  if (integral.modes > 1) {
    fit.notes.push_back(
        format("The posterior has {} separate modes, and each has its share of the draws.", integral.modes));
    note_swapping_labels(problem.model, fit.notes);
  }

  const Readout readout(problem, target, reduction);
  DrawTable table = tabulate(problem, readout, integral, target.dimension());
  fit.quantities = table.summarise(problem.options, false);
  clear_infinite_moments(integral.heavy_tails, target.dimension(), point_reader(problem.kept, readout),
                         fit.quantities);
  fit.warnings = table.undefined_warnings();
  fit.draws = table.release();

  // R-hat and ESS can fail only by chance, so it is the count that is checked.
  if (const std::size_t count = fit.draws.chains * fit.draws.per_chain;
      static_cast<double>(count) < min_ess) {
    fit.trusted = false;
    fit.warnings.insert(
        fit.warnings.begin(),
        format("The effective sample size is below {}, since there are only {}; ask for more draws.", min_ess,
               count_of(count, "draw")));
  }
  if (rounding == Rounding::ruinous) {
    fit.trusted = false;
    fit.warnings.emplace(fit.warnings.begin(), ruinous_rounding);
  }
  if (!find_unnormalised_prior(problem.model)) {
    fit.log_evidence = integral.log_mass;
    fit.log_evidence_error = integral.log_mass_error;
  }
}

/// Under `auto` there is nothing to remark on in a model that is plainly too large.
Declined unsuitable(const Problem& problem, std::string reason) {
  if (problem.options.method != Method::quadrature) return {};
  return {std::move(reason), problem.model.sites.empty() ? Span() : problem.model.sites.front().where};
}

}  // namespace

Proposal propose_quadrature(const Problem& problem) {
  if (!allows_quadrature(problem.options)) return Declined{};
  const std::shared_ptr<const Reduction> reduction = reduction_of(problem);
  const std::vector<graph::Expr> unknowns = reduction->model().unknowns();
  const std::string needs =
      "it needs one or two continuous parameters, and no others, to be left after the rewrites";
  if (target::total_size(unknowns) > most_elements ||
      std::ranges::any_of(unknowns, [](graph::Expr x) { return x->range.whole; }))
    return unsuitable(problem, needs);
  const auto target = std::make_shared<target::Target>(reduction->model(), false, &problem.model);
  if (target->dimension() == 0 || target->dimension() > quadrature::most_dimensions)
    return unsuitable(problem, needs);

  const std::string names = exact::listed(parameter_names(*target));
  Plan plan{.method = Method::quadrature,
            .reason = format("With only {} to integrate over, the draws are independent.", names),
            .rewrites = reduction->rewrites()};
  if (problem.plans_only && target->density()->cost() > dearest_density_tried) {
    plan.outlook.push_back(format("A mesh will cover {}.{}", names,
                                  problem.options.method == Method::quadrature
                                      ? ""
                                      : " If it does not converge, Markov chains take over."));
    return plan;
  }

  target->heed(problem.deadline);
  auto outcome = integrate(problem, *target);
  if (const auto* doubt = std::get_if<quadrature::Doubt>(&outcome))
    return Declined{doubt->reason, target->blocks().front().site->where};
  const auto integral = std::make_shared<const Integral>(std::move(std::get<Integral>(outcome)));
  plan.run = [&problem, reduction, target, integral](Fit& fit) {
    report(problem, *target, *reduction, *integral, fit);
  };
  plan.outlook.push_back(format("A mesh of {} covers {}.", count_of(integral->cells, "cell"), names));
  return plan;
}

}  // namespace bmi::plan
