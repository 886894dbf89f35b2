#include "exec/tall_matrix.hpp"

#include <algorithm>
#include <limits>
#include <optional>

namespace bmi::exec {
namespace {

/// Past this many elements, a product spends its time waiting for them, so fewer bytes repay unpacking.
constexpr std::size_t largest_in_cache = 1U << 19U;

/// Past this many, tiles of doubles are no quicker than the matrix as it stands, and only one more copy of
/// it.
constexpr std::size_t largest_copied = 1U << 21U;

double nearest_whole(double x) {
  constexpr double without_fraction = 0x1.8p52;
  return x + without_fraction - without_fraction;
}

/// For each column, a power of ten that makes it whole numbers of 32 bits with nothing lost. Most data have
/// one, since they were written with a few decimals.
std::optional<std::vector<double>> whole_multipliers(const double* matrix, std::size_t rows,
                                                     std::size_t columns) {
  constexpr double last_exact_power = 1e22;
  std::vector<double> multipliers(columns, 1);
  std::vector<double> largest(columns);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < columns; ++j) {
      const double x = matrix[i * columns + j];
      double& multiplier = multipliers[j];
      while (multiplier <= last_exact_power && nearest_whole(x * multiplier) / multiplier != x)
        multiplier *= 10;
      largest[j] = std::max(largest[j], std::abs(x));
      if (multiplier > last_exact_power || largest[j] * multiplier > std::numeric_limits<std::int32_t>::max())
        return std::nullopt;
    }
  }
  return multipliers;
}

/// A matrix in the order that the kernels read, starting on a cache line.
template <typename T>
class Tiles {
 public:
  Tiles(std::size_t height, std::size_t rows, std::size_t columns, auto element)
      : storage_(round_up(rows, height) * columns + line / sizeof(T)) {
    void* start = storage_.data();
    std::size_t room = storage_.size() * sizeof(T);
    first_ = static_cast<T*>(std::align(line, room - line, start, room));
    T* next = first_;
    for (std::size_t top = 0; top < rows; top += height) {
      const std::size_t count = std::min(height, rows - top);
      for (std::size_t j = 0; j < columns; ++j, next += height) {
        for (std::size_t i = 0; i < count; ++i) next[i] = static_cast<T>(element(top + i, j));
      }
    }
  }

  const T* data() const { return first_; }

 private:
  static constexpr std::size_t line = 64;
  std::vector<T> storage_;
  T* first_;
};

/// It has no tiles if the matrix is best read as it stands.
struct Layout {
  Layout(const Kernels& kernels, const double* matrix, std::size_t rows, std::size_t columns) {
    const auto element = [=](std::size_t i, std::size_t j) { return matrix[i * columns + j]; };
    const auto multipliers =
        rows * columns > largest_in_cache ? whole_multipliers(matrix, rows, columns) : std::nullopt;
    if (multipliers) {
      packed.emplace(kernels.tile_rows, rows, columns, [&](std::size_t i, std::size_t j) {
        return nearest_whole(element(i, j) * (*multipliers)[j]);
      });
      for (const double multiplier : *multipliers) units.push_back(1 / multiplier);
    } else if (rows * columns <= largest_copied || columns < kernels.lanes) {
      tiled.emplace(kernels.tile_rows, rows, columns, element);
    }
  }

  std::optional<Tiles<double>> tiled;
  std::optional<Tiles<std::int32_t>> packed;
  std::vector<double> units;
};

}  // namespace

TallMatrix lay_out(Code& code, graph::Expr node, const double* matrix, std::size_t rows) {
  const Kernels& kernels = code.kernels;
  const std::size_t columns = node->size / rows;
  const std::size_t form = columns * longest_block + kernels.lanes;
  code.tables.push_back(node->graph->prepared(
      node, form, [&] { return std::make_shared<const Layout>(kernels, matrix, rows, columns); }));
  const auto& layout = *static_cast<const Layout*>(code.tables.back().get());
  if (layout.packed)
    return {kernels.packed,
            {.matrix = layout.packed->data(), .units = layout.units.data(), .columns = columns}};
  if (layout.tiled) return {kernels.tiled, {.matrix = layout.tiled->data(), .columns = columns}};
  return {kernels.row_major, {.matrix = matrix, .columns = columns}};
}

}  // namespace bmi::exec
