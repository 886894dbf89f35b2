#include "exec/pass.hpp"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

#include "base/spare_threads.hpp"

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

Stream PassBuilder::temporary(std::size_t columns) {
  widths_.push_back(columns);
  return {Kind::temporary, {static_cast<Slot>(widths_.size() - 1)}};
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
  std::vector<std::size_t> uses(widths_.size());
  for (const Call& call : calls_) {
    for (const Stream& operand : call.operands) {
      if (operand.kind == Kind::temporary) ++uses[operand.address.slot];
    }
  }
  std::vector<Slot> registers(widths_.size());
  std::vector<Slot> unused;
  for (const Call& call : calls_) {
    if (call.out.kind == Kind::temporary) {
      if (const std::size_t width = widths_[call.out.address.slot]; width > 1)
        unused.push_back(code_.reserve_array(width * longest_block));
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

/// Some rows of a pass, with the memory that they alone write to.
struct PassBuilder::Part {
  std::uint32_t first;
  std::uint32_t block;
  Rows last;
  std::vector<BlockCall> calls;
  std::vector<BlockCall> last_calls;
  std::vector<Region> accumulators;

  void operator()(double* memory) const {
    for (const auto& [address, size] : accumulators) {
      if (size == 1) {
        memory[address.slot] = 0;
      } else {
        std::fill_n(memory + address.slot, size, 0.0);
      }
    }
    for (std::uint32_t row = first; row < last.first; row += block) run_block(calls, memory, {row, block});
    run_block(last_calls, memory, last);
  }
};

/// `accumulators` stand in for the pass's own.
PassBuilder::Part PassBuilder::part(Rows rows, std::uint32_t block, std::vector<Region> accumulators) const {
  const std::vector<Slot> registers = assign_registers(block);
  const auto cursor = [&](const Stream& stream) -> Cursor {
    if (stream.kind == Kind::temporary) return {.slot = registers[stream.address.slot] + stream.offset};
    return {stream.address.constant, stream.address.slot, stream.kind == Kind::column ? ~0U : 0U};
  };
  const auto stand_in = [&](const Stream& sum) -> Cursor {
    const auto own = std::ranges::lower_bound(accumulators_, sum.address.slot, {},
                                              [](const Region& region) { return region.address.slot; });
    return {.slot = accumulators[own - accumulators_.begin()].address.slot};
  };
  std::vector<BlockCall> calls;
  for (const auto& [kernel, out, operands, detail] : calls_) {
    calls.push_back({kernel,
                     out.kind == Kind::whole ? stand_in(out) : cursor(out),
                     {cursor(operands[0]), cursor(operands[1]), cursor(operands[2])},
                     detail});
  }

  const std::uint32_t before_last = (rows.count - 1) / block * block;
  const Rows last{rows.first + before_last, rows.count - before_last};
  std::vector<BlockCall> last_calls = before_last == 0 ? std::exchange(calls, {}) : calls;
  if (last.first + last.count + overrun > rows_) pad_constants(code_, last_calls, last);
  return {rows.first, block, last, std::move(calls), std::move(last_calls), std::move(accumulators)};
}

/// Each part must repay handing it to another thread, and clearing and adding up its own sums.
std::size_t PassBuilder::part_count(std::size_t blocks) const {
  constexpr std::size_t most_parts = 32;
  constexpr std::size_t operations_per_part = 80'000;
  constexpr std::size_t operations_per_sum = 50;
  std::size_t operations = 0;
  for (const Call& call : calls_) operations += rows_ * (1 + call.detail.columns / 2);
  std::size_t least = operations_per_part;
  for (const Region& sums : accumulators_) least += operations_per_sum * sums.size;
  return in_order_
             ? 1
             : std::bit_floor(std::clamp<std::size_t>(operations / least, 1, std::min(most_parts, blocks)));
}

Step PassBuilder::finish() {
  const auto block = static_cast<std::uint32_t>(block_rows());
  const std::size_t blocks = (rows_ + block - 1) / block;
  const std::size_t count = part_count(blocks);
  const auto start_of = [&](std::size_t k) {
    return static_cast<std::uint32_t>(std::min(k * blocks / count * block, rows_));
  };
  if (count == 1) return part({0, start_of(1)}, block, accumulators_);

  std::vector<Part> parts;
  for (std::size_t k = 0; k < count; ++k) {
    std::vector<Region> own = accumulators_;
    for (Region& sums : own) sums.address = {code_.reserve_array(sums.size)};
    parts.push_back(part({start_of(k), start_of(k + 1) - start_of(k)}, block, std::move(own)));
  }
  return
      [parts = std::move(parts), totals = accumulators_, add = code_.kernels.add_multiple](double* memory) {
        SpareThreads::share_out(parts.size(), [&parts, memory](std::size_t k) { parts[k](memory); });
        for (std::size_t i = 0; i < totals.size(); ++i) {
          double* const total = memory + totals[i].address.slot;
          std::fill_n(total, totals[i].size, 0.0);
          for (const Part& each : parts)
            add(total, 1, memory + each.accumulators[i].address.slot, totals[i].size);
        }
      };
}

}  // namespace bmi::exec
