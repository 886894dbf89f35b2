#include "sample/modes/tempering.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"
#include "sample/ensemble.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

constexpr std::size_t first_rungs = 12;
constexpr std::size_t most_rungs = 64;
constexpr double first_lowest_power = 1e-6;
constexpr int tuning_rounds = 5;
constexpr std::size_t tuning_scans = 60;
constexpr std::size_t rung_warm_up = 60;
constexpr int scans_per_draw = 4;

/// A normal with independent coordinates, somewhat wider than the modes taken together.
struct Reference {
  explicit Reference(std::span<const Mode> modes) : mean(modes.front().centre.size()), sd(mean.size()) {
    constexpr double widening = 1.2;
    const double share = 1 / static_cast<double>(modes.size());
    for (const Mode& mode : modes) stats::add_scaled(mean, share, mode.centre);
    for (std::size_t i = 0; i < mean.size(); ++i) {
      for (const Mode& mode : modes) {
        for (std::size_t k = 0; k < mode.draws.size(); ++k)
          sd[i] += share * std::pow(mode.draws.position(k)[i] - mean[i], 2) /
                   static_cast<double>(mode.draws.size());
      }
      sd[i] = sd[i] > 0 ? widening * std::sqrt(sd[i]) : modes.front().metric->scales()[i];
    }
  }

  double log_density(std::span<const double> x) const {
    double squares = 0;
    for (std::size_t i = 0; i < x.size(); ++i) squares += (x[i] - mean[i]) / sd[i] * (x[i] - mean[i]) / sd[i];
    return -squares / 2;
  }

  Point mean;
  Point sd;
};

/// target^power reference^(1 - power)
class Tempered final : public math::LogDensity {
 public:
  Tempered(const LogDensity& target, Reference reference, double power)
      : target_(target.clone()), reference_(std::move(reference)), power_(power) {}

  std::size_t dimension() const override { return target_->dimension(); }
  double cost() const override { return target_->cost(); }
  double value(std::span<const double> x) override { return blend(target_->value(x), x); }

  double value_and_gradient(std::span<const double> x, std::span<double> gradient) override {
    const double log_target = target_->value_and_gradient(x, gradient);
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double pull = (reference_.mean[i] - x[i]) / reference_.sd[i] / reference_.sd[i];
      gradient[i] = power_ * gradient[i] + (1 - power_) * pull;
    }
    return blend(log_target, x);
  }

  std::unique_ptr<LogDensity> clone() const override {
    return std::make_unique<Tempered>(*target_, reference_, power_);
  }

 private:
  double blend(double log_target, std::span<const double> x) const {
    return power_ * log_target + (1 - power_) * reference_.log_density(x);
  }

  std::unique_ptr<LogDensity> target_;
  Reference reference_;
  double power_;
};

/// The rungs of one chain, from the reference at power 0 to the target at 1.
class Ladder {
 public:
  /// `chains` has one for each power but the first.
  Ladder(const Terrain& terrain, Reference reference, Point powers, std::vector<Chain*> chains,
         const Rng& stream)
      : reference_(std::move(reference)),
        powers_(std::move(powers)),
        chains_(std::move(chains)),
        evaluate_(terrain.density),
        rng_(stream),
        bottom_(terrain.state_at(reference_.mean)),
        has_been_down_(powers_.size()),
        refusals_(chains_.size()) {}

  /// Moves every rung, and offers swaps to the even or the odd pairs of neighbours, in turn.
  Transition scan() {
    for (std::size_t i = 0; i < bottom_.position.size(); ++i)
      bottom_.position[i] = reference_.mean[i] + reference_.sd[i] * rng_.normal();
    has_been_down_.front() = true;
    Transition top;
    for (Chain* chain : chains_) top = chain->advance();
    for (std::size_t lower = scans_++ % 2; lower < chains_.size(); lower += 2) offer_swap(lower);
    top.log_density = chains_.back()->state.log_density;
    top.renewed = has_been_down_.back();
    has_been_down_.back() = false;
    return top;
  }

  /// For each pair of neighbours, the share of swaps that are refused.
  double refusal_rate(std::size_t lower) const { return 2 * refusals_[lower] / static_cast<double>(scans_); }

 private:
  State& state(std::size_t rung) { return rung == 0 ? bottom_ : chains_[rung - 1]->state; }

  /// log(target / reference) at a rung's state.
  double excess(std::size_t rung) {
    State probe = state(rung);
    evaluate_(probe);
    return is_usable(probe) ? probe.log_density - reference_.log_density(probe.position) : -HUGE_VAL;
  }

  void offer_swap(std::size_t lower) {
    const std::size_t upper = lower + 1;
    const double odds = std::exp((powers_[upper] - powers_[lower]) * (excess(lower) - excess(upper)));
    refusals_[lower] += odds > 0 ? 1 - std::min(odds, 1.0) : 1;
    if (!(rng_.uniform() < odds)) return;
    std::swap(state(lower).position, state(upper).position);
    std::vector<bool>::swap(has_been_down_[lower], has_been_down_[upper]);
    if (lower > 0) chains_[lower - 1]->evaluate(state(lower));
    chains_[lower]->evaluate(state(upper));
  }

  Reference reference_;
  Point powers_;
  std::vector<Chain*> chains_;
  Evaluator evaluate_;
  Rng rng_;
  State bottom_;
  std::vector<bool> has_been_down_;  ///< By rung: its state was at the bottom more lately than at the top.
  Point refusals_;
  std::size_t scans_ = 0;
};

/// Powers between which swaps are refused equally often, and under half of the time.
Point respaced(const Point& powers, std::span<const Ladder> ladders) {
  Point barrier{0};
  for (std::size_t lower = 0; lower + 1 < powers.size(); ++lower) {
    double rate = 1e-6;
    for (const Ladder& ladder : ladders)
      rate += ladder.refusal_rate(lower) / static_cast<double>(ladders.size());
    barrier.push_back(barrier.back() + rate);
  }
  const auto rungs = std::min(static_cast<std::size_t>(2.5 * barrier.back()) + 3, most_rungs);
  Point result{0};
  for (std::size_t rung = 1, upper = 1; rung < rungs; ++rung) {
    const double level = barrier.back() * static_cast<double>(rung) / static_cast<double>(rungs);
    while (barrier[upper] < level) ++upper;
    const double share = (level - barrier[upper - 1]) / (barrier[upper] - barrier[upper - 1]);
    const double below = powers[upper - 1];
    result.push_back(below == 0 ? share * powers[upper] : below * std::pow(powers[upper] / below, share));
  }
  result.push_back(1);
  return result;
}

/// A ladder for each chain. The chains of one rung are warmed up together, as one sampler.
struct Tower {
  Point powers;
  std::vector<std::unique_ptr<Sampler>> rungs;
  std::vector<Ladder> ladders;
};

}  // namespace

std::unique_ptr<Sampler> make_tempering(const Terrain& terrain, const Survey& survey, std::size_t chains) {
  const Reference reference(survey.modes);
  Rng seeds(terrain.seed, "tempering");
  Point powers{0};
  for (std::size_t above = first_rungs; above-- > 0;)
    powers.push_back(std::pow(first_lowest_power, static_cast<double>(above) / (first_rungs - 1)));

  std::shared_ptr<Tower> tower;
  for (int round = 1; round <= tuning_rounds && !(tower && terrain.deadline.has_passed()); ++round) {
    const auto next = std::make_shared<Tower>();
    next->powers = tower ? respaced(tower->powers, tower->ladders) : powers;
    for (const double power : std::span(next->powers).subspan(1)) {
      const std::vector<Point> starts =
          tower ? tower->rungs[std::ranges::lower_bound(tower->powers, power) - tower->powers.begin() - 1]
                      ->positions()
                : survey.starts(chains);
      next->rungs.push_back(terrain.launch(Tempered(terrain.density, reference, power), starts));
      const auto draws = round < tuning_rounds ? std::optional(rung_warm_up) : std::nullopt;
      next->rungs.back()->warm_up({.draws = draws, .deadline = terrain.deadline});
    }
    for (std::size_t i = 0; i < chains; ++i) {
      std::vector<Chain*> own;
      for (const auto& rung : next->rungs) own.push_back(&rung->chain(i));
      next->ladders.emplace_back(terrain, reference, next->powers, std::move(own), Rng(seeds()));
    }
    parallel_for(chains, terrain.threads, [&](std::size_t i) {
      for (std::size_t k = 0; k < 2 || (k < tuning_scans * round && !terrain.deadline.has_passed()); ++k)
        next->ladders[i].scan();
    });
    tower = next;
  }

  std::unique_ptr<Sampler> top = std::move(tower->rungs.back());
  top->move_by([tower](std::size_t which, Chain&) {
    Transition last;
    for (int scan = 0; scan < scans_per_draw; ++scan) {
      const Transition before = std::exchange(last, tower->ladders[which].scan());
      last.divergent = last.divergent || before.divergent;
      last.renewed = last.renewed || before.renewed;
    }
    return last;
  });
  return top;
}

}  // namespace bmi::sample
