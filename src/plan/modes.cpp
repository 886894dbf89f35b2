#include "plan/modes.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "graph/traverse.hpp"
#include "sample/modes/jumping.hpp"
#include "sample/modes/tempering.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

/// Chains that may not be helped are still trusted if they miss no more of the mass than this.
constexpr double negligible_share = 1e-3;

/// Tempering has weighed the modes only if this many states have come up from the bottom of a ladder.
constexpr std::size_t fewest_renewals = 100;

/// A mixture with unknown components, or the labels of one, in a model where nothing is ordered; else null.
const model::Site* unordered_mixture(const model::Model& model) {
  const auto is_a = [](const model::Site& site, std::string_view name) {
    return site.distribution.family && site.distribution.family->name == name;
  };
  const auto varies = [](const dist::Distribution& part) {
    return std::ranges::any_of(part.args, [](graph::Expr arg) { return arg->varies; });
  };
  const model::Site* mixture = nullptr;
  for (const model::Site& site : model.sites) {
    if (is_a(site, "ordered")) return nullptr;
    if (is_a(site, "mixture") && std::ranges::all_of(site.distribution.parts, varies)) mixture = &site;
    if (is_a(site, "categorical") && site.role == model::Site::Role::latent && site.value->size > 1)
      mixture = &site;
  }
  return mixture;
}

std::vector<std::size_t> scales_of_layers(const target::Target& target) {
  std::vector<graph::Expr> scales;
  for (const target::Block& block : target.blocks()) {
    if (block.centring) scales.push_back(dist::location_scale(block.site->distribution)->scale);
  }
  const std::vector<graph::Expr> nodes = graph::topological_order(scales);
  std::vector<std::size_t> coordinates;
  for (const target::Block& block : target.blocks()) {
    if (block.centring || std::ranges::find(nodes, block.site->value) == nodes.end()) continue;
    for (std::size_t i = 0; i < block.transform.coordinates->size; ++i)
      coordinates.push_back(block.first_coordinate + i);
  }
  return coordinates;
}

}  // namespace

std::unique_ptr<sample::Sampler> ModeWatch::remedy(Chains& chains, const Mixing& mixing) {
  if (!target_.whole().empty()) return nullptr;  // Climbs and jumps move continuous coordinates only.
  if (!terrain_) return search(chains, mixing);
  if (crossing_ == Crossing::jumps && mixing.is_unsettled()) return cross_by(Crossing::tempering);
  return nullptr;
}

std::unique_ptr<sample::Sampler> ModeWatch::search(Chains& chains, const Mixing& mixing) {
  const Options& options = problem_.options;
  density_ = target_.density();
  terrain_.emplace(sample::Terrain{
      .density = *density_,
      .needs = pilot_.needs(),
      .launch = [this](const auto& density, auto starts) { return pilot_.sampler_of(density, starts); },
      .disperse = [this, typical = chains.typical().front()](
                      std::size_t count, Rng& rng) { return target::disperse(target_, typical, count, rng); },
      .scales_of_layers = scales_of_layers(target_),
      .seed = options.seed,
      .threads = options.threads,
      .deadline = problem_.deadline});
  survey_ = sample::survey_modes(*terrain_, chains.sampler(), chains.recent().front(),
                                 mixing.worst_rhat() <= max_rhat);

  const double missed = survey_.missed_by(chains.recent());
  if (missed == 0) return nullptr;
  const bool may_move = options.warmup != 0 && std::chrono::steady_clock::now() < problem_.deadline;
  if (may_move && survey_.modes.size() == 1 && survey_.complete) {
    notes_.emplace_back(
        "Not every chain had found the mode that holds the mass, so all were run again from there.");
    return pilot_.relaunch(survey_.starts(static_cast<std::size_t>(options.chains)),
                           spread_over({&survey_.modes.front().draws, 1}));
  }
  // Labels that switch give more modes than can be listed, and an answer that is of no use.
  if (!may_move || options.method != Method::automatic ||
      (!survey_.complete && unordered_mixture(problem_.model))) {
    stuck_ = missed > negligible_share;
    return nullptr;
  }
  const bool can_jump = survey_.complete && sample::jumps_connect(*terrain_, survey_.modes);
  return cross_by(can_jump ? Crossing::jumps : Crossing::tempering);
}

std::unique_ptr<sample::Sampler> ModeWatch::cross_by(Crossing crossing) {
  if (crossing_ == Crossing::jumps) {
    notes_.emplace_back("The jumps did not mix, so the chains were run again by parallel tempering.");
  } else {
    notes_.push_back(format(
        "{}, so the chains were run again {}, which weighs each by its mass.", finding(),
        crossing == Crossing::jumps ? "with a step that jumps between them" : "by parallel tempering"));
    if (const model::Site* mixture = unordered_mixture(problem_.model)) {
      notes_.push_back(format(
          "If the components of the mixture on line {} can swap labels, their summaries average over the "
          "labellings; an ordered(…) prior tells them apart.",
          mixture->where.locate().line));
    }
  }
  crossing_ = crossing;
  return crossing_sampler();
}

std::unique_ptr<sample::Sampler> ModeWatch::retune() {
  for (sample::Mode& mode : survey_.modes) {
    mode.step_size /= 2;
    mode.nearly_normal = false;
  }
  return crossing_sampler();
}

std::unique_ptr<sample::Sampler> ModeWatch::crossing_sampler() {
  const auto make = crossing_ == Crossing::jumps ? sample::make_jumping : sample::make_tempering;
  return make(*terrain_, survey_, static_cast<std::size_t>(problem_.options.chains));
}

std::string ModeWatch::finding() const {
  return format("The posterior has {}{}", survey_.complete ? "" : "at least ",
                count_of(survey_.modes.size(), "separate mode"));
}

std::string ModeWatch::failure(const Chains& chains, const Mixing& mixing) const {
  const bool unweighed = (is_crossing() && !mixing.passes() && !problem_.options.draws) ||
                         (crossing_ == Crossing::tempering && chains.renewals() < fewest_renewals);
  if (!stuck_ && !unweighed) return {};
  std::string advice = "Give priors that rule out those that make no sense.";
  if (const model::Site* mixture = unordered_mixture(problem_.model)) {
    advice = format(
        "If the components of the mixture on line {} can swap labels, give their locations an ordered(…) "
        "prior.",
        mixture->where.locate().line);
  } else if (stuck_ && (problem_.options.method != Method::automatic || problem_.options.warmup == 0)) {
    advice = "Leave the method and the warm-up to bmi, and it will weigh them.";
  }
  if (survey_.modes.size() == 1) return "Not every chain found the mode that holds the mass. " + advice;
  return format("{}, and the chains did not cross between them enough to weigh them. {}", finding(), advice);
}

}  // namespace bmi::plan
