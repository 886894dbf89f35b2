#include "plan/evidence/sampled_evidence.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "plan/modes/dispersal.hpp"
#include "sample/ensemble.hpp"
#include "sample/evidence/bridge_sampling.hpp"
#include "sample/evidence/stepping_stones.hpp"

namespace bmi::plan {
namespace {

using sample::MassEstimate;

constexpr std::size_t prior_points = 200;

/// Tempering takes about so many steps a rung, and follows a bridge that failed only if that costs no more
/// than so many arithmetic operations.
constexpr double steps_per_rung = 2e5;
constexpr double affordable = 2e11;

class Estimation {
 public:
  Estimation(const Problem& problem, target::Target& target, Chains& chains, const ModeWatch& modes,
             sample::Needs needs)
      : problem_(problem),
        target_(target),
        chains_(chains),
        modes_(modes),
        needs_(needs),
        density_(target.density()),
        settings_{.seed = hash_mix(problem.options.seed, hash_bytes("evidence")),
                  .threads = problem.options.threads,
                  .target_accept = problem.options.nuts.target_accept,
                  .max_depth = problem.options.nuts.max_depth,
                  .whole = {.list = target.whole()}} {}

  /// A bridge would not notice. Nothing looks for the other labellings of labels that are sampled.
  bool may_miss_mass() const {
    return !modes_.has_listed_all() || (!target_.whole().empty() && unordered_mixture(target_.model()));
  }

  bool can_afford_tempering() const {
    const double rungs = 3 + std::sqrt(static_cast<double>(target_.dimension()));
    return rungs * steps_per_rung * sample::cost_of_step(*density_) <= affordable &&
           !problem_.deadline.has_passed();
  }

  MassEstimate by_bridge() {
    return sample::bridge_sample(*density_, chains_.sampler(), chains_.recent(), modes_.separate_modes(),
                                 settings_, problem_.deadline.in_stage("bridge sampling"));
  }

  MassEstimate by_tempering() {
    const target::WholeConditionals conditionals(target_);
    const auto launch = [this](const math::LogDensity& density, std::span<const Point> starts,
                               math::WholeCoordinates whole) {
      sample::Settings own = settings_;
      own.attempt = ++settings_.attempt;
      own.whole = std::move(whole);
      return (needs_ == sample::Needs::gradient ? sample::make_nuts : sample::make_metropolis)(density,
                                                                                               starts, own);
    };
    return sample::climb_stepping_stones(
        {*density_, reference(), needs_, conditionals.current(), launch, settings_.seed, settings_.threads,
         problem_.deadline.in_stage("tempering")},
        chains_.positions());
  }

 private:
  /// It spans what has been seen and, where labels can switch, the prior, which covers every labelling.
  sample::Reference reference() {
    std::vector<const sample::Trace*> regions;
    for (const sample::Trace& trace : chains_.recent()) regions.push_back(&trace);
    for (const sample::Mode& mode : modes_.separate_modes()) regions.push_back(&mode.draws);
    sample::Trace prior{.dimension = target_.dimension()};
    if (unordered_mixture(problem_.model)) {
      Rng rng(settings_.seed, "reference");
      for (const Point& point :
           disperse(problem_.model, target_, chains_.typical().front(), prior_points, rng)) {
        prior.positions.insert(prior.positions.end(), point.begin(), point.end());
        prior.transitions.emplace_back();
      }
      regions.push_back(&prior);
    }
    return sample::Reference(regions, target_.whole());
  }

  const Problem& problem_;
  target::Target& target_;
  Chains& chains_;
  const ModeWatch& modes_;
  sample::Needs needs_;
  std::unique_ptr<math::LogDensity> density_;
  sample::Settings settings_;
};

}  // namespace

void estimate_evidence(const Problem& problem, target::Target& target, Chains& chains, const ModeWatch& modes,
                       sample::Needs needs, Fit& fit) {
  Estimation estimation(problem, target, chains, modes, needs);
  const bool may_choose = problem.options.evidence_method == EvidenceMethod::automatic;
  bool tempers =
      may_choose ? estimation.may_miss_mass() : problem.options.evidence_method == EvidenceMethod::tempering;
  MassEstimate estimate;
  if (!problem.deadline.has_passed()) estimate = tempers ? estimation.by_tempering() : estimation.by_bridge();
  if (may_choose && !tempers && !estimate.doubt.empty() && estimation.can_afford_tempering()) {
    fit.notes.push_back(format("Bridge sampling was tried for the evidence, but {}.", estimate.doubt));
    tempers = true;
    estimate = estimation.by_tempering();
  }

  if (!estimate.doubt.empty()) {
    fit.warnings.push_back(format("The evidence could not be estimated by {}: {}. {}",
                                  tempers ? "tempering" : "bridge sampling", estimate.doubt,
                                  problem.deadline.has_passed() ? "Allow more time."
                                  : tempers ? "Give firmer priors, or compare models by cross-validation."
                                            : "Ask for the evidence method 'tempering', which is slower."));
    return;
  }
  fit.log_evidence = estimate.log_mass;
  fit.log_evidence_error = estimate.error;
  if (tempers) {
    fit.notes.push_back(format("The evidence is from tempering, with {} draws on each of {} rungs.",
                               estimate.draws, estimate.rungs));
    return;
  }
  fit.notes.push_back(format("The evidence is from bridge sampling, with {} further draws.", estimate.draws));
  if (estimation.may_miss_mass()) {
    fit.warnings.emplace_back(
        "Bridge sampling counts only the modes that the chains reach, and there may be others. Leave the "
        "evidence method to bmi.");
  }
}

}  // namespace bmi::plan
