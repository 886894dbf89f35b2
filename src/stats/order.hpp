#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace bmi::stats {

/// Values in ascending order, each with the place that it came from. Reusing one allocates nothing.
class Order {
 public:
  /// Sorts `draws`, none of which is NaN, in time linear in their number.
  void sort(std::span<const double> draws);

  /// Becomes the order of the distances of `source` from its median.
  void fold(const Order& source);

  std::span<const double> values() const { return values_; }
  std::span<const std::uint32_t> places() const { return places_; }

  /// Interpolated between draws (type 7 of Hyndman and Fan 1996).
  double quantile(double probability) const;

  /// The shortest interval between two draws that holds `mass`.
  std::pair<double, double> shortest_interval(double mass) const;

 private:
  void sort_range(std::span<const double> draws, std::size_t begin, std::size_t end);

  std::vector<double> values_;
  std::vector<std::uint32_t> places_;
  std::vector<std::uint64_t> entries_;  ///< The leading bits of a value's key, above its place.
  std::vector<std::uint64_t> spare_;
};

}  // namespace bmi::stats
