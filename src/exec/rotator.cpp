#include "exec/rotator.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>
#include <type_traits>

#include "base/wide.hpp"

// Vectors pass only between functions that are inlined, so their calling convention does not matter.
#pragma GCC diagnostic ignored "-Wpsabi"

namespace bmi::exec {
namespace {

using graph::Rotations;

constexpr std::size_t header = Rotations::header;

/// Below this a sum of squares has lost digits to underflow, and its terms count as zero.
constexpr double least_square = 1e-290;

using Wide __attribute__((vector_size(Rotations::full_lanes * sizeof(double)))) = double;

/// Rotations of one width that go together, with a number from each in a `Numbers`.
template <typename Numbers>
struct Packet {
  static constexpr std::size_t lanes = std::is_same_v<Numbers, double> ? 1 : Rotations::full_lanes;
  std::size_t width;

  std::size_t slot_count() const { return lanes * (header + 2 * width); }
  std::size_t operand_count() const { return lanes * (2 + 2 * width); }

  [[gnu::always_inline]] static Numbers load(const double* first, std::size_t k) {
    Numbers x;
    std::memcpy(&x, first + k * lanes, sizeof x);
    return x;
  }
  [[gnu::always_inline]] static void store(const Numbers& x, double* first, std::size_t k) {
    std::memcpy(first + k * lanes, &x, sizeof x);
  }
  [[gnu::always_inline]] static Numbers gather(const double* slots, const std::int32_t* operands,
                                               std::size_t k) {
    const std::int32_t* at = operands + k * lanes;
    if constexpr (lanes == 1) {
      return slots[*at];
    } else {
      return Numbers{slots[at[0]], slots[at[1]], slots[at[2]], slots[at[3]]};
    }
  }
  [[gnu::always_inline]] static void scatter(const Numbers& x, double* slots, const std::int32_t* operands,
                                             std::size_t k) {
    const std::int32_t* at = operands + k * lanes;
    if constexpr (lanes == 1) {
      slots[*at] = x;
    } else {
#pragma GCC unroll 4
      for (std::size_t lane = 0; lane < lanes; ++lane) slots[at[lane]] = x[lane];
    }
  }
  [[gnu::always_inline]] static Numbers root(const Numbers& x) {
    if constexpr (lanes == 1) {
      return std::sqrt(x);
    } else {
      return Numbers{std::sqrt(x[0]), std::sqrt(x[1]), std::sqrt(x[2]), std::sqrt(x[3])};
    }
  }

  /// Finds the length, the cosine and the sine.
  [[gnu::always_inline]] static void aim(const std::int32_t* operands, const double* slots, double* made) {
    const Numbers kept = gather(slots, operands, 0);
    const Numbers lost = gather(slots, operands, 1);
    const Numbers square = kept * kept + lost * lost;
    const Numbers length = root(square);
    const Numbers inverse = 1 / length;
    const Numbers zero{};
    const auto vanishes = square < least_square;
    store(vanishes ? zero : length, made, 0);
    store(vanishes ? zero + 1 : kept * inverse, made, 1);
    store(vanishes ? lost : lost * inverse, made, 2);
  }

  [[gnu::always_inline]] void turn(const std::int32_t* operands, const double* slots, double* made) const {
    const Numbers cosine = load(made, 1);
    const Numbers sine = load(made, 2);
    for (std::size_t k = 0; k < 2 * width; k += 2) {
      const Numbers upper = gather(slots, operands, 2 + k);
      const Numbers lower = gather(slots, operands, 3 + k);
      store(cosine * upper + sine * lower, made, header + k);
      store(cosine * lower - sine * upper, made, header + k + 1);
    }
  }

  /// Carries out `count` packets. Aiming several before any is turned keeps the divider busy.
  [[gnu::always_inline]] void rotate(std::size_t count, const std::int32_t*& operands, const double* slots,
                                     double*& made) const {
    for (std::size_t batch = 0; count > 0; count -= batch) {
      batch = std::min<std::size_t>(count, 16);
      for (std::size_t i = 0; i < batch; ++i)
        aim(operands + i * operand_count(), slots, made + i * slot_count());
      for (std::size_t i = 0; i < batch; ++i, operands += operand_count(), made += slot_count())
        turn(operands, slots, made);
    }
  }

  /// Steps back over `count` packets that end at slot `first`, and hands the adjoints of what each made on to
  /// those of its operands.
  [[gnu::always_inline]] void pull(std::size_t count, const std::int32_t*& operands, const double* slots,
                                   std::size_t& first, double* adjoints) const {
    for (; count > 0; --count) {
      operands -= operand_count();
      first -= slot_count();
      const double* made = slots + first;
      const double* pulls = adjoints + first;
      const Numbers cosine = load(made, 1);
      const Numbers sine = load(made, 2);
      Numbers torque{};
      for (std::size_t k = 0; k < 2 * width; k += 2) {
        const Numbers upper = load(pulls, header + k);
        const Numbers lower = load(pulls, header + k + 1);
        torque += upper * load(made, header + k + 1) - lower * load(made, header + k);
        scatter(cosine * upper - sine * lower, adjoints, operands, 2 + k);
        scatter(sine * upper + cosine * lower, adjoints, operands, 3 + k);
      }
      const Numbers length = load(made, 0);
      const Numbers along = load(pulls, 0);
      const Numbers ratio = torque / length;
      const Numbers across = length == 0 ? Numbers{} : ratio;
      scatter(cosine * along - sine * across, adjoints, operands, 0);
      scatter(sine * along + cosine * across, adjoints, operands, 1);
    }
  }
};

BMI_WIDE void rotate_forwards(const Rotations& plan, double* slots) {
  double* made = slots + plan.entries + 1;
  const std::int32_t* operands = plan.operands.data();
  for (const Rotations::Run run : plan.runs) {
    const auto width = static_cast<std::size_t>(run.width);
    const auto count = static_cast<std::size_t>(run.count);
    if (run.lanes == 1) {
      Packet<double>{width}.rotate(count, operands, slots, made);
    } else {
      Packet<Wide>{width}.rotate(count, operands, slots, made);
    }
  }
}

BMI_WIDE void pull_backwards(const Rotations& plan, const double* slots, double* adjoints) {
  std::size_t first = plan.slots;
  const std::int32_t* operands = plan.operands.data() + plan.operands.size();
  for (auto run = plan.runs.rbegin(); run != plan.runs.rend(); ++run) {
    const auto width = static_cast<std::size_t>(run->width);
    const auto count = static_cast<std::size_t>(run->count);
    if (run->lanes == 1) {
      Packet<double>{width}.pull(count, operands, slots, first, adjoints);
    } else {
      Packet<Wide>{width}.pull(count, operands, slots, first, adjoints);
    }
  }
}

}  // namespace

void rotate(const Rotations& plan, const double* entries, double* slots) {
  std::copy_n(entries, plan.entries, slots);
  slots[plan.entries] = 0;
  rotate_forwards(plan, slots);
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
  pull_backwards(plan, slots, scratch);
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
    // The next row waits for `rest`, but not for the reciprocal.
    u[plan.columns[diagonal]] = rest * (1 / slots[plan.places[diagonal]]);
  }
}

}  // namespace bmi::exec
