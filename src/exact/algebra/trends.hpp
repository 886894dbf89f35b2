#pragma once

#include "exact/algebra/element_analysis.hpp"

namespace bmi::exact {

/// Whether a number is a smooth and strictly monotone function of a single unknown.
struct Trend {
  enum class Kind : std::uint8_t { constant, rising, falling, other };
  Kind kind = Kind::constant;
  Column column = 0;
  double value = 0;  ///< Of a constant.

  bool is_monotone() const { return kind == Kind::rising || kind == Kind::falling; }
};

struct TrendRules {
  using Element = Trend;

  static Trend constant(double value) { return {.value = value}; }
  static Trend unknown(Column column) { return {.kind = Trend::Kind::rising, .column = column}; }
  static bool follows(math::Fn) { return true; }
  static Trend apply(Expr node, const std::array<Trend, 3>& operands);
  static Trend add(const Trend& a, const Trend& b);
};

using Trends = ElementAnalysis<TrendRules>;

}  // namespace bmi::exact
