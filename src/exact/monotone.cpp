#include "exact/monotone.hpp"

#include <cmath>

#include "exact/laws/bisect.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {
namespace {

/// Each batch of members costs a run of the whole expression, so their number is limited.
constexpr std::size_t max_batches = 256;
constexpr std::size_t max_quadrature_laws = 20'000;

}  // namespace

MonotoneElements::MonotoneElements(Expr value, const Joint& joint) : size_(value->size) {
  Trends analysis(joint.unknowns(), {});
  const std::vector<Trend>& trends = analysis.of(value);
  std::unordered_map<Column, LawPointer> laws;
  for (std::size_t element = 0; element < trends.size(); ++element) {
    const Trend& trend = trends[element];
    if (!trend.is_monotone()) continue;
    const auto [law, is_new] = laws.try_emplace(trend.column);
    if (is_new) law->second = joint.law(trend.column);
    if (law->second)
      members_.push_back({element, trend.column, trend.kind == Trend::Kind::rising, law->second});
  }
  if (members_.empty()) return;

  const std::vector<Expr> inputs = graph::inputs_of(value);
  for (std::size_t which = 0; which < inputs.size(); ++which) {
    const Column first = joint.unknowns().first_column(inputs[which]);
    for (std::size_t i = 0; i < inputs[which]->size; ++i) {
      if (laws.contains(first + i)) inputs_[first + i] = {which, i};
    }
  }
  machine_ = std::make_unique<exec::Machine>(exec::Program(inputs, {&value, 1}));

  // A function that is undefined over part of the posterior, such as the log of a normal, has no quantiles.
  const std::vector<double> low =
      evaluate(members_, [&](std::size_t i) { return members_[i].law->quantile(1e-12); });
  const std::vector<double> high =
      evaluate(members_, [&](std::size_t i) { return members_[i].law->quantile(1 - 1e-12); });
  std::vector<Member> defined;
  for (std::size_t i = 0; i < members_.size(); ++i) {
    if (!std::isnan(low[i]) && !std::isnan(high[i])) defined.push_back(members_[i]);
  }
  members_ = std::move(defined);
}

std::vector<double> MonotoneElements::evaluate(std::span<const Member> members, const Points& point) const {
  if (members.empty()) return {};
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto [which, place] = inputs_.at(members[i].column);
    machine_->input(which)[place] = point(i);
  }
  machine_->run();
  std::vector<double> values;
  for (const Member& member : members) values.push_back(machine_->output(0)[member.element]);
  return values;
}

std::vector<double> MonotoneElements::quantiles(double below) const {
  std::vector<double> result(size_, math::not_a_number);
  for (const bool rises : {true, false}) {
    std::vector<Member> members = members_;
    std::erase_if(members, [&](const Member& member) { return member.rises != rises; });
    std::unordered_map<const Law*, double> known;
    const std::vector<double> values = evaluate(members, [&](std::size_t i) {
      const Law& law = *members[i].law;
      const auto [point, is_new] = known.try_emplace(&law);
      if (is_new) point->second = rises ? law.quantile(below) : law.upper_quantile(below);
      return point->second;
    });
    for (std::size_t i = 0; i < members.size(); ++i) result[members[i].element] = values[i];
  }
  return result;
}

std::vector<Moments> MonotoneElements::moments() const {
  std::vector<Moments> result(size_, {math::not_a_number, math::not_a_number, false});
  std::unordered_map<const Law*, QuadratureValues> points;
  for (const Member& member : members_) points.try_emplace(member.law.get());
  if (points.size() > max_quadrature_laws) return result;
  for (auto& [law, own] : points) own = distinct(quadrature_points(*law));

  std::vector<QuadratureValues> values(members_.size());
  for (std::size_t k = 0; k < std::tuple_size_v<QuadratureValues>; ++k) {
    const std::vector<double> at =
        evaluate(members_, [&](std::size_t i) { return points[members_[i].law.get()][k]; });
    for (std::size_t i = 0; i < at.size(); ++i) values[i][k] = at[i];
  }
  for (std::size_t i = 0; i < members_.size(); ++i) result[members_[i].element] = moments_of(values[i]);
  return result;
}

std::vector<double> MonotoneElements::crossings(std::span<const Member> members, const Points& level) const {
  std::vector<Interval> brackets;
  for (const Member& member : members) brackets.push_back(member.law->support());
  std::vector<double> middles(members.size());
  for (int step = 0; step <= halvings; ++step) {
    const std::vector<double> values = evaluate(
        members, [&](std::size_t i) { return middles[i] = midpoint(brackets[i].lower, brackets[i].upper); });
    for (std::size_t i = 0; i < members.size(); ++i) {
      // Only far out in a tail can a value be undefined, and then the crossing is nearer in.
      const bool is_before = std::isnan(values[i]) ? middles[i] < members[i].law->centre()
                                                   : (values[i] < level(i)) == members[i].rises;
      (is_before ? brackets[i].lower : brackets[i].upper) = middles[i];
    }
  }
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (std::isinf(level(i))) middles[i] = members[i].rises ? level(i) : -level(i);
  }
  return middles;
}

std::vector<double> MonotoneElements::probabilities(std::span<const Interval> intervals) const {
  std::vector<double> result(size_, math::not_a_number);
  std::vector<std::vector<Member>> batches;
  std::unordered_map<Column, std::size_t> uses;
  for (const Member& member : members_) {
    const std::size_t batch = uses[member.column]++;
    if (batch == max_batches) return result;
    if (batch == batches.size()) batches.emplace_back();
    batches[batch].push_back(member);
  }
  for (const std::vector<Member>& batch : batches) {
    const std::vector<double> from =
        crossings(batch, [&](std::size_t i) { return intervals[batch[i].element].lower; });
    const std::vector<double> to =
        crossings(batch, [&](std::size_t i) { return intervals[batch[i].element].upper; });
    for (std::size_t i = 0; i < batch.size(); ++i) {
      const Interval between = batch[i].rises ? Interval{from[i], to[i]} : Interval{to[i], from[i]};
      result[batch[i].element] = std::exp(batch[i].law->log_mass(between));
    }
  }
  return result;
}

}  // namespace bmi::exact
