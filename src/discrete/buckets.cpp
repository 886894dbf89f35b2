#include "discrete/buckets.hpp"

#include <algorithm>
#include <deque>
#include <queue>
#include <set>

#include "graph/build.hpp"

namespace bmi::discrete {
namespace {

/// A bucket with more parents than this could never be afforded.
constexpr std::size_t max_parents = 30;

using graph::position;

class Planner {
 public:
  Planner(Positions states, Positions table_starts)
      : plan_{.states = std::move(states), .table_starts = std::move(table_starts)},
        neighbours_(plan_.states.size()),
        sources_of_(plan_.states.size()) {
    plan_.table_uses.resize(plan_.table_starts.size() - 1);
    plan_.cells = plan_.table_cells();
  }

  void add(const Factor& factor) {
    ++plan_.table_uses[factor.table];
    add_source(*factor.scope, plan_.table_starts[factor.table]);
  }

  std::shared_ptr<const graph::Elimination> finish(double max_operations) && {
    using Entry = std::pair<double, std::int32_t>;
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
    for (std::int32_t variable = 0; variable < std::ssize(plan_.states); ++variable)
      queue.emplace(weights_of(variable), variable);
    std::vector<bool> is_summed(plan_.states.size());
    while (!queue.empty()) {
      const auto [weights, variable] = queue.top();
      queue.pop();
      if (is_summed[variable] || weights != weights_of(variable)) continue;
      is_summed[variable] = true;
      std::erase_if(sources_of_[variable], [&](std::int32_t source) { return sources_[source].is_used; });
      const double operations = operations_of(variable);
      if (static_cast<double>(plan_.operations) + operations > max_operations) return nullptr;
      plan_.operations += static_cast<std::size_t>(operations);
      for (const std::int32_t parent : add_bucket(variable)) queue.emplace(weights_of(parent), parent);
    }
    return std::make_shared<const graph::Elimination>(std::move(plan_));
  }

 private:
  /// A factor or a message.
  struct Source {
    const Positions* scope;
    std::int32_t first;
    bool is_used = false;
  };

  void add_source(const Positions& scope, std::int32_t first) {
    for (const std::int32_t variable : scope) {
      sources_of_[variable].push_back(position(sources_.size()));
      for (const std::int32_t other : scope) {
        if (other != variable) neighbours_[variable].insert(other);
      }
    }
    sources_.push_back({&scope, first});
  }

  double weights_of(std::int32_t variable) const {
    if (neighbours_[variable].size() > max_parents) return graph::infinity;
    double count = plan_.states[variable];
    for (const std::int32_t neighbour : neighbours_[variable]) count *= plan_.states[neighbour];
    return count;
  }

  /// A link of a chain with many states is a product of a matrix and a vector, which takes several states at
  /// a time, and its other factors are multiplied once for all rows.
  double operations_of(std::int32_t variable) const {
    constexpr double states_at_a_time = 4;
    const auto is_joint = [&](std::int32_t source) { return sources_[source].scope->size() > 1; };
    const auto joint = static_cast<double>(std::ranges::count_if(sources_of_[variable], is_joint));
    const double alone = static_cast<double>(sources_of_[variable].size()) - joint;
    const double states = plan_.states[variable];
    const bool is_link = joint == 1 && neighbours_[variable].size() == 1 && states >= 2 * states_at_a_time;
    if (is_link) return weights_of(variable) / states_at_a_time + states * (alone + states_at_a_time);
    return weights_of(variable) * std::max(joint + alone, 1.0);
  }

  std::int32_t stride_in(const Positions& scope, std::int32_t variable) const {
    std::int32_t stride = 1;
    for (auto other = scope.rbegin(); other != scope.rend(); stride *= plan_.states[*other++]) {
      if (*other == variable) return stride;
    }
    return 0;
  }

  void add_joint_factor(const Source& source, std::int32_t variable, const Positions& parents) {
    plan_.factors.push_back(
        {source.first, stride_in(*source.scope, variable), position(plan_.offsets.size())});
    Positions strides;
    for (const std::int32_t parent : parents) strides.push_back(stride_in(*source.scope, parent));
    const Positions offsets = offsets_of_combinations(plan_.states, parents, strides);
    plan_.offsets.insert(plan_.offsets.end(), offsets.begin(), offsets.end());
  }

  /// Gives its parents.
  const Positions& add_bucket(std::int32_t variable) {
    const Positions& parents =
        message_scopes_.emplace_back(neighbours_[variable].begin(), neighbours_[variable].end());
    graph::Elimination::Bucket bucket{
        .variable = variable,
        .states = plan_.states[variable],
        .rows = static_cast<std::int32_t>(weights_of(variable)) / plan_.states[variable],
        .message = position(plan_.cells),
        .first_weight = position(plan_.weights),
        .first_factor = position(plan_.factors.size()),
        .first_parent = position(plan_.parents.size()),
        .end_parent = position(plan_.parents.size() + parents.size())};
    for (const std::int32_t source : sources_of_[variable]) {
      sources_[source].is_used = true;
      if (sources_[source].scope->size() == 1) plan_.factors.push_back({sources_[source].first});
    }
    bucket.first_joint = position(plan_.factors.size());
    for (const std::int32_t source : sources_of_[variable]) {
      if (sources_[source].scope->size() > 1) add_joint_factor(sources_[source], variable, parents);
    }
    bucket.end_factor = position(plan_.factors.size());

    plan_.buckets.push_back(bucket);
    plan_.parents.insert(plan_.parents.end(), parents.begin(), parents.end());
    plan_.cells += bucket.rows;
    plan_.most_states = std::max<std::size_t>(plan_.most_states, bucket.states);
    plan_.weights += static_cast<std::size_t>(bucket.rows) * bucket.states;
    for (const std::int32_t parent : parents) neighbours_[parent].erase(variable);
    add_source(parents, bucket.message);
    return parents;
  }

  graph::Elimination plan_;
  std::vector<std::set<std::int32_t>> neighbours_;
  std::vector<Positions> sources_of_;
  std::vector<Source> sources_;
  std::deque<Positions> message_scopes_;
};

}  // namespace

Positions offsets_of_combinations(const Positions& states, const Positions& scope, const Positions& strides) {
  Positions offsets{0};
  for (std::size_t i = scope.size(); i-- > 0;) {
    const std::size_t block = offsets.size();
    offsets.resize(block * states[scope[i]]);
    for (std::size_t k = block; k < offsets.size(); ++k) offsets[k] = offsets[k - block] + strides[i];
  }
  return offsets;
}

std::shared_ptr<const graph::Elimination> plan_elimination(Positions states, std::span<const Factor> factors,
                                                           Positions table_starts, double max_operations) {
  Planner planner(std::move(states), std::move(table_starts));
  for (const Factor& factor : factors) planner.add(factor);
  return std::move(planner).finish(max_operations);
}

}  // namespace bmi::discrete
