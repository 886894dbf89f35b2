#include "plan/compare/units.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "graph/build.hpp"

namespace bmi::plan {
namespace {

/// Disjoint sets, each known by its lowest member.
class Partition {
 public:
  explicit Partition(std::size_t size) : parents_(graph::tabulate(size, [](std::size_t i) { return i; })) {}

  std::int32_t find(std::int32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void unite(std::int32_t a, std::int32_t b) {
    const std::int32_t first = find(a);
    const std::int32_t second = find(b);
    parents_[std::max(first, second)] = std::min(first, second);
  }

 private:
  Positions parents_;
};

}  // namespace

Units::Units(const model::NamedModel& first, std::span<const Cut> cuts) : first_(first) {
  const std::vector<Observation> observations = observations_of(first.model);
  Partition partition(observations.size());
  for (const auto& [terms, matches] : cuts) {
    Positions holds(terms->count, -1);  // An observation of each term.
    for (std::size_t i = 0; i < matches.size(); ++i) {
      std::int32_t& held = holds[terms->term_of[i]];
      if (held >= 0) partition.unite(held, matches[i]);
      held = matches[i];
    }
    for (const auto& [a, b] : terms->ties) partition.unite(holds[a], holds[b]);
  }
  for (std::int32_t i = 0; i < std::ssize(observations); ++i) {
    const std::int32_t lowest = partition.find(i);
    unit_of_.push_back(lowest == i ? graph::position(firsts_.size()) : unit_of_[lowest]);
    if (lowest == i) firsts_.push_back(observations[i]);
  }
}

std::vector<Positions> Units::terms_by_unit(const Cut& cut) const {
  std::vector<Positions> result(size());
  for (std::size_t i = 0; i < cut.matches.size(); ++i) {
    Positions& terms = result[unit_of_[cut.matches[i]]];
    if (terms.empty() || terms.back() != cut.terms->term_of[i]) terms.push_back(cut.terms->term_of[i]);
  }
  return result;
}

const model::Variable& Units::variable(std::size_t unit) const {
  return first_.outcomes[firsts_[unit].site].variable(firsts_[unit].element);
}

std::size_t Units::place(std::size_t unit) const {
  return graph::index(first_.outcomes[firsts_[unit].site].place_of[firsts_[unit].element]);
}

std::string Units::description() const {
  std::vector<std::string> names;
  for (const model::OutcomeNames& outcome : first_.outcomes) {
    for (const model::OutcomeNames::Array& array : outcome.arrays) {
      if (std::ranges::count(names, array.names.name) == 0) names.push_back(array.names.name);
    }
  }
  return size() == unit_of_.size() ? "one value of " + join(names, " or ")
                                   : "one row of " + join(names, " and ");
}

}  // namespace bmi::plan
