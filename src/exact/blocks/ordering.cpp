#include "exact/blocks/ordering.hpp"

#include <Eigen/OrderingMethods>
#include <Eigen/SparseCore>
#include <algorithm>
#include <numeric>
#include <utility>

namespace bmi::exact {

std::vector<std::size_t> elimination_ranks(const LinearRows& rows, std::size_t count) {
  std::vector<std::size_t> ranks(count);
  std::iota(ranks.begin(), ranks.end(), 0);
  if (count <= 4) return ranks;

  std::vector<std::vector<std::size_t>> rows_with(count);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const Entry& entry : rows.entries(row)) rows_with[entry.column].push_back(row);
  }
  const auto index = [](std::size_t i) { return static_cast<Eigen::Index>(i); };
  Eigen::SparseMatrix<char> linked(index(count), index(count));
  std::vector<std::size_t> last_seen_from(count, count);
  std::vector<Column> neighbours;
  for (Column column = 0; column < count; ++column) {
    neighbours.assign(1, column);
    last_seen_from[column] = column;
    for (const std::size_t row : rows_with[column]) {
      for (const Entry& entry : rows.entries(row)) {
        if (std::exchange(last_seen_from[entry.column], column) != column) neighbours.push_back(entry.column);
      }
    }
    std::ranges::sort(neighbours);
    linked.startVec(index(column));
    for (const Column neighbour : neighbours) linked.insertBack(index(neighbour), index(column)) = 1;
  }
  linked.finalize();

  Eigen::AMDOrdering<int>::PermutationType order;
  Eigen::AMDOrdering<int>()(linked.selfadjointView<Eigen::Lower>(), order);
  for (std::size_t rank = 0; rank < count; ++rank)
    ranks[static_cast<std::size_t>(order.indices()[index(rank)])] = rank;
  return ranks;
}

}  // namespace bmi::exact
