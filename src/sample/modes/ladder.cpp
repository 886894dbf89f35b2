#include "sample/modes/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/parallel.hpp"

namespace bmi::sample {
namespace {

constexpr std::size_t first_rungs = 12;
constexpr std::size_t most_rungs = 64;
constexpr double first_lowest_power = 1e-6;
constexpr int tuning_rounds = 5;
constexpr std::size_t tuning_scans = 60;
constexpr std::size_t rung_warm_up = 60;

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
    for (std::size_t i = 0; i < x.size(); ++i)
      gradient[i] = power_ * gradient[i] + (1 - power_) * reference_.slope(x, i);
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

math::WholeCoordinates tempered_whole(const Ascent& ascent, double power) {
  math::WholeCoordinates whole = ascent.whole;
  if (whole.list.empty()) return whole;
  whole.log_conditionals = [of_target = std::move(whole.log_conditionals), reference = ascent.reference,
                            power, blended = Point(whole.list.size())](std::span<const double> x) mutable {
    const std::span<const double> own = of_target(x);
    for (std::size_t i = 0; i < blended.size(); ++i)
      blended[i] = power * own[i] + (1 - power) * reference.log_conditional(x, i);
    return std::span<const double>(blended);
  };
  return whole;
}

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

Point first_powers() {
  Point powers{0};
  for (std::size_t above = first_rungs; above-- > 0;)
    powers.push_back(std::pow(first_lowest_power, static_cast<double>(above) / (first_rungs - 1)));
  return powers;
}

}  // namespace

Ladder::Ladder(const Ascent& ascent, Point powers, std::vector<Chain*> chains, const Rng& stream)
    : reference_(ascent.reference),
      powers_(std::move(powers)),
      chains_(std::move(chains)),
      evaluate_(ascent.target),
      rng_(stream),
      bottom_(reference_.dimension()),
      probe_{bottom_, Point(ascent.needs == Needs::gradient ? bottom_.size() : 0)},
      excesses_(powers_.size()),
      has_been_down_(powers_.size()),
      refusals_(chains_.size()) {}

Transition Ladder::scan() {
  reference_.draw(bottom_, rng_);
  has_been_down_.front() = true;
  Transition top;
  for (Chain* chain : chains_) {
    chain->sweep(false);
    top = chain->advance();
  }
  for (std::size_t rung = 0; rung < powers_.size(); ++rung) excesses_[rung] = excess(rung);
  for (std::size_t lower = scans_++ % 2; lower < chains_.size(); lower += 2) offer_swap(lower);
  top.log_density = chains_.back()->state.log_density;
  top.renewed = has_been_down_.back();
  has_been_down_.back() = false;
  return top;
}

void Ladder::move(std::size_t rung, const Point& to) {
  if (rung == 0) return;  // It is drawn afresh in each scan.
  Chain& chain = *chains_[rung - 1];
  if (chain.gibbs) chain.gibbs->move_to(to);
  chain.state.position = chain.gibbs ? chain.gibbs->continuous() : to;
  chain.evaluate(chain.state);
}

double Ladder::excess(std::size_t rung) {
  probe_.position = position(rung);
  evaluate_(probe_);
  return is_usable(probe_) ? probe_.log_density - reference_.log_density(probe_.position) : -HUGE_VAL;
}

void Ladder::offer_swap(std::size_t lower) {
  const std::size_t upper = lower + 1;
  const double odds = std::exp((powers_[upper] - powers_[lower]) * (excesses_[lower] - excesses_[upper]));
  refusals_[lower] += odds > 0 ? 1 - std::min(odds, 1.0) : 1;
  if (!(rng_.uniform() < odds)) return;
  probe_.position = position(lower);
  move(lower, position(upper));
  move(upper, probe_.position);
  std::swap(excesses_[lower], excesses_[upper]);
  std::vector<bool>::swap(has_been_down_[lower], has_been_down_[upper]);
}

Tower raise_tower(const Ascent& ascent, std::span<const Point> starts) {
  Rng seeds(ascent.seed, "tempering");
  Tower tower;
  for (int round = 1; round == 1 || (round <= tuning_rounds && !ascent.deadline.has_passed()); ++round) {
    Tower next{round == 1 ? first_powers() : respaced(tower.powers, tower.ladders)};
    for (const double power : std::span(next.powers).subspan(1)) {
      const std::vector<Point> from =
          round == 1 ? std::vector(starts.begin(), starts.end())
                     : tower.rungs[std::ranges::lower_bound(tower.powers, power) - tower.powers.begin() - 1]
                           ->positions();
      next.rungs.push_back(ascent.launch(Tempered(ascent.target, ascent.reference, power), from,
                                         tempered_whole(ascent, power)));
      const auto draws = round < tuning_rounds ? std::optional(rung_warm_up) : std::nullopt;
      next.rungs.back()->warm_up({.draws = draws, .deadline = ascent.deadline});
    }
    for (std::size_t i = 0; i < starts.size(); ++i) {
      std::vector<Chain*> own;
      for (const auto& rung : next.rungs) own.push_back(&rung->chain(i));
      next.ladders.emplace_back(ascent, next.powers, std::move(own), Rng(seeds()));
    }
    parallel_for(starts.size(), ascent.threads, [&](std::size_t i) {
      for (std::size_t k = 0; k < 2 || (k < tuning_scans * round && !ascent.deadline.has_passed()); ++k)
        next.ladders[i].scan();
    });
    tower = std::move(next);
  }
  return tower;
}

}  // namespace bmi::sample
