#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "exec/program.hpp"

namespace bmi::target {

/// The elements of several arrays, one array after another.
using Point = std::vector<double>;

inline std::size_t total_size(std::span<const graph::Expr> arrays) {
  std::size_t size = 0;
  for (const graph::Expr array : arrays) size += array->size;
  return size;
}

/// Spreads `flat` over the inputs from `first` on.
inline void load(exec::Machine& machine, std::span<const double> flat, std::size_t first = 0) {
  for (std::size_t which = first; !flat.empty(); ++which) {
    const std::span<double> input = machine.input(which);
    std::copy_n(flat.begin(), input.size(), input.begin());
    flat = flat.subspan(input.size());
  }
}

/// Fills `flat` with the outputs from `first` on.
inline void unload(const exec::Machine& machine, std::span<double> flat, std::size_t first = 0) {
  for (std::size_t which = first; !flat.empty(); ++which) {
    const std::span<const double> output = machine.output(which);
    std::copy(output.begin(), output.end(), flat.begin());
    flat = flat.subspan(output.size());
  }
}

/// The `size` elements of all the outputs, when `flat` fills the first inputs.
inline Point run_on(exec::Machine& machine, std::span<const double> flat, std::size_t size) {
  Point result(size);
  load(machine, flat);
  machine.run();
  unload(machine, result);
  return result;
}

}  // namespace bmi::target
