#include "exec/pass.hpp"

#include <algorithm>
#include <unordered_map>
#include <utility>

namespace bmi::exec {
namespace {

using Kind = Stream::Kind;

/// Finds a stream's part of a block.
struct Cursor {
  const double* constant = nullptr;
  Slot slot = zero_slot;
  std::uint32_t moves = 0;  ///< All ones if it follows the rows.

  const double* at(const double* memory, std::uint32_t row) const {
    return (constant ? constant : memory + slot) + (row & moves);
  }
};

struct BlockCall {
  BlockKernel kernel;
  Cursor out;
  std::array<Cursor, 3> operands;
  Detail detail;
};

void run_block(const std::vector<BlockCall>& calls, double* memory, Rows rows) {
  for (const auto& [kernel, out, operands, detail] : calls) {
    kernel(memory + out.slot + (rows.first & out.moves), operands[0].at(memory, rows.first),
           operands[1].at(memory, rows.first), operands[2].at(memory, rows.first), rows, detail);
  }
}

/// Constants are shared with their owners and have no room to overrun, so the last block reads padded copies.
void pad_constants(Code& code, std::vector<BlockCall>& calls, Rows last) {
  std::unordered_map<const double*, Slot> copies;
  for (BlockCall& call : calls) {
    for (Cursor& cursor : call.operands) {
      if (!cursor.constant || cursor.moves == 0) continue;
      const auto [copy, is_new] = copies.try_emplace(cursor.constant);
      if (is_new) {
        code.reserve_array(0);
        copy->second = code.preset({cursor.constant + last.first, last.count});
      }
      cursor = {.slot = copy->second};
    }
  }
}

}  // namespace

ScalarMask scalar_mask(std::span<const Stream> operands) {
  ScalarMask mask = 0;
  for (std::size_t k = 0; k < operands.size(); ++k) {
    if (operands[k].kind == Kind::scalar) mask |= 1U << k;
  }
  return mask;
}

Stream PassBuilder::accumulator(std::size_t size) {
  accumulators_.push_back({{size == 1 ? code_.reserve(1) : code_.reserve_array(size)}, size});
  return {Kind::whole, accumulators_.back().address};
}

void PassBuilder::add(BlockKernel kernel, Stream out, std::array<Stream, 3> operands, Detail detail) {
  detail.scalars = scalar_mask(operands);
  calls_.push_back({kernel, out, operands, detail});
}

/// Fewer rows beside a wide matrix, so that its block is still in cache when the adjoint comes to it.
std::size_t PassBuilder::block_rows() const {
  constexpr std::size_t first_cache = 3072;
  constexpr std::size_t second_cache = 16384;
  std::size_t block = longest_block;
  for (const Call& call : calls_) {
    if (longest_block * call.detail.columns > first_cache) block = std::min(block, longest_block / 2);
    while (block > overrun && block * call.detail.columns > second_cache) block /= 2;
  }
  return block;
}

/// The memory for each temporary, which another takes over after its last use.
std::vector<Slot> PassBuilder::assign_registers(std::size_t block) const {
  std::vector<std::size_t> uses(temporaries_);
  for (const Call& call : calls_) {
    for (const Stream& operand : call.operands) {
      if (operand.kind == Kind::temporary) ++uses[operand.address.slot];
    }
  }
  std::vector<Slot> registers(temporaries_);
  std::vector<Slot> unused;
  for (const Call& call : calls_) {
    if (call.out.kind == Kind::temporary) {
      if (unused.empty()) unused.push_back(code_.reserve_array(std::min(block, rows_)));
      registers[call.out.address.slot] = unused.back();
      unused.pop_back();
    }
    for (const Stream& operand : call.operands) {
      const Slot number = operand.address.slot;
      if (operand.kind == Kind::temporary && --uses[number] == 0) unused.push_back(registers[number]);
    }
  }
  return registers;
}

Step PassBuilder::finish() {
  const auto block = static_cast<std::uint32_t>(block_rows());
  const std::vector<Slot> registers = assign_registers(block);
  const auto cursor = [&](const Stream& stream) -> Cursor {
    if (stream.kind == Kind::temporary) return {.slot = registers[stream.address.slot]};
    return {stream.address.constant, stream.address.slot, stream.kind == Kind::column ? ~0U : 0U};
  };
  std::vector<BlockCall> calls;
  for (const auto& [kernel, out, operands, detail] : calls_) {
    calls.push_back(
        {kernel, cursor(out), {cursor(operands[0]), cursor(operands[1]), cursor(operands[2])}, detail});
  }

  const auto rows = static_cast<std::uint32_t>(rows_);
  const std::uint32_t last_first = (rows - 1) / block * block;
  const Rows last{last_first, rows - last_first};
  std::vector<BlockCall> last_calls = last.first == 0 ? std::exchange(calls, {}) : calls;
  pad_constants(code_, last_calls, last);

  return [block, last, calls = std::move(calls), last_calls = std::move(last_calls),
          accumulators = std::move(accumulators_)](double* memory) {
    for (const auto& [address, size] : accumulators) {
      if (size == 1) {
        memory[address.slot] = 0;
      } else {
        std::fill_n(memory + address.slot, size, 0.0);
      }
    }
    for (std::uint32_t first = 0; first < last.first; first += block)
      run_block(calls, memory, {first, block});
    run_block(last_calls, memory, last);
  };
}

}  // namespace bmi::exec
