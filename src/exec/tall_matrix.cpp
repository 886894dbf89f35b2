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

/// `element(i, j)` in the order that the kernels read, starting on a cache line.
template <typename T>
const T* tile(Code& code, std::size_t rows, std::size_t columns, auto element) {
  constexpr std::size_t line = 64;
  const std::size_t height = code.kernels.tile_rows;
  const std::size_t size = round_up(rows, height) * columns;
  std::vector<T> storage(size + line / sizeof(T));
  void* start = storage.data();
  std::size_t room = storage.size() * sizeof(T);
  auto* tiles = static_cast<T*>(std::align(line, size * sizeof(T), start, room));
  for (std::size_t i = 0; i < rows; ++i) {
    T* row = tiles + (i - i % height) * columns + i % height;
    for (std::size_t j = 0; j < columns; ++j) row[j * height] = static_cast<T>(element(i, j));
  }
  code.keep(std::move(storage));
  return tiles;
}

}  // namespace

TallMatrix lay_out(Code& code, const double* matrix, std::size_t rows, std::size_t columns) {
  const Kernels& kernels = code.kernels;
  const auto element = [=](std::size_t i, std::size_t j) { return matrix[i * columns + j]; };
  auto multipliers =
      rows * columns > largest_in_cache ? whole_multipliers(matrix, rows, columns) : std::nullopt;
  if (multipliers) {
    const auto whole = [&](std::size_t i, std::size_t j) {
      return nearest_whole(element(i, j) * (*multipliers)[j]);
    };
    const std::int32_t* tiles = tile<std::int32_t>(code, rows, columns, whole);
    for (double& multiplier : *multipliers) multiplier = 1 / multiplier;
    return {kernels.packed,
            {.matrix = tiles, .units = code.keep(std::move(*multipliers)), .columns = columns}};
  }
  if (rows * columns > largest_copied && columns >= kernels.lanes)
    return {kernels.row_major, {.matrix = matrix, .columns = columns}};
  return {kernels.tiled, {.matrix = tile<double>(code, rows, columns, element), .columns = columns}};
}

}  // namespace bmi::exec
