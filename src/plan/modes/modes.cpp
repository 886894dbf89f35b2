#include "plan/modes/modes.hpp"

#include <algorithm>
#include <numeric>

#include "base/format.hpp"
#include "graph/traverse.hpp"
#include "plan/markov/carrying.hpp"
#include "plan/modes/dispersal.hpp"
#include "plan/modes/leads.hpp"
#include "plan/modes/needles.hpp"

#include "sample/gibbs.hpp"
#include "sample/modes/jumping.hpp"
#include "sample/modes/ladder.hpp"
#include "sample/modes/tempering.hpp"

namespace bmi::plan {
namespace {

/// Chains that may not be helped are still trusted if they miss no more of the mass than this.
constexpr double negligible_share = 1e-3;

constexpr int most_searches = 4;

/// The draws that show where the chains are, once their whole coordinates are held.
constexpr std::size_t home_draws = 100;

/// Whether there are draws on both sides of `point` in each of its coordinates, which are at `places`.
bool surround(std::span<const sample::Trace> traces, std::span<const std::size_t> places,
              const Point& point) {
  for (std::size_t i = 0; i < places.size(); ++i) {
    bool below = false;
    bool above = false;
    for (const sample::Trace& trace : traces) {
      for (std::size_t draw = 0; draw < trace.size() && !(below && above); ++draw)
        (trace.position(draw)[places[i]] < point[i] ? below : above) = true;
    }
    if (!below || !above) return false;
  }
  return true;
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

void note_swapping_labels(const model::Model& model, std::vector<std::string>& notes) {
  if (const model::Site* mixture = unordered_mixture(model)) {
    notes.push_back(format(
        "If the components of the mixture on line {} can swap labels, their summaries average over the "
        "labellings; an ordered(…) prior tells them apart.",
        mixture->where.locate().line));
  }
}

std::unique_ptr<sample::Sampler> ModeWatch::remedy(Chains& chains, const Mixing& mixing) {
  // A trial run, too short to be trusted whatever is found, would spend most of its time on the search.
  const Options& options = problem_.options;
  if (options.draws && static_cast<double>(*options.draws) * options.chains < min_ess && !mixing.passes())
    return nullptr;
  if (!target_.whole().empty()) {
    if (mixing.passes() && target_.whole().size() < target_.dimension()) search_given_whole(chains);
    return nullptr;
  }
  // Chains that once slipped between modes, by diverging, may be held apart since they stopped doing so.
  if (!terrain_ || (!is_crossing() && !stuck_ && mixing.is_unsettled() && searches_ < most_searches))
    return search(chains, mixing);
  if (crossing_ == Crossing::jumps && mixing.is_unsettled()) return cross_by(Crossing::tempering);
  return nullptr;
}

sample::Terrain ModeWatch::terrain_of(const math::LogDensity& density, Point typical) {
  return {.density = density,
          .needs = pilot_.needs(),
          .launch = [this](const auto& relative, auto starts) { return pilot_.sampler_of(relative, starts); },
          .disperse = [this, typical = std::move(typical)](
                          std::size_t count,
                          Rng& rng) { return disperse(problem_.model, target_, typical, count, rng); },
          .scales_of_layers = scales_of_layers(target_),
          .seed = problem_.options.seed,
          .threads = problem_.options.threads,
          .deadline = problem_.deadline.in_stage("looking for other modes")};
}

// Climbs move continuous coordinates only, so the whole ones are held where the first chain has them. That
// can show that a mode was missed, but cannot weigh it.
void ModeWatch::search_given_whole(Chains& chains) {
  const Point here = chains.positions().front();
  sample::Gibbs held(*target_.density(), {.list = target_.whole()}, here);
  const auto conditional = held.conditional();
  std::vector<std::size_t> places(here.size());
  std::iota(places.begin(), places.end(), 0);
  std::erase_if(places, [&](std::size_t place) {
    return std::ranges::binary_search(target_.whole(), place, {}, &math::WholeCoordinates::Coordinate::place);
  });

  sample::Terrain terrain = terrain_of(*conditional, here);
  terrain.threads = 1;  // The clones of the conditional share `held`.
  std::erase_if(terrain.scales_of_layers,
                [&](std::size_t scale) { return !std::ranges::binary_search(places, scale); });
  for (std::size_t& scale : terrain.scales_of_layers)
    scale = std::ranges::lower_bound(places, scale) - places.begin();
  terrain.disperse = [&places, in_full = terrain.disperse](std::size_t count, Rng& rng) {
    std::vector<Point> points;
    for (const Point& full : in_full(count, rng)) {
      Point& point = points.emplace_back();
      for (const std::size_t place : places) point.push_back(full[place]);
    }
    return points;
  };
  const Point start = held.continuous();
  const auto home = terrain.launch(*conditional, {&start, 1});
  home->warm_up({.deadline = problem_.deadline});
  survey_ = sample::survey_modes(terrain, *home, home->draw(home_draws).front(), true);

  const std::vector<double> shares = sample::shares_of(survey_.modes);
  for (std::size_t i = 0; i < shares.size(); ++i)
    stuck_ = stuck_ ||
             (shares[i] > negligible_share && !surround(chains.recent(), places, survey_.modes[i].centre));
}

std::unique_ptr<sample::Sampler> ModeWatch::search(Chains& chains, const Mixing& mixing) {
  const Options& options = problem_.options;
  ++searches_;
  density_ = target_.density();
  const Point typical = chains.typical().front();
  terrain_.emplace(terrain_of(*density_, typical));
  const bool has_gradient = pilot_.needs() == sample::Needs::gradient;
  if (has_gradient) terrain_->leads = leads_to_modes(target_, typical, options.seed);
  std::ranges::move(leads_to_needles(problem_, target_, typical, has_gradient),
                    std::back_inserter(terrain_->leads));
  survey_ = sample::survey_modes(*terrain_, chains.sampler(), chains.recent().front(),
                                 mixing.worst_rhat() <= max_rhat);
  // A peak too low to be a rival can still hold a chain.
  if (survey_.modes.empty() && mixing.is_unsettled())
    survey_ = sample::survey_chains(chains.sampler(), chains.recent());

  const double missed = survey_.missed_by(chains.recent());
  if (missed == 0 || (!mixing.is_unsettled() && hops_reach_all(chains))) return nullptr;
  const bool may_move = options.warmup != 0 && !problem_.deadline.has_passed();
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

// Scouts hop in and out of spikes as the chains do, which spoils their estimates of mass.
bool ModeWatch::hops_reach_all(const Chains& chains) const {
  if (!pilot_.hops_across_spikes()) return false;
  std::vector<std::size_t> places(target_.dimension());
  std::iota(places.begin(), places.end(), 0);
  return std::ranges::all_of(survey_.modes, [&](const sample::Mode& mode) {
    return surround(chains.recent(), places, mode.centre);
  });
}

std::unique_ptr<sample::Sampler> ModeWatch::cross_by(Crossing crossing) {
  if (crossing_ == Crossing::jumps) {
    notes_.emplace_back("The jumps did not mix, so the chains were run again by parallel tempering.");
  } else {
    notes_.push_back(format(
        "{}, so the chains were run again {}, which weighs each by its mass.", finding(),
        crossing == Crossing::jumps ? "with a step that jumps between them" : "by parallel tempering"));
    note_swapping_labels(problem_.model, notes_);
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
  if (survey_.modes.size() == 1) return "The posterior has more peaks than could be explored";
  return format("The posterior has {}{}", survey_.complete ? "" : "at least ",
                count_of(survey_.modes.size(), "separate mode"));
}

std::string ModeWatch::failure(const Chains& chains, const Mixing& mixing) const {
  if (const model::Site* parent = find_held_parent(target_, chains.recent())) {
    return format(
        "{0} never moved, and may be held still by a parameter whose prior it sets. Write that parameter as "
        "an expression in {0} and in parameters whose priors are free of it.",
        parent->name);
  }
  const bool unweighed = (is_crossing() && !mixing.passes() && !problem_.options.draws) ||
                         (crossing_ == Crossing::tempering && chains.renewals() < sample::fewest_renewals);
  if (!stuck_ && !unweighed) return {};
  std::string advice = "Give priors that rule out those that make no sense.";
  if (const model::Site* mixture = unordered_mixture(problem_.model)) {
    advice = format(
        "If the components of the mixture on line {} can swap labels, give their locations an ordered(…) "
        "prior.",
        mixture->where.locate().line);
  } else if (stuck_ && target_.whole().empty() &&
             (problem_.options.method != Method::automatic || problem_.options.warmup == 0)) {
    advice = "Leave the method and the warm-up to bmi, and it will weigh them.";
  }
  if (survey_.modes.size() == 1) return "Not every chain found the mode that holds the mass. " + advice;
  return format("{}, and the chains did not cross between them enough to weigh them. {}", finding(), advice);
}

}  // namespace bmi::plan
