#include "predict/simulator.hpp"

#include <algorithm>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "graph/ops.hpp"
#include "model/checkpoints.hpp"
#include "model/sites.hpp"

namespace bmi::predict {
namespace {

using Group = std::vector<std::size_t>;

/// Groups of inputs that depend on one another, each after those that it depends on.
class Ordering {
 public:
  /// Each of `values` is made from its `needs`.
  Ordering(std::span<const Expr> values, std::span<const std::vector<Expr>> needs)
      : parents_(values.size()), children_(values.size()) {
    std::unordered_map<Expr, std::size_t> places;
    for (std::size_t i = 0; i < values.size(); ++i) places[values[i]] = i;
    for (std::size_t i = 0; i < values.size(); ++i) {
      for (const Expr input : inputs_of(needs[i])) {
        const auto parent = places.find(input);
        if (parent == places.end()) continue;
        parents_[i].push_back(parent->second);
        children_[parent->second].push_back(i);
      }
    }
  }

  // Kosaraju's method.
  std::vector<Group> groups() const {
    std::vector<bool> seen(parents_.size());
    Group finished;
    for (std::size_t i = parents_.size(); i-- > 0;) visit(i, children_, seen, finished);
    seen.assign(seen.size(), false);
    std::vector<Group> found;
    for (auto i = finished.rbegin(); i != finished.rend(); ++i) {
      if (!seen[*i]) visit(*i, parents_, seen, found.emplace_back());
    }
    return found;
  }

  bool is_cycle(const Group& group) const {
    return group.size() > 1 || std::ranges::count(parents_[group.front()], group.front()) > 0;
  }

  const Group& parents_of(std::size_t node) const { return parents_[node]; }

 private:
  /// Appends what can be reached from `root` and is new, each after all that it leads to.
  static void visit(std::size_t root, const std::vector<Group>& edges, std::vector<bool>& seen,
                    Group& order) {
    if (seen[root]) return;
    seen[root] = true;
    std::vector<std::pair<std::size_t, std::size_t>> path{{root, 0}};
    while (!path.empty()) {
      auto& [node, followed] = path.back();
      if (followed == edges[node].size()) {
        order.push_back(node);
        path.pop_back();
      } else if (const std::size_t next = edges[node][followed++]; !seen[next]) {
        seen[next] = true;
        path.emplace_back(next, 0);
      }
    }
  }

  std::vector<Group> parents_;
  std::vector<Group> children_;
};

/// Outcomes that come one after another, of which none depends on any.
class Generation {
 public:
  void add(std::size_t place, const Outcomes& outcomes) {
    places_.insert(place);
    members_.push_back(outcomes);
  }

  bool has_any(const Group& places) const {
    return std::ranges::any_of(places, [&](std::size_t place) { return places_.contains(place); });
  }

  /// Appends their steps, and starts afresh.
  void finish(std::vector<Step>& steps) {
    constexpr std::size_t fewest_sharing = 64;
    if (members_.size() >= fewest_sharing) steps.push_back(share_arguments());
    for (const Outcomes& outcomes : members_) steps.push_back(direct_step(outcomes));
    *this = {};
  }

 private:
  /// One step for all their arguments, so that what those share, such as a recurrence, is computed once.
  Step share_arguments() {
    std::vector<Expr> arguments;
    std::vector<Expr> inputs;
    std::unordered_map<Expr, Expr> input_for;
    for (Outcomes& outcomes : members_) {
      model::for_each_argument(outcomes.distribution, [&](Expr& arg, std::size_t) {
        if (!arg->varies || arg->op == graph::Op::input) return;
        const auto [entry, is_new] = input_for.try_emplace(arg);
        if (is_new) {
          arguments.push_back(arg);
          entry->second = inputs.emplace_back(arg->graph->input(arg->shape, arg->range));
        }
        arg = entry->second;
      });
    }
    return formula_step(std::move(inputs), std::move(arguments));
  }

  std::unordered_set<std::size_t> places_;
  std::vector<Outcomes> members_;
};

/// Makes the arguments start from checkpoints, where they share long chains of definitions.
std::vector<model::Checkpoint> shorten_chains(std::span<Outcomes> all) {
  std::vector<std::vector<Expr>> arguments;
  for (const Outcomes& outcomes : all) arguments.push_back(arguments_of(outcomes.distribution));
  model::Cuts cuts = model::cut_chains(arguments, std::numeric_limits<std::size_t>::max());
  for (Outcomes& outcomes : all)
    model::for_each_argument(outcomes.distribution,
                             [&](Expr& arg, std::size_t) { arg = cuts.shortened(arg); });
  return std::move(cuts.checkpoints);
}

/// Of the outcomes, and then the checkpoints.
Ordering ordering_of(std::span<const Outcomes> all, std::span<const model::Checkpoint> checkpoints) {
  std::vector<Expr> values;
  std::vector<std::vector<Expr>> needs;
  for (const Outcomes& outcomes : all) {
    values.push_back(outcomes.value);
    needs.push_back(arguments_of(outcomes.distribution));
  }
  for (const model::Checkpoint& checkpoint : checkpoints) {
    values.push_back(checkpoint.input);
    needs.push_back({checkpoint.formula});
  }
  return {values, needs};
}

std::size_t width_of(std::span<const Expr> arrays) {
  std::size_t width = 0;
  for (const Expr array : arrays) width += array->size;
  return width;
}

}  // namespace

std::variant<Simulator, Obstacle> Simulator::prepare(const model::Model& model,
                                                     std::span<const model::Site* const> sites,
                                                     const Totals& totals) {
  Simulator simulator;
  simulator.given_ = model.unknowns();
  std::vector<Outcomes> all;
  for (const model::Site* site : sites) {
    ensure(site->role != model::Site::Role::factor, "a factor has no outcomes to draw");
    const dist::Distribution d = dist::without_kernel(site->distribution);
    if (!dist::is_normalised(d)) {
      return Obstacle{site, format("the distribution of {} is not normalised", site->name)};
    }
    const bool is_latent = site->role == model::Site::Role::latent;
    const bool has_total = dist::support(*model.graph, d).kind == dist::Support::Kind::counts;
    Expr total;
    if (has_total) total = totals.contains(site->value) ? totals.at(site->value) : sum_last(site->value);
    if (total && total->varies) {
      return Obstacle{site, format("the total of the counts in {} is not known", site->name)};
    }
    all.push_back({is_latent ? site->value : model.graph->input(site->value->shape), site->batch, d, total});
    simulator.drawn_.push_back(all.back().value);
  }
  const std::unordered_set<Expr> drawn(simulator.drawn_.begin(), simulator.drawn_.end());
  std::erase_if(simulator.given_, [&](Expr unknown) { return drawn.contains(unknown); });

  const std::vector<model::Checkpoint> checkpoints = shorten_chains(all);
  const Ordering ordering = ordering_of(all, checkpoints);
  Generation generation;
  for (const Group& group : ordering.groups()) {
    if (ordering.is_cycle(group) || generation.has_any(ordering.parents_of(group.front())))
      generation.finish(simulator.steps_);
    std::vector<Outcomes> members;
    std::vector<model::Checkpoint> definitions;
    std::vector<Expr> unknowns;
    for (const std::size_t i : group) {
      unknowns.push_back(i < all.size() ? members.emplace_back(all[i]).value
                                        : definitions.emplace_back(checkpoints[i - all.size()]).input);
    }
    if (!ordering.is_cycle(group)) {
      if (members.empty()) simulator.steps_.push_back(formula_step(unknowns, {definitions.front().formula}));
      if (!members.empty()) generation.add(group.front(), members.front());
      continue;
    }
    for (const std::size_t i : group) {
      if (i >= all.size() || can_recur(all[i].distribution, unknowns)) continue;
      return Obstacle{sites[i], format("{} is a {} that depends on its own earlier values", sites[i]->name,
                                       all[i].distribution.family->name)};
    }
    std::ranges::move(recurrence_steps(members, definitions), std::back_inserter(simulator.steps_));
  }
  generation.finish(simulator.steps_);
  return simulator;
}

std::size_t Simulator::block_size() const {
  constexpr std::size_t numbers_per_step = 8192;
  std::size_t widest = 1;
  for (const Step& step : steps_) widest = std::max(widest, step.size);
  return std::max<std::size_t>(numbers_per_step / widest, 1);
}

double Simulator::cost() const {
  double total = 0;
  for (const Step& step : steps_) total += step.cost;
  return total;
}

std::vector<double> Simulator::draw(std::size_t count, std::span<const double> given, Rng& rng) const {
  ensure(given.size() == count * width_of(given_), "each row that is drawn has a given row");
  Block block{.draws = count};
  for (std::size_t row = 0; row < count; ++row) {
    for (const Expr input : given_) {
      std::ranges::copy(given.first(input->size), std::back_inserter(block.values[input]));
      given = given.subspan(input->size);
    }
  }
  for (const Step& step : steps_) step.run(block, rng);

  const std::size_t width = width_of(drawn_);
  std::vector<double> rows(count * width);
  std::size_t offset = 0;
  for (const Expr value : drawn_) {
    const double* elements = block.values.at(value).data();
    for (std::size_t row = 0; row < count; ++row) {
      std::copy_n(elements + row * value->size, value->size, rows.data() + row * width + offset);
    }
    offset += value->size;
  }
  return rows;
}

}  // namespace bmi::predict
