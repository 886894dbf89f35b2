#include "plan/markov/run.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/diagnostic.hpp"
#include "plan/draws/moments.hpp"
#include "plan/draws/rounding.hpp"
#include "plan/evidence/sampled_evidence.hpp"
#include "plan/markov/chains.hpp"
#include "plan/markov/checks.hpp"
#include "plan/markov/drift.hpp"
#include "plan/markov/pilot.hpp"
#include "plan/markov/stillness.hpp"
#include "plan/modes/modes.hpp"
#include "plan/options.hpp"
#include "sample/independence.hpp"
#include "target/improper.hpp"
#include "target/tails/rays.hpp"

namespace bmi::plan {
namespace {

/// The chains are not lengthened past this many stored numbers (2 GiB), or this many draws each.
constexpr std::size_t max_stored = std::size_t{1} << 28;
constexpr std::size_t max_length = 1'000'000;

/// Chains of this length that are each worth only so many independent draws are not mixing at all.
constexpr std::size_t patience = 16'000;
constexpr double stalled_ess_per_chain = 4;

/// If warm-up averaged so many gradients for a draw, the chains are looked at after only so many draws.
constexpr std::size_t laboured_steps = 100;
constexpr std::size_t early_draws = 50;

struct Caution {
  double target_accept;
  bool splits_steps;
};

/// The answers to divergences, in turn.
constexpr std::array cautions{Caution{0.95, false}, Caution{0.9, true}, Caution{0.99, true}};

/// Independence proposals are tried only if the chains are to be this many times as long as their probe.
constexpr std::size_t draws_per_probe = 4;

// Arithmetic operations to work out, summarise and write one draw.
constexpr double storing_cost = 5000;
constexpr double storing_cost_per_column = 1500;

class Run {
 public:
  Run(const Problem& problem, target::Target& target, const Reduction& reduction, Method method, Fit& fit)
      : problem_(problem),
        options_(problem.options),
        target_(target),
        method_(method),
        fit_(fit),
        readout_(problem, target, reduction),
        pilot_(problem, target, method),
        modes_(problem, target, pilot_, fit.notes) {}

  /// False if it has left the fit to Metropolis-Hastings.
  bool finish() {
    try {
      draw_until_sound();
    } catch (const Stopped&) {
      if (!chains_ || chains_->length() == 0) throw;
      conclude(check(), "");
    }
    return !has_left_;
  }

 private:
  void draw_until_sound() {
    std::unique_ptr<sample::Sampler> sampler = pilot_.launch();
    if (answer_rounding(rounding_at(target_, sampler->positions(), method_ == Method::nuts))) return;
    if (!is_laboured(*sampler)) {
      start_first(std::move(sampler));
    } else if (gives_up_early(std::move(sampler))) {
      return;
    }
    for (bool is_first = true;; is_first = false) {
      const Mixing mixing = check();
      if (problem_.deadline.is_cancelled()) return conclude(mixing, "");
      const Rounding rounding = rounding_at(target_, chains_->typical(), method_ == Method::nuts);
      if (rounding == Rounding::ruinous || (is_first && has_broken_down(mixing)))
        target::require_proper_limits(problem_.model);
      if (answer_rounding(rounding)) return;
      if (rounding == Rounding::ruinous) return conclude(mixing, std::string(ruinous_rounding));
      if (const std::string drift = describe_drift(mixing); !drift.empty()) return conclude(mixing, drift);
      if (independence_ && !mixing.passes()) {
        return_to_nuts("their draws failed the checks");
        continue;
      }
      const bool in_time = !problem_.deadline.has_passed();
      if (const model::Site* still = mixing.passes() ? find_still() : nullptr) {
        if (in_time && settle_again(format("{} hardly moved", still->name))) continue;
        return conclude(mixing, format("{} hardly moved, though the density leaves it room. Allow a longer "
                                       "warm-up, or centre and scale the predictors.",
                                       still->name));
      }
      if (in_time && is_walled_in(mixing)) return leave_to_metropolis();
      if (in_time && !mixing.passes() && centre_again()) continue;
      if ((in_time || mixing.passes()) && answer_modes(mixing)) continue;
      if (modes_.is_stuck()) return conclude(mixing, "");
      if (in_time && answer_divergences(mixing)) continue;
      if (in_time && mixing.is_unsettled() && settle_again("The chains disagreed")) continue;
      const std::string obstacle = mixing.passes() ? "" : why_not_longer(mixing, in_time);
      if (mixing.passes() || !obstacle.empty()) return conclude(mixing, obstacle);
      const double factor = std::clamp(1.2 * mixing.shortfall(), 1.5, 4.0);
      const auto hundreds =
          static_cast<std::size_t>(std::ceil(factor * static_cast<double>(chains_->length()) / 100));
      chains_->extend_to(std::min(100 * hundreds, longest()));
    }
  }

  void start(std::unique_ptr<sample::Sampler> sampler) {
    chains_.emplace(problem_, target_, readout_, method_, std::move(sampler));
    independence_.reset();
    chains_->extend_to(first_length());
  }

  /// As `start`, but independence proposals may take over from NUTS after a few draws.
  void start_first(std::unique_ptr<sample::Sampler> sampler) {
    const std::size_t probe =
        sample::Independence::probe_length(target_.dimension(), static_cast<std::size_t>(options_.chains));
    if (!may_leave_nuts(options_, target_, method_) || first_length() < draws_per_probe * probe)
      return start(std::move(sampler));
    chains_.emplace(problem_, target_, readout_, method_, std::move(sampler));
    independence_.emplace(chains_->sampler(), *target_.density(),
                          sample::Settings{.seed = options_.seed, .threads = options_.threads});
    chains_->extend_to(probe);
    const auto columns = static_cast<double>(chains_->table().draws().columns.size());
    if (!independence_->take_over(first_length(), storing_cost + storing_cost_per_column * columns))
      independence_.reset();
    chains_->extend_to(first_length());
    if (independence_ && independence_->is_in_doubt())
      return_to_nuts("they fitted part of the posterior badly");
  }

  /// Whether warm-up took such long trajectories as an improper posterior would call for.
  bool is_laboured(const sample::Sampler& sampler) const {
    const auto draws = static_cast<std::size_t>(options_.chains) * pilot_.warmup_draws();
    return method_ == Method::nuts && draws > 0 && sampler.evaluations() > laboured_steps * draws &&
           std::ranges::any_of(target_.blocks(), target::has_improper_prior);
  }

  /// As `start`, but it concludes after a few draws if they have drifted.
  bool gives_up_early(std::unique_ptr<sample::Sampler> sampler) {
    chains_.emplace(problem_, target_, readout_, method_, std::move(sampler));
    chains_->extend_to(std::min(early_draws, first_length()));
    const Mixing mixing = check();
    const std::string drift = options_.draws ? "" : describe_drift(mixing);
    if (drift.empty()) {
      chains_->extend_to(first_length());
    } else {
      conclude(mixing, drift);
    }
    return !drift.empty();
  }

  void return_to_nuts(std::string_view why) {
    fit_.notes.push_back(format("Independence proposals were tried, but {}, so NUTS drew afresh.", why));
    independence_->hand_back();
    start(chains_->release_sampler());
  }

  void report_independence() {
    fit_.method = Method::mh;
    fit_.reason += format(
        " The posterior is nearly normal, so independence proposals were fitted to the first draws of NUTS "
        "({} a draw).",
        independence_->proposals_per_draw());
    Chains::keep_independence_columns(fit_.draws);
  }

  std::size_t first_length() const {
    return options_.draws ? static_cast<std::size_t>(*options_.draws) : default_draws;
  }

  Mixing check() {
    fit_.quantities = chains_->table().summarise(options_, false);
    if (problem_.kept.size() == problem_.model.variables.size()) return Mixing(fit_.quantities);
    std::vector<Quantity> watched = fit_.quantities;
    watched.push_back(chains_->log_density());
    return Mixing(watched);
  }

  std::size_t total_draws() const { return chains_->length() * static_cast<std::size_t>(options_.chains); }
  bool may_adapt() const { return options_.warmup != 0; }

  /// Gradients say nothing of walls, so they give a poor metric where walls shape the posterior.
  bool is_walled_in(const Mixing& mixing) const {
    return method_ == Method::nuts && options_.method == Method::automatic && may_adapt() &&
           !mixing.passes() && 10 * chains_->walls_met() > 9 * total_draws();
  }

  void leave_to_metropolis() {
    fit_.method = Method::mh;
    fit_.reason +=
        " NUTS kept meeting the edge of the support and mixed badly, so a random walk drew afresh.";
    has_left_ = true;
  }

  /// If true, the fit has been made afresh.
  bool answer_rounding(Rounding rounding) {
    return rounding != Rounding::slight && !problem_.deadline.has_passed() &&
           refit_with_saddles(problem_, fit_);
  }

  /// Why no remedy would help, if the chains have wandered off along a ridge with no end; else empty.
  std::string describe_drift(const Mixing& mixing) const {
    if (method_ != Method::nuts || !mixing.is_unsettled()) return {};
    const model::Site* site = find_endless_ridge(problem_, target_, *chains_);
    if (!site) return {};
    return format(
        "The posterior may be improper: other parameters can make up for any value of {0}, however far out. "
        "Give {0} a proper prior, or drop one of the parameters that offset one another.",
        site->name);
  }

  const model::Site* find_still() const {
    return method_ == Method::nuts ? plan::find_still(target_, chains_->typical()) : nullptr;
  }

  /// A layer that is centred on the wrong place lies along a bent ridge, whose stretches pass for modes.
  bool centre_again() {
    if (centred_again_ || !may_adapt() || modes_.is_crossing() ||
        !pilot_.is_centred_badly(chains_->typical()))
      return false;
    centred_again_ = true;
    fit_.notes.emplace_back(
        "The first draws showed a hierarchy to be badly centred, so the chains were centred afresh and run "
        "again.");
    restart();
    return true;
  }

  bool answer_modes(const Mixing& mixing) {
    std::unique_ptr<sample::Sampler> sampler = modes_.remedy(*chains_, mixing);
    if (!sampler) return false;
    start(std::move(sampler));
    return true;
  }

  bool answer_divergences(const Mixing& mixing) {
    if (!may_adapt() || !mixing.divergences_matter(chains_->divergences(), total_draws())) return false;
    while (cautions_ < cautions.size() && !cautions[cautions_].splits_steps &&
           cautions[cautions_].target_accept <= options_.nuts.target_accept)
      ++cautions_;
    if (cautions_ == cautions.size()) return false;
    const Caution caution = cautions[cautions_++];
    const double target_accept = std::max(caution.target_accept, options_.nuts.target_accept);
    pilot_.aim_at(target_accept, caution.splits_steps);
    std::string how =
        modes_.is_crossing() ? "with shorter steps" : format("at a target acceptance of {}", target_accept);
    if (caution.splits_steps) how += ", splitting steps where the density bends sharply";
    const bool recentres = target_.has_hierarchy() && !modes_.is_crossing();
    const std::string remedy = format("{}run again {}", recentres ? "centred afresh and " : "", how);
    fit_.notes.push_back(format("After {} in {} draws, the chains were {}.",
                                count_of(chains_->divergences(), "divergence"), total_draws(), remedy));
    restart();
    return true;
  }

  bool settle_again(std::string_view finding) {
    if (settled_again_ || options_.warmup || modes_.is_crossing()) return false;
    settled_again_ = true;
    fit_.notes.push_back(format("{} after one warm-up, so there was a second.", finding));
    restart();
    return true;
  }

  void restart() {
    start(modes_.is_crossing() ? modes_.retune() : pilot_.relaunch(chains_->positions(), chains_->typical()));
  }

  std::size_t longest() {
    const Draws& draws = chains_->table().draws();
    const std::size_t most = std::min(max_length, max_stored / (draws.chains * draws.columns.size()));
    return static_cast<std::size_t>(
        std::min(static_cast<double>(most), chains_->table().longest_affordable()));
  }

  /// What stops the chains from being lengthened, and what to try; empty if nothing does.
  std::string why_not_longer(const Mixing& mixing, bool in_time) {
    if (options_.draws)
      return "Ask for more draws, or leave their number unset to draw until the checks pass.";
    if (chains_->length() >= patience && mixing.worst_ess() < stalled_ess_per_chain * options_.chains) {
      return "More draws did not help. The posterior may have several modes, or the data may not pin these "
             "quantities down: look for parameters that can trade places or offset one another, and give "
             "them "
             "an order or firmer priors.";
    }
    if (!in_time)
      return format("The time limit of {} seconds was reached; allow more.", options_.max_seconds);
    if (chains_->length() + chains_->length() / 8 >= longest()) {
      return format("No more draws can be stored{}. Keep fewer variables, or give those above firmer priors.",
                    options_.max_memory > 0 ? " under the cap on memory" : "");
    }
    return {};
  }

  void conclude(const Mixing& mixing, const std::string& obstacle) {
    std::vector<std::string> failures = mixing.warnings();
    if (std::string doubt = modes_.failure(*chains_, mixing); !doubt.empty())
      failures.push_back(std::move(doubt));
    if (!obstacle.empty()) failures.push_back(obstacle);
    // R-hat and ESS are undefined for chains that are very short or never moved, which must not pass.
    if (std::isinf(mixing.worst_ess()) && !is_moving()) {
      failures.emplace_back("The chains are too short to be checked, or never moved; ask for more draws.");
    }
    const std::string divergent =
        format("{} of {} transitions diverged", chains_->divergences(), total_draws());
    if (mixing.divergences_matter(chains_->divergences(), total_draws())) {
      failures.push_back(divergent +
                         ", so part of the posterior may be missing. Look for a scale that can come "
                         "close to 0 or an expression that can be undefined, and give firmer priors.");
    } else if (chains_->divergences() > 0) {
      fit_.notes.push_back(divergent + ", which is too few to matter.");
    }

    if (chains_->walls_met() > 0) {
      fit_.notes.push_back(
          format("{} of {} transitions turned back at parameter values that a statement rules out; the "
                 "density is zero there.",
                 chains_->walls_met(), total_draws()));
    }

    const std::vector<std::size_t> suspects = with_outliers(chains_->table().draws(), fit_.quantities);
    if (!suspects.empty() && !problem_.deadline.is_cancelled()) {
      clear_infinite_moments(target_, chains_->typical(), method_ == Method::nuts,
                             point_reader(problem_.kept, readout_), fit_.quantities, suspects);
    }
    fit_.trusted = failures.empty();
    fit_.warnings = std::move(failures);
    for (std::string& warning : chains_->table().undefined_warnings())
      fit_.warnings.push_back(std::move(warning));
    fit_.warmup = pilot_.warmup_draws();
    fit_.divergences = chains_->divergences();
    if (wants_evidence(options_) && !problem_.deadline.is_cancelled())
      estimate_evidence(problem_, target_, *chains_, modes_, pilot_.needs(), fit_);
    fit_.draws = chains_->table().release();
    if (independence_) report_independence();
  }

  bool has_broken_down(const Mixing& mixing) const {
    return mixing.is_unsettled() || std::isinf(mixing.worst_ess()) ||
           20 * chains_->divergences() > total_draws();
  }

  bool is_moving() const { return chains_->log_density().ess_bulk >= min_ess; }

  const Problem& problem_;
  const Options& options_;
  target::Target& target_;
  Method method_;
  Fit& fit_;
  Readout readout_;
  Pilot pilot_;
  ModeWatch modes_;
  std::optional<Chains> chains_;
  std::optional<sample::Independence> independence_;  ///< Set while it moves the chains.
  std::size_t cautions_ = 0;                          ///< How many have been tried.
  bool settled_again_ = false;
  bool centred_again_ = false;
  bool has_left_ = false;
};

}  // namespace

bool may_leave_nuts(const Options& options, const target::Target& target, Method method) {
  return method == Method::nuts && leaves_method_free(options) && options.warmup != 0 &&
         target.whole().empty() && target.dimension() <= sample::Independence::most_dimensions;
}

void run_chains(const Problem& problem, target::Target& target, const Reduction& reduction, Method method,
                Fit& fit) {
  if (Run(problem, target, reduction, method, fit).finish()) return;
  Run(problem, target, reduction, Method::mh, fit).finish();
}

}  // namespace bmi::plan
