#include "graph/expr.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <map>
#include <mutex>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "base/hash.hpp"
#include "graph/build.hpp"

namespace bmi::graph {
namespace {

/// Arrays are compared by their bytes, so that a NaN equals itself and 0 differs from -0.
template <typename Array>
std::string_view bytes_of(const std::shared_ptr<const Array>& array) {
  if (!array) return {};
  return {reinterpret_cast<const char*>(array->data()), array->size() * sizeof(*array->data())};
}

std::uint64_t structural_hash(const Node& node) {
  std::uint64_t hash = hash_mix(static_cast<std::uint64_t>(node.op), static_cast<std::uint64_t>(node.fn));
  for (const std::size_t length : node.shape) hash = hash_mix(hash, length);
  for (const Expr arg : node.args) hash = hash_mix(hash, arg->id);
  for (const std::string_view bytes :
       {bytes_of(node.values), bytes_of(node.positions), bytes_of(node.columns)}) {
    if (!bytes.empty()) hash = hash_mix(hash, hash_bytes(bytes));
  }
  return hash;
}

bool same_structure(const Node& a, const Node& b) {
  return a.op == b.op && a.fn == b.fn && a.transpose_left == b.transpose_left &&
         a.transpose_right == b.transpose_right && a.shape == b.shape && a.args == b.args &&
         a.body == b.body && a.elimination == b.elimination && a.rotations == b.rotations &&
         bytes_of(a.values) == bytes_of(b.values) && bytes_of(a.positions) == bytes_of(b.positions) &&
         bytes_of(a.columns) == bytes_of(b.columns);
}

Node leaf(Op op, Shape shape, Values values) {
  ensure(values->size() == size_of(shape), "a leaf has as many values as its shape says");
  const Range range = range_of_values(*values, op);
  return {.op = op, .shape = std::move(shape), .range = range, .values = std::move(values)};
}

}  // namespace

Range range_of_values(std::span<const double> values, Op op) {
  // Two at a time and with no branch, since this sees every cell of the data.
  using Pair = double __attribute__((vector_size(2 * sizeof(double))));
  Pair lower = Pair{} + infinity;
  Pair upper = -lower;
  auto has_nan = lower < upper;
  for (std::size_t i = 0; i < values.size(); i += 2) {
    const Pair pair{values[i], values[std::min(i + 1, values.size() - 1)]};
    lower = pair < lower ? pair : lower;
    upper = pair > upper ? pair : upper;
    has_nan |= pair != pair;  // NOLINT(misc-redundant-expression)
  }
  if (op == Op::data && (has_nan[0] | has_nan[1]) != 0) return {};
  const auto is_whole = [](double x) {
    return !(std::abs(x) < 0x1p52) || static_cast<double>(static_cast<std::int64_t>(x)) == x;
  };
  const Range range{std::min(lower[0], lower[1]), std::max(upper[0], upper[1]),
                    std::ranges::all_of(values, is_whole)};
  return range.lower <= range.upper ? range : Range{.whole = true};
}

Range hull(const Range& a, const Range& b) {
  return {std::min(a.lower, b.lower), std::max(a.upper, b.upper), a.whole && b.whole};
}

struct Graph::Store {
  std::deque<Node> nodes;
  std::vector<MemoryClaim> claims;
  std::unordered_map<std::uint64_t, Expr> numbers;  ///< The scalar constants, by their bits.

  std::mutex preparing;
  std::map<std::pair<std::uint32_t, std::size_t>, std::weak_ptr<const void>> prepared;

  /// The shared nodes, in an open-addressed table that is at most half full.
  struct Slot {
    std::uint64_t hash = 0;
    const Node* node = nullptr;
  };
  std::vector<Slot> slots = std::vector<Slot>(64);

  /// The slot that holds a node that `matches`, or else the one that would.
  Slot& slot_for(std::uint64_t hash, auto matches) {
    for (std::size_t at = hash;; ++at) {
      Slot& slot = slots[at & (slots.size() - 1)];
      if (!slot.node || (slot.hash == hash && matches(*slot.node))) return slot;
    }
  }

  void make_room() {
    if (2 * nodes.size() < slots.size()) return;
    for (const Slot& old : std::exchange(slots, std::vector<Slot>(4 * slots.size()))) {
      if (old.node) slot_for(old.hash, [](const Node&) { return false; }) = old;
    }
  }
};

Graph::Graph() : store_(std::make_unique<Store>()) {}
Graph::~Graph() = default;

Expr Graph::constant(double value) {
  Expr& known = store_->numbers[std::bit_cast<std::uint64_t>(value)];
  if (!known) known = constant({}, {value});
  return known;
}

Expr Graph::constant(Shape shape, std::vector<double> values) {
  return intern(leaf(Op::constant, std::move(shape), bmi::share(std::move(values))));
}

Expr Graph::data(Shape shape, Values values) {
  return intern(leaf(Op::data, std::move(shape), std::move(values)));
}

Expr Graph::input(Shape shape, Range range) {
  return intern({.op = Op::input, .shape = std::move(shape), .range = range});
}

Expr Graph::intern(Node node) {
  stop_if_asked();
  Store::Slot* slot = nullptr;
  if (node.op != Op::data && node.op != Op::input) {
    store_->make_room();
    const std::uint64_t hash = structural_hash(node);
    slot = &store_->slot_for(hash, [&](const Node& other) { return same_structure(other, node); });
    if (slot->node) return Expr(slot->node);
    slot->hash = hash;
  }
  const std::size_t bytes = (slot ? bytes_of(node.values).size() : 0) + bytes_of(node.positions).size() +
                            bytes_of(node.columns).size();
  if (MemoryClaim claim = claim_memory(static_cast<double>(bytes + sizeof(Node)), memory_for_arrays))
    store_->claims.push_back(std::move(claim));
  node.graph = this;
  node.id = static_cast<std::uint32_t>(store_->nodes.size());
  node.size = size_of(node.shape);
  node.varies = node.op == Op::input || std::ranges::any_of(node.args, [](Expr arg) { return arg->varies; });
  const Node* added = &store_->nodes.emplace_back(std::move(node));
  if (slot) slot->node = added;
  return Expr(added);
}

std::shared_ptr<const void> Graph::prepared(Expr known, std::size_t form,
                                            const std::function<std::shared_ptr<const void>()>& make) {
  const std::lock_guard lock(store_->preparing);
  std::weak_ptr<const void>& earlier = store_->prepared[{known->id, form}];
  std::shared_ptr<const void> result = earlier.lock();
  if (!result) earlier = result = make();
  return result;
}

std::size_t Graph::size() const { return store_->nodes.size(); }

std::optional<double> uniform_value(Expr x) {
  if (x->op == Op::broadcast) x = x->args[0];
  if (x->op != Op::constant || x->size == 0) return std::nullopt;
  const double first = x->values->front();
  if (x->size == 1) return first;
  if (x->range.lower != x->range.upper) return std::nullopt;
  if (!std::ranges::all_of(*x->values, [&](double value) { return value == first; })) return std::nullopt;
  return first;
}

}  // namespace bmi::graph
