#include "exec/rotator.hpp"

#include <algorithm>
#include <cmath>
#include <experimental/simd>
#include <limits>

namespace bmi::exec {
namespace {

using graph::Rotations;

constexpr std::size_t header = Rotations::header;

/// Below this a sum of squares has lost digits to underflow, and its terms count as zero.
constexpr double least_square = 1e-290;

namespace simd = std::experimental;

/// One number from each of the rotations that go together.
template <std::size_t Lanes>
struct Packet {
  using Numbers = simd::simd<double, simd::simd_abi::deduce_t<double, Lanes>>;

  static Numbers load(const double* first, std::size_t k) {
    return {first + k * Lanes, simd::element_aligned};
  }
  static void store(const Numbers& x, double* first, std::size_t k) {
    x.copy_to(first + k * Lanes, simd::element_aligned);
  }
  static Numbers gather(const double* slots, const std::int32_t* operands, std::size_t k) {
    return Numbers([&](auto lane) { return slots[operands[k * Lanes + lane]]; });
  }
  static void scatter(const Numbers& x, double* slots, const std::int32_t* operands, std::size_t k) {
#pragma GCC unroll 4
    for (std::size_t lane = 0; lane < Lanes; ++lane) slots[operands[k * Lanes + lane]] = x[lane];
  }

  [[gnu::flatten]] static void rotate(std::size_t width, const std::int32_t* operands, const double* slots,
                                      double* made) {
    Numbers kept = gather(slots, operands, 0);
    const Numbers lost = gather(slots, operands, 1);
    Numbers square = kept * kept + lost * lost;
    const auto vanishes = square < least_square;
    where(vanishes, square) = 1;
    where(vanishes, kept) = 1;
    Numbers length = sqrt(square);
    const Numbers inverse = 1 / length;
    const Numbers cosine = kept * inverse;
    const Numbers sine = lost * inverse;
    where(vanishes, length) = 0;
    store(length, made, 0);
    store(cosine, made, 1);
    store(sine, made, 2);
    for (std::size_t k = 0; k < 2 * width; k += 2) {
      const Numbers upper = gather(slots, operands, 2 + k);
      const Numbers lower = gather(slots, operands, 3 + k);
      store(cosine * upper + sine * lower, made, header + k);
      store(cosine * lower - sine * upper, made, header + k + 1);
    }
  }

  /// Hands `pulls`, the adjoints of what was `made`, on to those of the operands.
  [[gnu::flatten]] static void pull(std::size_t width, const std::int32_t* operands, const double* made,
                                    const double* pulls, double* adjoints) {
    const Numbers cosine = load(made, 1);
    const Numbers sine = load(made, 2);
    Numbers torque = 0;
    for (std::size_t k = 0; k < 2 * width; k += 2) {
      const Numbers upper = load(pulls, header + k);
      const Numbers lower = load(pulls, header + k + 1);
      torque += upper * load(made, header + k + 1) - lower * load(made, header + k);
      scatter(cosine * upper - sine * lower, adjoints, operands, 2 + k);
      scatter(sine * upper + cosine * lower, adjoints, operands, 3 + k);
    }
    const Numbers length = load(made, 0);
    const Numbers along = load(pulls, 0);
    Numbers across = torque / length;
    where(length == 0, across) = 0;
    scatter(cosine * along - sine * across, adjoints, operands, 0);
    scatter(sine * along + cosine * across, adjoints, operands, 1);
  }
};

/// Calls `body(packet, width, slots, operands)` for each packet of a run, with how many of the last two it
/// has.
void for_each_packet(Rotations::Run run, auto body) {
  const auto width = static_cast<std::size_t>(run.width);
  const auto lanes = static_cast<std::size_t>(run.lanes);
  const auto repeat = [&](auto packet) {
    for (std::int32_t i = 0; i < run.count; ++i)
      body(packet, width, lanes * (header + 2 * width), lanes * (2 + 2 * width));
  };
  if (lanes == 1) return repeat(Packet<1>());
  repeat(Packet<Rotations::full_lanes>());
}

}  // namespace

void rotate(const Rotations& plan, const double* entries, double* slots) {
  std::copy_n(entries, plan.entries, slots);
  slots[plan.entries] = 0;
  double* made = slots + plan.entries + 1;
  const std::int32_t* operands = plan.operands.data();
  for (const Rotations::Run run : plan.runs) {
    for_each_packet(run,
                    [&](auto packet, std::size_t width, std::size_t slot_count, std::size_t operand_count) {
                      packet.rotate(width, operands, slots, made);
                      made += slot_count;
                      operands += operand_count;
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
  const std::int32_t* operands = plan.operands.data() + plan.operands.size();
  for (auto run = plan.runs.rbegin(); run != plan.runs.rend(); ++run) {
    for_each_packet(*run,
                    [&](auto packet, std::size_t width, std::size_t slot_count, std::size_t operand_count) {
                      first -= slot_count;
                      operands -= operand_count;
                      packet.pull(width, operands, slots + first, scratch + first, scratch);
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
