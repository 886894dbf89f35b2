#pragma once

#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "exec/simd/kernels.hpp"

namespace bmi::exec {

/// A position in a machine's memory.
using Slot = std::uint32_t;

/// Always holds 0.
inline constexpr Slot zero_slot = 0;

/// Where an array starts: among the constants that all machines share, or else in each one's memory.
struct Address {
  Slot slot = zero_slot;
  const double* constant = nullptr;

  const double* in(const double* memory) const { return constant ? constant : memory + slot; }
  Address operator+(std::size_t offset) const {
    return constant ? Address{.constant = constant + offset} : Address{static_cast<Slot>(slot + offset)};
  }
};

struct Region {
  Address address;
  std::size_t size = 0;
};

/// Work on whole arrays, given a machine's memory.
using Step = std::function<void(double* memory)>;

enum class Opcode : std::uint8_t {
  copy,
  add,
  subtract,
  multiply,
  divide,
  chain,
  negate,
  square,
  sqrt,
  less,
  less_equal,
  select,
  function,  ///< Any other `fn`.
  lookup,    ///< Element `a` of the slots from `b` to `c`.
  step,      ///< Runs the step whose number is `a`.
};

/// An operation on scalars. An operand that it does not read may name a slot that it must wait for.
struct Instruction {
  Opcode opcode = Opcode::copy;
  math::Fn fn{};
  Slot out = zero_slot;
  Slot a = zero_slot;
  Slot b = zero_slot;
  Slot c = zero_slot;
};

/// A compiled program: a tape of scalar instructions, some of which start steps, and the plan of its memory.
struct Code {
  explicit Code(const Kernels& chosen) : kernels(chosen) {}

  /// Neighbouring slots, for the tape.
  Slot reserve(std::size_t count);

  /// An aligned array that block kernels may overrun.
  Slot reserve_array(std::size_t size);

  /// Slots that start with these values.
  Slot preset(std::span<const double> values);

  /// Keeps a table alive for as long as the code.
  template <typename Array>
  auto keep(std::shared_ptr<const Array> table) {
    tables.push_back(table);
    return table->data();
  }
  template <typename T>
  const T* keep(std::vector<T> table) {
    return keep(std::make_shared<const std::vector<T>>(std::move(table)));
  }

  /// Appends a step that must follow the writing of slot `after` and precede the reading of slot `out`.
  void append(Step step, Slot out = zero_slot, Slot after = zero_slot);

  /// Prepares `memory_size` zeros for the first run.
  void start(double* memory) const;

  void run(double* memory) const;

  const Kernels& kernels;
  std::vector<Instruction> tape;
  std::vector<Step> steps;
  std::vector<std::pair<Slot, double>> presets;
  std::vector<std::shared_ptr<const void>> tables;
  std::vector<Region> inputs;
  std::vector<Region> outputs;
  std::size_t memory_size = zero_slot + 1;
  double cost = 0;
};

inline std::size_t round_up(std::size_t count, std::size_t unit) { return (count + unit - 1) / unit * unit; }

/// `Fn::chain`, with nothing but the product on the usual path.
inline double chain_product(double a, double b) {
  const double product = a * b;
  if (std::isnan(product) && (a == 0 || b == 0)) [[unlikely]]
    return 0;
  return product;
}

inline bool is_position(double position, std::size_t size) {
  return position >= 0 && position < static_cast<double>(size);
}

inline double element_or_nan(const double* array, std::size_t size, double position) {
  return is_position(position, size) ? array[static_cast<std::size_t>(position)] : NAN;
}

}  // namespace bmi::exec
