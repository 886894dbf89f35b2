#include "exec/tape_order.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "base/diagnostic.hpp"

namespace bmi::exec {
namespace {

constexpr std::uint32_t nobody = ~std::uint32_t{0};

/// Instructions, and which of them writes each slot from `base` on.
struct Fragment {
  std::vector<Instruction> instructions;
  Slot base;
  std::vector<std::uint32_t> writers;

  std::uint32_t writer(Slot slot) const { return slot < base ? nobody : writers[slot - base]; }
};

/// Where a result is a copy of something computed, has it computed in place.
void skip_copies(Fragment& fragment, std::size_t count) {
  std::vector<Slot> renamed(fragment.writers.size());
  std::iota(renamed.begin(), renamed.end(), fragment.base);
  for (Slot i = 0; i < count; ++i) {
    const Slot from = fragment.instructions[fragment.writers[i]].a;
    const std::uint32_t writer = fragment.writer(from);
    if (writer == nobody) continue;
    Instruction& source = fragment.instructions[writer];
    if (source.opcode == Opcode::copy || source.out != from || from < fragment.base + count) continue;
    source.out = renamed[from - fragment.base] = fragment.base + i;
    fragment.writers[i] = writer;
  }
  const auto rename = [&](Slot& slot) {
    if (slot >= fragment.base) slot = renamed[slot - fragment.base];
  };
  for (Instruction& instruction : fragment.instructions) {
    if (instruction.opcode != Opcode::step) rename(instruction.a);
    rename(instruction.b);
    rename(instruction.c);
  }
}

}  // namespace

void order_tape(Code& code, std::size_t first_instruction, Slot result, std::size_t count) {
  Fragment fragment{{code.tape.begin() + static_cast<std::ptrdiff_t>(first_instruction), code.tape.end()},
                    result,
                    std::vector<std::uint32_t>(code.memory_size - result, nobody)};
  code.tape.resize(first_instruction);
  for (std::uint32_t i = 0; i < fragment.instructions.size(); ++i) {
    fragment.writers[fragment.instructions[i].out - result] = i;
  }
  skip_copies(fragment, count);

  enum class State : std::uint8_t { unseen, waiting, placed };
  std::vector<State> states(fragment.instructions.size(), State::unseen);
  std::vector<std::uint32_t> stack;
  for (std::size_t i = 0; i < count; ++i) {
    stack.push_back(fragment.writers[i]);
    while (!stack.empty()) {
      const std::uint32_t top = stack.back();
      const Instruction& instruction = fragment.instructions[top];
      if (states[top] != State::unseen) {
        if (states[top] == State::waiting) code.tape.push_back(instruction);
        states[top] = State::placed;
        stack.pop_back();
        continue;
      }
      states[top] = State::waiting;
      const Slot a = instruction.opcode == Opcode::step ? zero_slot : instruction.a;
      for (const Slot slot : {instruction.c, instruction.b, a}) {
        const std::uint32_t writer = fragment.writer(slot);
        if (writer == nobody) continue;
        ensure(states[writer] != State::waiting, "no element of a scan depends on itself");
        if (states[writer] == State::unseen) stack.push_back(writer);
      }
    }
  }
}

}  // namespace bmi::exec
