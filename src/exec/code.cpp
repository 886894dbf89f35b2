#include "exec/code.hpp"

#include <limits>

#include "base/diagnostic.hpp"

namespace bmi::exec {

Slot Code::reserve(std::size_t count) {
  if (count > std::numeric_limits<Slot>::max() - memory_size) {
    fail(Location{}, "one evaluation of the model needs more than 32 GB of memory",
         "look for an array that is larger than was meant");
  }
  memory_size += count;
  return static_cast<Slot>(memory_size - count);
}

Slot Code::reserve_array(std::size_t size) {
  constexpr std::size_t cache_line = 8;
  reserve(round_up(memory_size, cache_line) - memory_size);
  return reserve(size + overrun);
}

Slot Code::preset(std::span<const double> values) {
  const Slot first = reserve(values.size());
  Slot slot = first;
  for (const double value : values) presets.emplace_back(slot++, value);
  return first;
}

void Code::append(Step step, Slot out, Slot after) {
  tape.push_back({.opcode = Opcode::step, .out = out, .a = static_cast<Slot>(steps.size()), .b = after});
  steps.push_back(std::move(step));
}

void Code::start(double* memory) const {
  for (const auto& [slot, value] : presets) memory[slot] = value;
}

void Code::run(double* memory) const {
  for (const auto& [opcode, fn, out, a, b, c] : tape) {
    switch (opcode) {
      case Opcode::copy: memory[out] = memory[a]; break;
      case Opcode::add: memory[out] = memory[a] + memory[b]; break;
      case Opcode::subtract: memory[out] = memory[a] - memory[b]; break;
      case Opcode::multiply: memory[out] = memory[a] * memory[b]; break;
      case Opcode::divide: memory[out] = memory[a] / memory[b]; break;
      case Opcode::chain: memory[out] = chain_product(memory[a], memory[b]); break;
      case Opcode::negate: memory[out] = -memory[a]; break;
      case Opcode::square: memory[out] = memory[a] * memory[a]; break;
      case Opcode::sqrt: memory[out] = std::sqrt(memory[a]); break;
      case Opcode::less: memory[out] = memory[a] < memory[b] ? 1 : 0; break;
      case Opcode::less_equal: memory[out] = memory[a] <= memory[b] ? 1 : 0; break;
      case Opcode::select: memory[out] = memory[memory[a] != 0 ? b : c]; break;
      case Opcode::function: memory[out] = math::function(fn).apply(memory[a], memory[b], memory[c]); break;
      case Opcode::lookup: memory[out] = element_or_nan(memory + b, c - b + 1, memory[a]); break;
      case Opcode::step: steps[a](memory); break;
    }
  }
}

}  // namespace bmi::exec
