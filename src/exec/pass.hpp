#pragma once

#include <array>

#include "exec/code.hpp"

namespace bmi::exec {

/// An operand or the result of a kernel in a pass.
struct Stream {
  enum class Kind : std::uint8_t {
    scalar,     ///< One number for all rows.
    whole,      ///< An array, all of which each block sees.
    column,     ///< An array with an element for each row.
    temporary,  ///< A column that exists for one block at a time. Its slot is only a serial number.
  };

  Kind kind = Kind::scalar;
  Address address;
  Slot offset = 0;  ///< Of its column, within a temporary that has several.
};

/// One sweep over some rows that takes a block at a time through many kernels, so that what passes between
/// them stays in the fastest cache.
class PassBuilder {
 public:
  PassBuilder(Code& code, std::size_t rows) : code_(code), rows_(rows) {}

  /// The first of `columns`, which start `longest_block` apart.
  Stream temporary(std::size_t columns = 1);

  /// An array that is zero when the pass starts.
  Stream accumulator(std::size_t size);

  void add(BlockKernel kernel, Stream out, std::array<Stream, 3> operands, Detail detail = {});

  /// Says that a kernel writes past the end of its block, so that blocks must be taken in order.
  void keep_in_order() { in_order_ = true; }

  /// A long pass is cut into parts that spare threads may take. Each has its own sums, and they are added in
  /// order, so the result does not depend on who took them.
  Step finish();

 private:
  struct Call {
    BlockKernel kernel;
    Stream out;
    std::array<Stream, 3> operands;
    Detail detail;
  };

  struct Part;

  std::size_t block_rows() const;
  std::size_t part_count(std::size_t blocks) const;
  Part part(Rows rows, std::uint32_t block, std::vector<Region> accumulators) const;
  std::vector<Slot> assign_registers(std::size_t block) const;

  Code& code_;
  std::size_t rows_;
  std::vector<std::size_t> widths_;  ///< Of each temporary, in columns.
  bool in_order_ = false;
  std::vector<Call> calls_;
  std::vector<Region> accumulators_;
};

ScalarMask scalar_mask(std::span<const Stream> operands);

}  // namespace bmi::exec
