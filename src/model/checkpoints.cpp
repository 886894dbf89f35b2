#include "model/checkpoints.hpp"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <utility>

#include "graph/build.hpp"
#include "graph/scan.hpp"
#include "model/excerpt.hpp"

namespace bmi::model {
namespace {

using graph::index;
using graph::Op;
using graph::position;

constexpr std::size_t nodes_between_checkpoints = 48;
constexpr std::size_t fewest_sharing = 16;
constexpr std::size_t shortest_cut_recurrence = 4096;
constexpr std::size_t shortest_piece = 256;

/// The first and the last of the tasks that need a node.
struct Readers {
  std::size_t first = std::numeric_limits<std::size_t>::max();
  std::size_t last = 0;

  void add(Readers others) { *this = {std::min(first, others.first), std::max(last, others.last)}; }
};

Expr taken(Expr x, const Positions& positions) { return gather(x, positions, {positions.size()}); }

/// The piece of each element of a recurrence. Those that are worked out at about the same time go together,
/// even if they are of different arrays.
std::vector<std::size_t> pieces_of_elements(Expr scan, std::size_t pieces) {
  const Expr step = scan->body ? unshaped(scan->body->step) : scan;
  std::vector<std::size_t> piece_of;
  for (const Expr part : step->op == Op::concat ? step->args : std::vector{step}) {
    for (std::size_t i = 0; i < part->size; ++i) piece_of.push_back(i * pieces / part->size);
  }
  if (scan->body) return piece_of;
  const Positions& rows = *scan->positions;
  for (std::size_t k = 0; k < rows.size(); ++k) piece_of[index(rows[k])] = k * pieces / rows.size();
  return piece_of;
}

/// Some elements of a recurrence, as a recurrence of their own.
class Piece {
 public:
  Positions members;  ///< In ascending order, as are the others.
  Positions entries;  ///< Of a linear scan: those in the rows of its members.
  Positions outside;  ///< The other elements that its members read.

  void find_outside(Expr scan) {
    if (scan->body) {
      step_ = excerpt_of({restrict_to(scan->body->step, members, {members.size()})});
      for (const Excerpt::Input& input : step_.inputs) {
        if (input.source == scan->body->carry) outside = input.elements;
      }
    }
    for (const std::int32_t entry : entries) outside.push_back((*scan->columns)[index(entry)]);
    std::erase_if(outside,
                  [&](std::int32_t element) { return std::ranges::binary_search(members, element); });
    std::ranges::sort(outside);
    outside.erase(std::ranges::unique(outside).begin(), outside.end());
  }

  /// An array that starts with its members, from the arguments of the scan and the values of `outside`.
  Expr solved(Expr scan, std::span<const Expr> args, Expr given) const {
    return scan->body ? solved_general(*scan->body, args, given) : solved_linear(scan, args, given);
  }

 private:
  /// Among the members, and then the elements outside.
  std::size_t place_of(std::int32_t element) const {
    const auto member = std::ranges::lower_bound(members, element);
    if (member != members.end() && *member == element) return member - members.begin();
    return members.size() + (std::ranges::lower_bound(outside, element) - outside.begin());
  }

  Expr solved_linear(Expr scan, std::span<const Expr> args, Expr given) const {
    const auto places = [&](const Positions& of) {
      return graph::tabulate(entries.size(), [&](std::size_t k) { return place_of(of[index(entries[k])]); });
    };
    return linear_scan(graph::concat(std::vector{taken(args[0], members), given}), taken(args[1], entries),
                       places(*scan->positions), places(*scan->columns));
  }

  Expr solved_general(const graph::ScanBody& body, std::span<const Expr> args, Expr given) const {
    const Expr carry = given->graph->input({members.size()}, body.carry->range);
    graph::Substitution opened;
    for (const Excerpt::Input& input : step_.inputs) {
      Positions read = input.elements;
      const auto capture = std::ranges::find(body.captures, input.source);
      const bool is_carry = capture == body.captures.end();
      if (is_carry) {
        for (std::int32_t& element : read) element = position(place_of(element));
      }
      const Expr source =
          is_carry ? graph::concat(std::vector{carry, given}) : args[capture - body.captures.begin()];
      opened.replace(input.value, gather(source, std::move(read), input.value->shape));
    }
    return graph::scan(carry, opened(step_.outputs.front()));
  }

  Excerpt step_;  ///< Of a general scan.
};

/// Nothing if they would read more than `room` elements of one another.
std::optional<std::vector<Piece>> pieces_of(Expr scan, std::size_t count, std::size_t room) {
  const std::vector<std::size_t> piece_of = pieces_of_elements(scan, count);
  std::vector<Piece> pieces(count);
  for (std::size_t i = 0; i < scan->size; ++i) pieces[piece_of[i]].members.push_back(position(i));
  for (std::size_t k = 0; !scan->body && k < scan->positions->size(); ++k)
    pieces[piece_of[index((*scan->positions)[k])]].entries.push_back(position(k));
  std::erase_if(pieces, [](const Piece& piece) { return piece.members.empty(); });
  for (Piece& piece : pieces) {
    piece.find_outside(scan);
    if (piece.outside.size() > room) return {};
    room -= piece.outside.size();
  }
  return pieces;
}

/// Replaces `scan` by its pieces, and gives the number of elements in their checkpoints.
std::size_t join(Expr scan, std::span<const Piece> pieces, Cuts& cuts) {
  std::vector<Expr> args = scan->args;
  for (Expr& arg : args) arg = cuts.shortened(arg);
  std::vector<Expr> parts;
  Positions places(scan->size);
  std::size_t length = 0;
  std::size_t stored = 0;
  for (const Piece& piece : pieces) {
    Expr given = taken(scan, piece.outside);
    if (given->size > 0) {
      const Expr value = std::exchange(given, scan->graph->input(given->shape, scan->range));
      cuts.checkpoints.push_back({given, value, value});
    }
    for (std::size_t i = 0; i < piece.members.size(); ++i)
      places[index(piece.members[i])] = position(length + i);
    length += parts.emplace_back(piece.solved(scan, args, given))->size;
    stored += given->size;
  }
  cuts.shortened.replace(scan, gather(graph::concat(parts), std::move(places), scan->shape));
  return stored;
}

}  // namespace

Cuts cut_chains(std::span<const std::vector<Expr>> tasks, std::size_t room) {
  if (tasks.size() < fewest_sharing) return {};
  std::vector<Expr> roots;
  std::unordered_map<Expr, Readers> readers;
  for (std::size_t task = 0; task < tasks.size(); ++task) {
    for (const Expr root : tasks[task]) readers[roots.emplace_back(root)].add({task, task});
  }
  const std::vector<Expr> nodes = graph::topological_order(roots);
  for (auto x = nodes.rbegin(); x != nodes.rend(); ++x) {
    for (const Expr arg : (*x)->args) readers[arg].add(readers.at(*x));
  }

  Cuts cuts;
  std::unordered_map<Expr, std::size_t> behind;  // The nodes back to the checkpoints, counted as in a tree.
  for (const Expr x : nodes) {
    if (!x->varies || readers.at(x).last - readers.at(x).first + 1 < fewest_sharing) continue;
    std::size_t count = x->args.empty() ? 0 : 1;
    for (const Expr arg : x->args) count += std::max<std::size_t>(behind[arg], arg->varies ? 1 : 0);
    if (count < nodes_between_checkpoints || x->size > room) {
      behind[x] = std::min(count, nodes_between_checkpoints);
      continue;
    }
    room -= x->size;
    cuts.checkpoints.push_back({x->graph->input(x->shape, x->range), x, cuts.shortened(x)});
    cuts.shortened.replace(x, cuts.checkpoints.back().input);
  }
  return cuts;
}

Cuts cut_recurrences(std::span<const Expr> roots, std::size_t room) {
  constexpr std::size_t elements_per_checkpoint = 8;
  Cuts cuts;
  for (const Expr x : graph::topological_order(roots)) {
    const bool is_recurrence = x->op == Op::scan || x->op == Op::linear_scan;
    if (!is_recurrence || !x->varies || x->size < shortest_cut_recurrence) continue;
    for (std::size_t count = x->size / shortest_piece; count > 2; count /= 4) {
      const auto pieces = pieces_of(x, count, std::min(room, x->size / elements_per_checkpoint));
      if (!pieces) continue;
      room -= join(x, *pieces, cuts);
      break;
    }
  }
  return cuts;
}

}  // namespace bmi::model
