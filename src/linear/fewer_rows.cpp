#include "linear/fewer_rows.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>

#include "base/numbering.hpp"
#include "base/shape.hpp"
#include "linear/triangle.hpp"
#include "math/constants.hpp"

namespace bmi::linear {
namespace {

/// A long group is taken this many rows at a time, which stay in cache.
constexpr std::size_t batch_rows = 2048;

/// The rows that have each kind and set of columns.
struct Groups {
  std::vector<Positions> keys;  ///< The kind, and then the columns.
  Positions starts;             ///< In `members`.
  Positions members;

  std::span<const std::int32_t> members_of(std::size_t group) const {
    return {members.data() + starts[group], members.data() + starts[group + 1]};
  }
};

bool is_moderate(double x) { return x == 0 || (std::abs(x) > 1e-120 && std::abs(x) < 1e120); }

/// Nothing if their triangles would have more than `most` rows, or a number is not moderate.
std::optional<Groups> groups_of(std::size_t count, const RowSource& source, std::size_t most) {
  Numbering numbering;
  Positions group_of(count);
  Groups groups{.starts = {0}};
  Row row;
  Positions key;
  for (std::size_t i = 0, kept = 0; i < count; ++i) {
    const std::int32_t kind = source(i, row);
    key.resize(1 + row.entries.size());
    key[0] = kind;
    for (std::size_t k = 0; k < row.entries.size(); ++k) {
      key[1 + k] = row.entries[k].column;
      if (!is_moderate(row.entries[k].coefficient)) return std::nullopt;
    }
    group_of[i] = numbering.number_of(key);
    groups.starts.resize(numbering.size() + 1);
    kept += ++groups.starts[group_of[i]] <= std::ssize(row.entries) ? 1 : 0;
    if (kept > most || !is_moderate(row.offset)) return std::nullopt;
  }

  std::partial_sum(groups.starts.begin(), groups.starts.end(), groups.starts.begin());
  groups.members.resize(count);
  for (std::size_t i = count; i-- > 0;)
    groups.members[--groups.starts[group_of[i]]] = static_cast<std::int32_t>(i);
  for (std::size_t group = 0; group < numbering.size(); ++group)
    groups.keys.push_back(numbering.words(group));
  return groups;
}

/// The triangle of some rows of `width` numbers, the offset last. Each batch is stacked under the triangle of
/// those before it.
std::vector<double> stacked_triangle(std::span<const std::int32_t> members, std::size_t width,
                                     const RowSource& source) {
  std::vector<double> triangle;
  std::vector<double> matrix;
  Row row;
  while (!members.empty()) {
    const std::size_t above = triangle.size() / width;
    const std::size_t height = above + std::min(members.size(), std::max(batch_rows, 4 * width));
    matrix.resize(height * width);
    for (std::size_t i = 0; i < above; ++i) {
      for (std::size_t j = 0; j < width; ++j) matrix[j * height + i] = triangle[i * width + j];
    }
    for (std::size_t i = above; i < height; ++i) {
      source(members[i - above], row);
      for (std::size_t j = 0; j + 1 < width; ++j) matrix[j * height + i] = row.entries[j].coefficient;
      matrix[(width - 1) * height + i] = row.offset;
    }
    triangle = triangle_of(matrix, width);
    members = members.subspan(height - above);
  }
  return triangle;
}

/// The sum of squares that no values of the unknowns can remove; 0 if rounding alone could have left it.
double unexplained_by(std::span<const double> triangle, std::size_t width) {
  double total = 0;
  for (std::size_t j = 1; j <= width; ++j) total += triangle[j * width - 1] * triangle[j * width - 1];
  const double rest = triangle.back() * triangle.back();
  return rest <= 16 * math::epsilon * math::epsilon * total ? 0 : rest;
}

}  // namespace

bool fewer_rows(std::size_t count, std::size_t kinds, const RowSource& source, const RowSink& sink) {
  if (kinds > count / 2) return false;
  const std::optional<Groups> groups = groups_of(count, source, count / 2 - kinds);
  if (!groups) return false;
  std::vector<std::size_t> order(groups->keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return groups->keys[a] < groups->keys[b]; });

  std::vector<double> unexplained(kinds);
  Row row;
  for (const std::size_t group : order) {
    const std::int32_t kind = groups->keys[group].front();
    const auto columns = std::span(groups->keys[group]).subspan(1);
    const auto members = groups->members_of(group);
    if (members.size() <= columns.size()) {
      for (const std::int32_t member : members) sink(row, source(member, row));
      continue;
    }
    const std::size_t width = columns.size() + 1;
    const std::vector<double> triangle = stacked_triangle(members, width, source);
    for (std::size_t i = 0; i < columns.size(); ++i) {
      const double* numbers = &triangle[i * width];
      if (numbers[i] == 0) continue;
      row.offset = numbers[width - 1];
      row.entries.clear();
      for (std::size_t j = i; j < columns.size(); ++j) row.entries.push_back({columns[j], numbers[j]});
      sink(row, kind);
    }
    unexplained[kind] += unexplained_by(triangle, width);
  }
  for (std::size_t kind = 0; kind < kinds; ++kind)
    sink({.offset = std::sqrt(unexplained[kind])}, static_cast<std::int32_t>(kind));
  return true;
}

}  // namespace bmi::linear
