#include "exec/rotator.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <type_traits>

namespace bmi::exec {
namespace {

using graph::Rotations;

/// Below this a sum of squares has lost digits to underflow, and its terms count as zero.
constexpr double least_square = 1e-290;

/// Calls `body` with the width as a constant where it is small, so that the loop over it is unrolled.
void with_width(std::int32_t width, auto body) {
  switch (width) {
    case 1: return body(std::integral_constant<std::int32_t, 1>());
    case 2: return body(std::integral_constant<std::int32_t, 2>());
    case 3: return body(std::integral_constant<std::int32_t, 3>());
    default: return body(width);
  }
}

}  // namespace

void rotate(const Rotations& plan, const double* entries, double* slots) {
  std::copy_n(entries, plan.entries, slots);
  slots[plan.entries] = 0;
  double* made = slots + plan.entries + 1;
  const std::int32_t* read = plan.operands.data();
  for (const Rotations::Run run : plan.runs) {
    with_width(run.width, [&](auto known_width) {
      const std::int32_t width = known_width;
      for (std::int32_t i = 0; i < run.count; ++i) {
        const double kept = slots[read[0]];
        const double lost = slots[read[1]];
        const double square = kept * kept + lost * lost;
        double length = 0;
        double cosine = 1;
        double sine = 0;
        if (!(square < least_square)) {
          length = std::sqrt(square);
          cosine = kept / length;
          sine = lost / length;
        }
        made[0] = length;
        made[1] = cosine;
        made[2] = sine;
        read += 2;
        made += Rotations::header;
#pragma GCC unroll 3
        for (std::int32_t k = 0; k < width; ++k, read += 2, made += 2) {
          const double upper = slots[read[0]];
          const double lower = slots[read[1]];
          made[0] = cosine * upper + sine * lower;
          made[1] = cosine * lower - sine * upper;
        }
      }
    });
  }
}

double log_gaussian_integral(const Rotations& plan, const double* slots) {
  // The diagonal is multiplied out, with a logarithm only when the product nears the ends of the range.
  constexpr double large = 1e100;
  double log_determinant = 0;
  double product = 1;
  for (std::size_t row = 0; row < plan.unknowns(); ++row) {
    product *= std::abs(slots[plan.places[plan.starts[row]]]);
    if (product > large || product < 1 / large) {
      log_determinant += std::log(product);
      product = 1;
    }
  }
  log_determinant += std::log(product);
  if (!std::isfinite(log_determinant)) return std::numeric_limits<double>::quiet_NaN();

  double squares = 0;
  for (const std::int32_t slot : plan.residuals) squares += slots[slot] * slots[slot];
  return -0.5 * squares - log_determinant;
}

// The rotations in reverse. The textbook gradient, from the selected inverse S, is -AS less a term in the
// residuals; but that product cancels wherever AᵀA would. Each slot but the zero is read once, so an adjoint
// is stored and never added to.
void gaussian_integral_slope(const Rotations& plan, const double* slots, double* scratch, double* out) {
  for (const std::int32_t slot : plan.places) scratch[slot] = 0;
  for (std::size_t row = 0; row < plan.unknowns(); ++row) {
    const std::int32_t slot = plan.places[plan.starts[row]];
    scratch[slot] = -1 / slots[slot];
  }
  for (const std::int32_t slot : plan.residuals) scratch[slot] = -slots[slot];

  std::size_t first = plan.slots;
  const std::int32_t* read = plan.operands.data() + plan.operands.size();
  for (auto run = plan.runs.rbegin(); run != plan.runs.rend(); ++run) {
    with_width(run->width, [&](auto known_width) {
      const std::int32_t width = known_width;
      for (std::int32_t i = 0; i < run->count; ++i) {
        first -= static_cast<std::size_t>(Rotations::header + 2 * width);
        read -= 2 + 2 * width;
        const double* made = slots + first;
        const double* pulls = scratch + first;
        const double cosine = made[1];
        const double sine = made[2];
        double torque = 0;
#pragma GCC unroll 3
        for (std::int32_t k = 0; k < 2 * width; k += 2) {
          const double upper = pulls[Rotations::header + k];
          const double lower = pulls[Rotations::header + k + 1];
          torque += upper * made[Rotations::header + k + 1] - lower * made[Rotations::header + k];
          scratch[read[2 + k]] = cosine * upper - sine * lower;
          scratch[read[3 + k]] = sine * upper + cosine * lower;
        }
        const double along = pulls[0];
        const double across = made[0] == 0 ? 0 : torque / made[0];
        scratch[read[0]] = cosine * along - sine * across;
        scratch[read[1]] = sine * along + cosine * across;
      }
    });
  }
  std::copy_n(scratch, plan.entries, out);
}

void draw_gaussian(const Rotations& plan, const double* slots, std::span<const double> z,
                   std::span<double> u) {
  for (std::size_t row = plan.unknowns(); row-- > 0;) {
    const std::int32_t diagonal = plan.starts[row];
    double rest = z[row];
    for (std::int32_t k = diagonal + 1; k < plan.starts[row + 1]; ++k) {
      const auto column = static_cast<std::size_t>(plan.columns[k]);
      rest -= slots[plan.places[k]] * (column == u.size() ? 1 : u[column]);
    }
    u[plan.columns[diagonal]] = rest / slots[plan.places[diagonal]];
  }
}

}  // namespace bmi::exec
