#include "sample/optimise/maximise.hpp"

#include <algorithm>
#include <cmath>

#include "sample/optimise/kinked.hpp"
#include "sample/optimise/newton.hpp"

namespace bmi::sample {
namespace {

using Kind = Summit::Kind;

/// While Newton's steps cost less than this, every ascent is polished, however low L-BFGS left it.
constexpr double cheap_step = 3e6;

class Searcher {
 public:
  Searcher(math::Objective& objective, Rng& rng, const Deadline& deadline)
      : landscape_(objective), rng_(rng), deadline_(deadline) {}

  void ascend_from(const Point& start) {
    if (search_.starts > 0 && !may_go_on()) return;
    deadline_.advance();
    const State state = landscape_.climb(start, landscape_.free_at(start), rng_,
                                         [this](const Point& x) { return is_near_best(x); });
    if (search_.starts > 0 && !std::isfinite(state.log_density)) return;
    if (++search_.starts > 1) {
      if (is_near_best(state.position)) return;
      const bool is_dear = newton_step_cost(landscape_) > cheap_step;
      if (is_dear && state.log_density < search_.best.height - 1) return;
    }
    const bool has_kinks = landscape_.objective().has_kinks();
    record((has_kinks ? polish_kinked : polish)(landscape_, state.position, deadline_));
  }

  /// A mixture's weights can fall to 0 before its components have found the data. So this holds each
  /// parameter that has two bounds midway between them, until the rest have settled.
  void ascend_with_even_shares(Point x) {
    std::vector<std::size_t> others;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (landscape_.has_end(i, -1) && landscape_.has_end(i, 1)) {
        x[i] = 0;
      } else {
        others.push_back(i);
      }
    }
    if (others.size() == x.size() || !may_go_on()) return;
    ascend_from(landscape_.climb(x, others, rng_).position);

    // Ordered components must travel together, which they do if the gaps between them are held too.
    std::vector<std::size_t> unbounded = others;
    std::erase_if(unbounded, [&](std::size_t i) { return landscape_.is_bounded(i); });
    if (unbounded.empty() || unbounded.size() == others.size()) return;
    ascend_from(landscape_.climb(landscape_.climb(x, unbounded, rng_).position, others, rng_).position);
  }

  /// A summit at an end, or in the neck of a funnel, may not be reached until the rest adapt to it.
  void try_ends_of(std::size_t i) {
    constexpr double plunge = 10;
    for (const double side : Landscape::sides) {
      if (!landscape_.has_end(i, side) || landscape_.is_pinned(search_.best.position, i) || !may_go_on())
        continue;
      Point x = search_.best.position;
      x[i] += side * plunge;
      std::vector<std::size_t> others = landscape_.free_at(x);
      std::erase(others, i);
      ascend_from(landscape_.climb(x, others, rng_).position);
    }
  }

  void scatter() {
    constexpr double budget = 1e6;
    constexpr double decades = 3;
    constexpr int rescues = 6;
    const double cost = landscape_.objective().cost() + 100 * static_cast<double>(landscape_.dimension());
    const int count = static_cast<int>(std::clamp(budget / (1 + cost), 3.0, 24.0));
    for (int hop = 0; hop < count; ++hop)
      ascend_from(hop_from_best(3 * std::pow(10, decades * hop / count), false));
    for (int hop = 0; hop < rescues && search_.best.kind != Kind::peak; ++hop)
      ascend_from(hop_from_best(1 + hop, true));
  }

  bool has_peak() const { return !search_.best.position.empty() && search_.best.kind == Kind::peak; }

  Search finish() {
    search_.is_complete = !deadline_.has_passed();
    return std::move(search_);
  }

 private:
  bool may_go_on() {
    const bool is_settled = has_peak() && landscape_.objective().is_concave();
    return !is_settled && search_.best.height < HUGE_VAL && !deadline_.has_passed();
  }

  /// A random point about `reach` widths from the best. To `rescue` a mixture that has lost a component, each
  /// coordinate that is to blame starts from a sound one with the same kind of range.
  Point hop_from_best(double reach, bool rescue) {
    constexpr double widest_logarithm = 2;
    const Summit& best = search_.best;
    Point x(landscape_.dimension());
    for (std::size_t i = 0; i < x.size(); ++i) {
      const std::size_t model = rescue ? stand_in_for(i) : i;
      const double centre = best.position[model];
      double spread = reach * (best.widths.empty() ? 0.01 * std::abs(centre) : best.widths[model]);
      if (landscape_.is_bounded(i)) spread = std::min(spread, widest_logarithm);
      const bool starts_afresh = landscape_.is_bounded(i) && (landscape_.is_pinned(best.position, model) ||
                                                              (rescue && is_culprit(model)));
      x[i] = starts_afresh ? rng_.normal() : centre + spread * rng_.normal();
    }
    return x;
  }

  bool is_culprit(std::size_t i) const { return std::ranges::binary_search(search_.best.culprits, i); }

  std::size_t stand_in_for(std::size_t i) {
    if (!is_culprit(i)) return i;
    std::vector<std::size_t> sound = landscape_.free_at(search_.best.position);
    std::erase_if(sound, [&](std::size_t j) {
      return is_culprit(j) || landscape_.has_end(j, -1) != landscape_.has_end(i, -1) ||
             landscape_.has_end(j, 1) != landscape_.has_end(i, 1);
    });
    return sound.empty() ? i : sound[rng_() % sound.size()];
  }

  bool is_near_best(const Point& x) const {
    constexpr double near = 0.1;
    if (search_.best.kind != Kind::peak) return false;
    for (std::size_t i = 0; i < x.size(); ++i) {
      if (!(std::abs(x[i] - search_.best.position[i]) <= near * search_.best.widths[i])) return false;
    }
    return true;
  }

  void record(Summit summit) {
    Summit& best = search_.best;
    if (search_.starts == 1) {
      best = std::move(summit);
      return;
    }
    const bool is_tie = are_tied(summit, best);
    if (is_tie && is_near_best(summit.position)) return;
    if (is_tie ? summit.kind > best.kind : summit.height > best.height) std::swap(summit, best);
    const auto is_alike = [&](const Summit& other) {
      return other.kind == summit.kind && are_tied(other, summit);
    };
    if (std::ranges::none_of(search_.others, is_alike)) {
      search_.others.push_back({summit.kind, summit.position, summit.height, summit.culprits});
    }
  }

  Landscape landscape_;
  Rng& rng_;
  Deadline deadline_;
  Search search_;
};

}  // namespace

bool are_tied(const Summit& a, const Summit& b) {
  return std::abs(a.height - b.height) <= 1000 * clear_gain_over(std::min(a.height, b.height));
}

Search maximise(math::Objective& objective, std::span<const Point> starts,
                std::span<const std::size_t> scalars, Rng& rng, const Deadline& deadline) {
  constexpr std::size_t most_scalars = 16;
  Searcher searcher(objective, rng, deadline);
  try {
    for (const Point& start : starts) searcher.ascend_from(start);
    for (const Point& start : starts) searcher.ascend_with_even_shares(start);
    for (const std::size_t i : scalars.first(std::min(scalars.size(), most_scalars))) searcher.try_ends_of(i);
    searcher.scatter();
  } catch (const Stopped&) {
    if (!searcher.has_peak()) throw;
  }
  return searcher.finish();
}

}  // namespace bmi::sample
