#pragma once

#include <functional>

#include "exact/algebra/trends.hpp"
#include "exact/joint.hpp"
#include "exact/laws/moments.hpp"

namespace bmi::exact {

/// The elements of an expression that are each a monotone function of one unknown with a known law. Their
/// quantiles are that function of its quantiles. Each answer is by element, and NaN for any other element.
class MonotoneElements {
 public:
  MonotoneElements(Expr value, const Joint& joint);

  std::vector<double> quantiles(double below) const;

  /// By quadrature; none have converged if there are so many laws that draws would be quicker.
  std::vector<Moments> moments() const;

  /// The probability that each element lies in its own interval.
  std::vector<double> probabilities(std::span<const Interval> intervals) const;

 private:
  struct Member {
    std::size_t element;
    Column column;
    bool rises;
    LawPointer law;
  };

  /// Sets the unknown of each member to `point(member)`, and gives the members' values.
  using Points = std::function<double(std::size_t member)>;
  std::vector<double> evaluate(std::span<const Member> members, const Points& point) const;

  /// Where in its unknown each of the members, no two of which share one, passes its level.
  std::vector<double> crossings(std::span<const Member> members, const Points& level) const;

  std::size_t size_;
  std::vector<Member> members_;
  std::unordered_map<Column, std::pair<std::size_t, std::size_t>> inputs_;  ///< Which, and where in it.
  std::unique_ptr<exec::Machine> machine_;
};

}  // namespace bmi::exact
