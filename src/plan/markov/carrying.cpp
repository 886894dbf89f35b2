#include "plan/markov/carrying.hpp"

#include <algorithm>
#include <cmath>

#include "discrete/finite.hpp"
#include "graph/ops.hpp"
#include "model/sites.hpp"
#include "sample/chain.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;
using model::Site;
using target::Block;
using target::Point;
using Whole = math::WholeCoordinates::Coordinate;

constexpr std::size_t fewest_steps = 2;
constexpr std::size_t most_steps = 8;
constexpr double longest_step = 100;

/// A quantile has too few digits to be carried there and back once the log of a tail's mass is below this.
constexpr double deepest_tail = -18;

struct Carried {
  Expr value;
  Expr log_jacobian;
};

/// The value that has the place in `to` that `x` has in `from`, if that can be stated. A vector only
/// follows its location.
std::optional<Carried> carried(Expr x, const dist::Distribution& from, const dist::Distribution& to) {
  if (const auto before = dist::location_scale(from), after = dist::location_scale(to); before && after) {
    if (from.family->event_rank > 0) {
      const auto centre = [&](Expr at) {
        return at->shape == x->shape ? at : repeat_before(at, Shape(x->shape.begin(), x->shape.end() - 1));
      };
      return Carried{x + (centre(after->location) - centre(before->location)), x->graph->constant(0)};
    }
    const Expr z = before->of_log ? log(x) : x;
    const Expr stretch = graph::broadcast(after->scale / before->scale, x->shape);
    const Expr moved = after->location + stretch * (z - before->location);
    if (before->of_log) return Carried{exp(moved), log(stretch) + moved - z};
    return Carried{moved, log(stretch)};
  }
  if (!dist::has_cdf(from)) return {};
  const Expr below = dist::log_cdf(from, x);
  const Expr is_precise = logical_and(below > deepest_tail, dist::log_ccdf(from, x) > deepest_tail);
  const Expr moved = select(graph::equal(below, dist::log_cdf(to, x)), x,
                            select(is_precise, dist::quantile(to, exp(below)), std::nan("")));
  return Carried{moved, dist::log_density(from, x) - dist::log_density(to, moved)};
}

bool arguments_mention(Site site, std::span<const Expr> unknowns) {
  site.log_density = {};
  return std::ranges::any_of(unknowns, [&](Expr unknown) { return model::depends_on(site, unknown); });
}

/// Whether the prior of `site` is of a kind that `carried` takes, and free of the site itself.
bool can_be_carried(const Site& site) {
  return (dist::location_scale(site.distribution) || dist::has_cdf(site.distribution)) &&
         !arguments_mention(site, {&site.value, 1});
}

bool ever_moves(const Block& block, const sample::Trace& trace) {
  const auto values_at = [&](std::size_t draw) {
    return trace.position(draw).subspan(block.first_coordinate, block.site->value->size);
  };
  for (std::size_t draw = 1; draw < trace.size(); ++draw) {
    if (!std::ranges::equal(values_at(draw), values_at(0))) return true;
  }
  return false;
}

/// Where new values of the discrete parameters take the continuous ones.
struct Transport {
  /// Of the coordinates and the discrete `parents`' new values. It gives the log of the acceptance ratio, and
  /// then the new coordinates.
  exec::Program program;
  std::vector<Whole> parents;
};

/// The discrete parameters that the prior of a continuous one mentions.
std::vector<const Block*> discrete_parents(const target::Target& target) {
  std::vector<const Block*> parents;
  for (const Block& parent : target.blocks()) {
    const auto is_child = [&](const Block& block) {
      return !discrete::is_discrete(*block.site) && model::depends_on(*block.site, parent.site->value);
    };
    if (discrete::is_discrete(*parent.site) && std::ranges::any_of(target.blocks(), is_child))
      parents.push_back(&parent);
  }
  return parents;
}

std::optional<Transport> transport_of(target::Target& target) {
  graph::Graph& graph = *target.model().graph;
  graph::Substitution moved;
  std::vector<Expr> proposed;
  std::vector<Expr> changed;
  std::vector<Whole> parents;
  for (const Block* block : discrete_parents(target)) {
    const Expr value = block->site->value;
    moved.replace(changed.emplace_back(value),
                  proposed.emplace_back(graph.input(value->shape, value->range)));
    std::ranges::copy_if(target.whole(), std::back_inserter(parents), [&](const Whole& whole) {
      return whole.place >= block->first_coordinate && whole.place < block->first_coordinate + value->size;
    });
  }
  if (parents.empty()) return {};

  std::vector<Expr> outputs{graph.constant(0)};
  std::vector<Expr> waiting = target.model().unknowns();
  std::erase_if(waiting, [](Expr unknown) { return unknown->range.whole; });
  for (const Block& block : target.blocks()) {
    const Site& site = *block.site;
    if (discrete::is_discrete(site)) continue;
    const bool follows = arguments_mention(site, changed) && !arguments_mention(site, waiting);
    std::erase(waiting, site.value);
    if (!follows) continue;
    dist::Distribution after = site.distribution;
    model::for_each_argument(after, [&](Expr& arg, std::size_t) { arg = moved(arg); });
    if (const std::optional<Carried> child = carried(site.value, site.distribution, after)) {
      moved.replace(changed.emplace_back(site.value), child->value);
      outputs[0] = outputs[0] + sum(child->log_jacobian);
    }
  }
  if (changed.size() == proposed.size()) return {};

  for (const Site& site : target.model().sites) {
    const Expr after = moved(site.log_density);
    if (after != site.log_density) outputs[0] = outputs[0] + sum(after - site.log_density);
  }
  for (const Block& block : target.blocks()) {
    const Expr inverse = moved(block.transform.inverse);
    outputs.push_back(inverse == block.transform.inverse ? block.transform.coordinates : inverse);
  }
  return Transport{target.compile(outputs, proposed), std::move(parents)};
}

/// One chain's steps.
class Carrier {
 public:
  Carrier(const target::Target& target, const Transport& transport)
      : machine_(target.machine(transport.program)),
        first_proposed_(target.inputs().size()),
        parents_(transport.parents),
        values_(parents_.size()),
        proposal_(target.dimension()) {}

  void move(sample::Chain& chain) {
    for (std::size_t i = 0; i < std::clamp(parents_.size(), fewest_steps, most_steps); ++i) {
      if (!accepts_proposal(chain.position(), chain.rng)) continue;
      const Point before = chain.position();
      go_to(proposal_, chain);
      if (!sample::is_usable(chain.state)) go_to(before, chain);
    }
  }

 private:
  bool accepts_proposal(const Point& position, Rng& rng) {
    for (std::size_t i = 0; i < parents_.size(); ++i) values_[i] = position[parents_[i].place];
    const std::size_t which = rng() % parents_.size();
    const Whole& whole = parents_[which];
    const double reach = std::min(longest_step, whole.upper - whole.lower) + 1;
    const double step = rng.uniform() < 0.5 ? 1 : std::floor(std::pow(reach, rng.uniform()));
    values_[which] += rng.uniform() < 0.5 ? -step : step;
    if (values_[which] < whole.lower || values_[which] > whole.upper) return false;

    target::load(machine_, position);
    target::load(machine_, values_, first_proposed_);
    machine_.run();
    target::unload(machine_, proposal_, 1);
    return -machine_.output(0)[0] < rng.exponential() &&
           std::ranges::all_of(proposal_, [](double x) { return std::isfinite(x); });
  }

  static void go_to(const Point& point, sample::Chain& chain) {
    chain.gibbs->move_to(point);
    chain.state.position = chain.gibbs->continuous();
    chain.evaluate(chain.state);
  }

  exec::Machine machine_;
  std::size_t first_proposed_;
  std::vector<Whole> parents_;
  Point values_;
  Point proposal_;
};

}  // namespace

void carry_descendants(target::Target& target, sample::Sampler& sampler) {
  const std::optional<Transport> transport = transport_of(target);
  if (!transport) return;
  std::vector carriers(sampler.positions().size(), Carrier(target, *transport));
  sampler.move_by([carriers = std::move(carriers)](std::size_t which, sample::Chain& chain) mutable {
    carriers[which].move(chain);
    return chain.advance();
  });
}

const Site* find_held_parent(const target::Target& target, std::span<const sample::Trace> traces) {
  for (const Block* parent : discrete_parents(target)) {
    const auto holds = [&](const Block& block) {
      return !discrete::is_discrete(*block.site) && !can_be_carried(*block.site) &&
             model::depends_on(*block.site, parent->site->value);
    };
    const auto moves = [&](const sample::Trace& trace) { return ever_moves(*parent, trace); };
    if (std::ranges::any_of(target.blocks(), holds) && std::ranges::none_of(traces, moves))
      return parent->site;
  }
  return nullptr;
}

}  // namespace bmi::plan
