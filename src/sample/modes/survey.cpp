#include "sample/modes/survey.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sample/ensemble.hpp"
#include "sample/modes/peaks.hpp"
#include "sample/modes/valley.hpp"

namespace bmi::sample {
namespace {

constexpr std::size_t most_scouts = 72;
constexpr std::size_t scout_draws = 250;

/// Scouting ends once so many in a row have found nothing new.
constexpr std::size_t most_idle_scouts = 16;

// Before any scout is sent, a few peaks are tried with much shorter chains.
constexpr std::size_t most_trials = 5;
constexpr std::size_t trial_rounds = 8;
constexpr std::size_t trial_draws = 3;

/// Two scouts are in one mode if this share of the draws of each could pass for the other's.
constexpr double overlap = 0.3;

/// The modes that one climb alone reached estimate those that none did (Good 1953). Their share of the mass
/// may be this large.
constexpr double most_unseen = 0.05;

/// How much less log mass than the heaviest a mode may seem to have, and be kept. The estimates worsen with
/// the dimension.
double mass_margin(std::size_t dimension) { return 9 + static_cast<double>(dimension) / 4; }

bool rivals(const Peak& peak, double promise) {
  return peak.promise > promise - promise_margin(peak.scales.size());
}

const Point& start_under(const Peak& peak) { return peak.foot.empty() ? peak.top.position : peak.foot; }

/// Whether a chain from `peak` soon runs downhill into `home`, under the metric of home or else under its
/// own.
bool drains_into(const Terrain& terrain, const Peak& peak, const Mode& home) {
  const auto trial = terrain.launch(terrain.density, {&start_under(peak), 1});
  Chain& chain = trial->chain(0);
  chain.metric = home.metric;
  for (std::size_t round = 0; round < trial_rounds; ++round) {
    chain.begin_round({.round = round, .travelling = true});
    for (std::size_t k = 0; k < trial_draws; ++k) chain.tune();
    chain.end_round();
    if (home.share_of(trial->draw(trial_draws).front()) > 0) return true;
  }
  return home.share_of(trial->warm_up({.keep = trial_rounds * trial_draws}).recent.front()) > 0;
}

bool suggests_another_mode(const Terrain& terrain, std::vector<Peak> peaks, const Trace& first,
                           const Chain& chain) {
  const double promise = peaks.front().promise;
  peaks.erase(peaks.begin());
  std::erase_if(peaks, [&](const Peak& peak) { return peak.foot.empty() && !rivals(peak, promise); });
  if (peaks.empty() || first.dimension <= few_dimensions) return !peaks.empty();
  std::ranges::stable_sort(peaks, std::greater{},
                           [](const Peak& peak) { return std::pair(!peak.foot.empty(), peak.promise); });
  peaks.resize(std::min(peaks.size(), most_trials));
  const Mode home(first, chain);
  return !std::ranges::all_of(peaks, [&](const Peak& peak) { return drains_into(terrain, peak, home); });
}

/// A scout that slips over a valley says nothing of the mode that it left, so another is kept from following.
Mode scout(const Terrain& terrain, const Peak& peak) {
  const auto explore = [&](const math::LogDensity& density, const Point& start) {
    const auto sampler = terrain.launch(density, {&start, 1});
    sampler->warm_up({.deadline = terrain.deadline});
    return Mode(std::move(sampler->draw(scout_draws).front()), sampler->chain(0));
  };
  Mode mode = explore(terrain.density, start_under(peak));
  Evaluator evaluate(terrain.density);
  State centre = terrain.state_at(mode.centre);
  evaluate(centre);
  if (mode.centre.size() > few_dimensions || !has_valley(evaluate, peak.top, centre)) return mode;
  return explore(*fence_in(terrain.density, peak.top, mode.centre, peak.scales), peak.top.position);
}

bool are_one(const Mode& a, const Mode& b) {
  return a.share_of(b.draws) > overlap && b.share_of(a.draws) > overlap;
}

struct Found {
  Mode mode;
  double promise;
  std::size_t climbs;
};

/// False if the mode was there already.
bool add(std::vector<Found>& found, Mode mode, const Peak& peak) {
  const auto same =
      std::ranges::find_if(found, [&](const Found& other) { return are_one(mode, other.mode); });
  if (same != found.end()) {
    same->climbs += peak.climbs;
    same->promise = std::min(same->promise, peak.promise);
    return false;
  }
  found.push_back({std::move(mode), peak.promise, peak.climbs});
  std::ranges::stable_sort(found, std::greater{}, [](const Found& each) { return each.mode.log_mass; });
  return true;
}

}  // namespace

Survey survey_modes(const Terrain& terrain, Sampler& sampler, const Trace& first, bool agree) {
  if (!suggests_another_mode(terrain, find_peaks(terrain, sampler, agree, Effort::routine), first,
                             sampler.chain(0)))
    return {};
  std::vector<Peak> peaks = find_peaks(terrain, sampler, agree, Effort::thorough);
  std::ranges::stable_sort(peaks, std::greater{}, &Peak::promise);

  Survey survey;
  std::vector<Found> found;
  std::size_t scouts = 0;
  std::size_t idle = 0;
  for (const Peak& peak : peaks) {
    if (idle == most_idle_scouts || (!found.empty() && !rivals(peak, found.front().promise))) break;
    if (scouts++ == most_scouts || (found.size() > 1 && terrain.deadline.has_passed())) {
      survey.complete = false;
      break;
    }
    idle = add(found, scout(terrain, peak), peak) ? 0 : idle + 1;
  }

  const double least = found.front().mode.log_mass - mass_margin(first.dimension);
  for (Found& each : found) {
    if (each.mode.log_mass >= least) survey.modes.push_back(std::move(each.mode));
  }
  const std::vector<double> shares = shares_of(survey.modes);
  double seen_once = 0;
  for (std::size_t i = 0; i < shares.size(); ++i) seen_once += found[i].climbs <= 1 ? shares[i] : 0;
  if (shares.size() > 2 && seen_once > most_unseen) survey.complete = false;
  return survey;
}

Survey survey_chains(Sampler& sampler, std::span<const Trace> traces) {
  std::vector<Mode> regions;
  for (std::size_t i = 0; i < traces.size(); ++i) regions.emplace_back(traces[i], sampler.chain(i));
  const Mode& heaviest = *std::ranges::max_element(regions, {}, &Mode::log_mass);
  const double least = heaviest.log_mass - mass_margin(heaviest.centre.size());
  std::size_t strays = 0;
  for (const Mode& region : regions) {
    if (are_one(region, heaviest)) continue;
    if (!(region.log_mass < least) || heaviest.share_of(region.draws) > 0) return {};
    ++strays;
  }
  if (strays == 0 || 2 * strays > regions.size() || regions.size() - strays < 2) return {};
  return {.modes = {heaviest}};
}

std::vector<double> shares_of(std::span<const Mode> modes) {
  std::vector<double> shares;
  double total = 0;
  for (const Mode& mode : modes)
    total += shares.emplace_back(std::exp(mode.log_mass - modes.front().log_mass));
  for (double& share : shares) share /= total;
  return shares;
}

double Survey::missed_by(std::span<const Trace> chains) const {
  const std::vector<double> shares = shares_of(modes);
  double missed = 0;
  for (std::size_t i = 0; i < modes.size(); ++i) {
    // A chain that mixes spends about the mode's share of its time there, and a stray visit is not that.
    const auto keeps_away = [&](const Trace& chain) { return modes[i].share_of(chain) < shares[i] / 4; };
    if (std::ranges::any_of(chains, keeps_away)) missed += shares[i];
  }
  return missed;
}

std::vector<Point> Survey::starts(std::size_t count) const {
  std::vector<Point> points;
  for (std::size_t i = 0; i < count; ++i) {
    const Trace& draws = modes[i % modes.size()].draws;
    const std::span<const double> position = draws.position(i * draws.size() / count);
    points.emplace_back(position.begin(), position.end());
  }
  return points;
}

}  // namespace bmi::sample
