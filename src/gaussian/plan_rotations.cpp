#include "gaussian/plan_rotations.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>

#include "exact/blocks/ordering.hpp"
#include "graph/build.hpp"

namespace bmi::gaussian {
namespace {

using graph::index;
using graph::position;
using graph::Rotations;

struct Cell {
  std::int32_t rank;  ///< Its column's place in the order of elimination.
  std::int32_t slot;
};

struct Row {
  std::vector<Cell> cells;  ///< By rank.
  std::int32_t depth = 0;   ///< The longest chain of rotations that leads to it.
};

/// Short rows meet first, and those that go on alike, so that little is filled in. Among equals it is those
/// that are ready soonest, which pairs them off as in a tournament.
bool waits_for(const Row& a, const Row& b) {
  const auto key = [](const Row& row) {
    return std::tuple(row.cells.size(), row.cells[row.cells.size() > 1 ? 1 : 0].rank, row.depth,
                      row.cells[0].slot);
  };
  return key(a) > key(b);
}

class Planner {
 public:
  Planner(const Places& places, std::vector<std::size_t> ranks) : waiting_(places.unknowns) {
    plan_.entries = places.rows.size();
    plan_.slots = plan_.entries + 1;
    ranks.push_back(places.unknowns);
    column_at_.resize(ranks.size());
    for (std::size_t column = 0; column < ranks.size(); ++column)
      column_at_[ranks[column]] = position(column);
    std::vector<Row> rows(places.row_count);
    for (std::size_t k = 0; k < plan_.entries; ++k)
      rows[places.rows[k]].cells.push_back({position(ranks[places.columns[k]]), position(k)});
    for (Row& row : rows) {
      std::ranges::sort(row.cells, {}, &Cell::rank);
      pass_on(std::move(row));
    }
  }

  std::optional<Rotations> finish(std::size_t max_slots) {
    for (std::vector<Row>& waiting : waiting_) {
      std::vector<Row> rows = std::move(waiting);
      if (rows.empty()) return {};
      std::ranges::make_heap(rows, waits_for);
      while (rows.size() > 1) {
        std::ranges::pop_heap(rows, waits_for);
        const Row lost = std::move(rows.back());
        rows.pop_back();
        std::ranges::pop_heap(rows, waits_for);
        rows.back() = rotated(rows.back(), lost);
        std::ranges::push_heap(rows, waits_for);
        if (plan_.slots > max_slots) return {};
      }
      for (const Cell cell : rows[0].cells) {
        plan_.columns.push_back(column_at_[cell.rank]);
        plan_.places.push_back(cell.slot);
      }
      plan_.starts.push_back(position(plan_.places.size()));
    }
    sort_into_runs();
    return std::move(plan_);
  }

 private:
  struct Rotation {
    std::int32_t depth;
    std::int32_t width;
    std::size_t first_operand;
    std::size_t first_slot;
  };

  void pass_on(Row row) {
    if (row.cells.empty()) return;
    const Cell first = row.cells[0];
    if (index(first.rank) == waiting_.size()) {
      plan_.residuals.push_back(first.slot);
    } else {
      waiting_[first.rank].push_back(std::move(row));
    }
  }

  /// The row that keeps the leading entry. The other goes on to its next column.
  Row rotated(const Row& a, const Row& b) {
    const std::int32_t depth = 1 + std::max(a.depth, b.depth);
    const std::int32_t zero = position(plan_.entries);
    const std::size_t first_operand = operands_.size();
    const std::size_t first_slot = plan_.slots;
    Row kept{{}, depth};
    Row rest{{}, depth};
    kept.cells.reserve(a.cells.size() + b.cells.size() - 1);
    rest.cells.reserve(a.cells.size() + b.cells.size() - 2);
    auto upper = a.cells.begin();
    auto lower = b.cells.begin();
    while (upper != a.cells.end() || lower != b.cells.end()) {
      const bool in_upper = upper != a.cells.end() && (lower == b.cells.end() || upper->rank <= lower->rank);
      const bool in_lower = lower != b.cells.end() && (upper == a.cells.end() || lower->rank <= upper->rank);
      const std::int32_t rank = in_upper ? upper->rank : lower->rank;
      operands_.push_back(in_upper ? (upper++)->slot : zero);
      operands_.push_back(in_lower ? (lower++)->slot : zero);
      const bool leads = kept.cells.empty();
      kept.cells.push_back({rank, position(plan_.slots)});
      if (!leads) rest.cells.push_back({rank, position(plan_.slots + 1)});
      plan_.slots += leads ? Rotations::header : 2;
    }
    rotations_.push_back({depth, position(rest.cells.size()), first_operand, first_slot});
    pass_on(std::move(rest));
    return kept;
  }

  /// Puts independent rotations side by side, so that they can share vector instructions.
  void sort_into_runs() {
    const auto key = [](const Rotation& rotation) { return std::pair(rotation.depth, rotation.width); };
    std::ranges::stable_sort(rotations_, {}, key);
    Positions moved(plan_.slots);
    std::iota(moved.begin(), moved.end(), 0);
    std::int32_t next = position(plan_.entries + 1);
    for (std::span<const Rotation> rest = rotations_; !rest.empty();) {
      const auto alike =
          static_cast<std::size_t>(std::ranges::upper_bound(rest, key(rest[0]), {}, key) - rest.begin());
      const std::size_t lanes = alike < Rotations::full_lanes ? 1 : Rotations::full_lanes;
      const Rotations::Run run{position(alike / lanes), rest[0].width, position(lanes)};
      plan_.runs.push_back(run);
      for (std::int32_t i = 0; i < run.count; ++i, rest = rest.subspan(lanes)) {
        for (std::size_t k = 0; k < index(Rotations::header + 2 * run.width); ++k) {
          for (const Rotation& rotation : rest.first(lanes)) moved[rotation.first_slot + k] = next++;
        }
        for (std::size_t k = 0; k < index(2 + 2 * run.width); ++k) {
          for (const Rotation& rotation : rest.first(lanes))
            plan_.operands.push_back(moved[operands_[rotation.first_operand + k]]);
        }
      }
    }
    for (std::int32_t& slot : plan_.places) slot = moved[slot];
    for (std::int32_t& slot : plan_.residuals) slot = moved[slot];
  }

  Rotations plan_;
  Positions column_at_;                    ///< By rank.
  std::vector<std::vector<Row>> waiting_;  ///< By the rank of their first cell.
  std::vector<Rotation> rotations_;
  Positions operands_;
};

/// In the time that one slot takes. A rotation that has no others beside it leaves the processor waiting for
/// its root and its quotient.
double time_of(const Rotations& plan) {
  constexpr double wait = 30;
  return static_cast<double>(plan.slots) + wait * static_cast<double>(plan.runs.size());
}

/// Ranks that cut the long chains of `plan`, such as a random walk's, into stretches that can be eliminated
/// side by side: the few unknowns that link each stretch to the next go last. Empty if there is no such
/// chain.
std::optional<std::vector<std::size_t>> ranks_in_stretches(const Rotations& plan) {
  constexpr std::size_t most_packets = 8;
  constexpr std::size_t shortest_stretch = 8;
  constexpr std::size_t widest_link = 3;
  const std::size_t count = plan.unknowns();
  const auto row_of = [&](std::size_t rank) {
    const auto row =
        std::span(plan.columns).first(index(plan.starts[rank + 1])).subspan(index(plan.starts[rank]));
    return index(row.back()) == count ? row.first(row.size() - 1) : row;
  };
  std::vector<std::size_t> heights(count, 1);  // In the elimination tree, by column.
  for (std::size_t rank = 0; rank < count; ++rank) {
    const auto row = row_of(rank);
    if (row.size() > 1) heights[row[1]] = std::max(heights[row[1]], heights[row[0]] + 1);
  }
  // The links make a chain of their own. The first stretch is narrower than the rest, and fits no packet.
  const std::size_t height = std::ranges::max(heights);
  const auto packets = static_cast<std::size_t>(std::sqrt(height)) / Rotations::full_lanes;
  const std::size_t stretch =
      height / (std::clamp<std::size_t>(packets, 1, most_packets) * Rotations::full_lanes + 1) + 1;
  if (stretch < shortest_stretch || plan.runs.size() * Rotations::full_lanes < count / 2) return {};

  std::vector<bool> is_link(count);
  Positions order;
  for (std::size_t rank = 0; rank < count; ++rank) {
    const auto row = row_of(rank);
    order.push_back(row[0]);
    if (heights[row[0]] % stretch != 0 || row.size() > 1 + widest_link) continue;
    for (const std::int32_t column : row.subspan(1)) is_link[index(column)] = true;
  }
  if (std::ranges::stable_partition(order, [&](std::int32_t column) {
        return !is_link[index(column)];
      }).empty())
    return {};
  std::vector<std::size_t> ranks(count);
  for (std::size_t rank = 0; rank < count; ++rank) ranks[order[rank]] = rank;
  return ranks;
}

}  // namespace

std::optional<Rotations> plan_rotations(const Places& places, std::size_t max_slots) {
  std::vector<std::vector<exact::Entry>> entries(places.row_count);
  for (std::size_t k = 0; k < places.rows.size(); ++k) {
    if (index(places.columns[k]) < places.unknowns)
      entries[places.rows[k]].push_back({index(places.columns[k]), 1});
  }
  exact::LinearRows pattern;
  std::size_t links = 0;
  for (const auto& row : entries) {
    pattern.add(0, row);
    links += row.size() * row.size();
  }
  // Finding the order takes a step for each link. A dense triangle has many links and needs no rotation.
  constexpr std::size_t links_per_slot = 64;
  if (places.rows.size() > max_slots || links > links_per_slot * max_slots) return {};
  auto sparsest = Planner(places, exact::elimination_ranks(pattern, places.unknowns)).finish(max_slots);
  auto ranks = sparsest && places.unknowns > 0 ? ranks_in_stretches(*sparsest) : std::nullopt;
  if (!ranks) return sparsest;
  auto cut = Planner(places, std::move(*ranks)).finish(max_slots);
  return std::move(cut && time_of(*cut) < time_of(*sparsest) ? cut : sparsest);
}

}  // namespace bmi::gaussian
