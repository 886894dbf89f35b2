#include "target/whole.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "discrete/finite.hpp"
#include "discrete/scopes.hpp"
#include "graph/ops.hpp"

namespace bmi::target {
namespace {

using discrete::Scopes;

/// A bound that rounding has moved this far past a whole number still allows it.
constexpr double rounding = 1e-9;

/// Adds up, for each discrete element, the terms of the log density that depend on it.
class Conditioning {
 public:
  explicit Conditioning(std::span<const Expr> inputs)
      : inputs_(inputs),
        count_(total_size(inputs)),
        scopes_(inputs),
        is_entangled_(count_),
        sums_(filled(*inputs[0]->graph, 0, {count_})) {}

  void add(Expr term) {
    if (graph::dependents({&term, 1}, inputs_).empty()) return;
    const Positions ids = scopes_.of(term);
    const Distinct classes = distinct_rows(ids, ids.size());
    Positions sources;
    Positions variables;
    for (std::int32_t k = 0; k < std::ssize(classes.firsts); ++k) {
      const std::int32_t scope = ids[classes.firsts[k]];
      all_scopes_.push_back(scope);
      const Positions members = scope == Scopes::wide ? entangle(term) : scopes_[scope];
      variables.insert(variables.end(), members.begin(), members.end());
      sources.resize(variables.size(), k);
    }
    const Expr by_scope = scatter_add(term, classes.class_of, {classes.firsts.size()});
    sums_ = sums_ + scatter_add(gather(by_scope, sources, {sources.size()}), std::move(variables), {count_});
  }

  Expr sums() const { return sums_; }

  std::vector<std::vector<std::size_t>> groups() const {
    const Positions colours = colour(scopes_, all_scopes_, count_);
    std::vector<std::vector<std::size_t>> result(std::max(std::ranges::max(colours), 0) + 1);
    for (std::size_t i = 0; i < count_; ++i)
      (is_entangled_[i] ? result.emplace_back() : result[std::max(colours[i], 0)]).push_back(i);
    std::erase_if(result, [](const auto& group) { return group.empty(); });
    return result;
  }

 private:
  /// All the elements of the inputs of a term that depends on too many to tell which.
  Positions entangle(Expr term) {
    Positions members;
    std::int32_t variable = 0;
    for (const Expr input : inputs_) {
      const bool is_used = graph::depends_on(term, input);
      for (std::size_t i = 0; i < input->size; ++i, ++variable) {
        if (is_used) is_entangled_[members.emplace_back(variable)] = true;
      }
    }
    return members;
  }

  std::span<const Expr> inputs_;
  std::size_t count_;
  Scopes scopes_;
  Positions all_scopes_;
  std::vector<bool> is_entangled_;
  Expr sums_;
};

}  // namespace

Transform whole_transform(Expr value) {
  const Expr coordinates = value->graph->input(value->shape, value->range);
  return {coordinates, coordinates, value->graph->constant(0), value};
}

std::vector<math::WholeCoordinates::Coordinate> whole_bounds(const model::Site& site,
                                                             const dist::Support& support,
                                                             std::size_t first) {
  if (support.kind == dist::Support::Kind::counts) {
    fail(site.where,
         format("{} cannot be a parameter, since a multinomial takes its total from the counts", site.name),
         format("if {} was observed, declare it with 'data'; if not, give each trial a categorical prior",
                site.name));
  }
  const Values lower = discrete::bounds(site.value, support.lower, site.value->range.lower);
  const Values upper = discrete::bounds(site.value, support.upper, site.value->range.upper);
  std::vector<math::WholeCoordinates::Coordinate> result;
  for (std::size_t i = 0; i < site.value->size; ++i)
    result.push_back(
        {first + i, std::ceil((*lower)[i] - rounding) + 0.0, std::floor((*upper)[i] + rounding)});
  return result;
}

void make_whole(const Target& target, Point& coordinates) {
  for (const auto& [place, lower, upper] : target.whole()) {
    double& x = coordinates[place];
    if (x == std::floor(x) && x >= lower && x <= upper) continue;
    const double distance = std::floor(std::abs(x));
    x = std::isfinite(lower)   ? std::min(lower + distance, upper)
        : std::isfinite(upper) ? upper - distance
                               : std::round(x);
  }
}

WholeConditionals::WholeConditionals(Target& target) : target_(target) {
  if (target.whole().empty()) return;
  std::vector<Expr> inputs;
  for (const Block& block : target.blocks()) {
    if (discrete::is_discrete(*block.site)) inputs.push_back(block.transform.coordinates);
  }
  Conditioning conditioning(inputs);
  for (const Expr log_density : target.terms()) {
    for (const Expr term : discrete::addends(log_density)) conditioning.add(term);
  }
  groups_ = conditioning.groups();
  const Expr sums = conditioning.sums();
  program_.emplace(target.inputs(), std::span(&sums, 1));
}

math::WholeCoordinates WholeConditionals::current() const {
  if (!program_) return {};
  return {target_.whole(), groups_,
          [machine = target_.machine(*program_)](std::span<const double> x) mutable {
            load(machine, x);
            machine.run();
            return machine.output(0);
          }};
}

}  // namespace bmi::target
