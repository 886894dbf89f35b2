#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "base/shape.hpp"
#include "math/function.hpp"

namespace bmi::graph {

inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// What is proven of every element of a node, other than those that are NaN. The ends are included.
struct Range {
  double lower = -infinity;
  double upper = infinity;
  bool whole = false;  ///< Every element is a whole number.

  bool within(double low, double high) const { return lower >= low && upper <= high; }
  bool is_condition() const { return whole && within(0, 1); }
  bool is_finite() const { return lower > -infinity && upper < infinity; }
};

/// The least range that holds both.
Range hull(const Range& a, const Range& b);

/// What a node does. `ops.hpp` gives the operands and the meaning of each.
enum class Op : std::uint8_t {
  constant,
  data,
  input,
  elementwise,
  broadcast,
  reshape,
  concat,
  gather,
  scatter_add,
  lookup,
  deposit,
  sum_last,
  max_last,
  matmul,
  cholesky,
  solve_lower,
  solve,
  scan,
  linear_scan,
  eliminate,
  rotate,
  gaussian_integral,
  gaussian_slope,
};

class Graph;
struct Elimination;
struct Node;
struct Rotations;

/// An array-valued expression: a handle on a node, valid while its graph lives. Equal expressions are one
/// node, so `==` compares structure. The default handle is empty.
class Expr {
 public:
  Expr() = default;
  explicit Expr(const Node* node) : node_(node) {}

  const Node* operator->() const { return node_; }
  explicit operator bool() const { return node_ != nullptr; }
  friend bool operator==(Expr, Expr) = default;

 private:
  const Node* node_ = nullptr;
};

using SharedPositions = std::shared_ptr<const Positions>;

/// The inside of a `scan`: its value is the `carry` for which `carry == step`, when the `captures` stand
/// for the node's arguments. `step` has no inputs but these.
struct ScanBody {
  Expr carry;
  std::vector<Expr> captures;
  Expr step;
};

struct Node {
  Graph* graph = nullptr;
  std::uint32_t id = 0;  ///< Counts up as nodes are made, so it is greater than the ids of `args`.
  Op op = Op::constant;
  math::Fn fn{};                ///< Of `elementwise`.
  bool transpose_left = false;  ///< Of `matmul` and `solve_lower`.
  bool transpose_right = false;
  bool varies = false;  ///< It depends on an `input`.
  Shape shape;
  std::size_t size = 1;
  Range range;
  std::vector<Expr> args;
  Values values;  ///< Of `constant` and `data`.
  SharedPositions
      positions;  ///< Of `gather` and `scatter_add`; `linear_scan`'s rows; where `concat`'s parts start.
  SharedPositions columns;  ///< Of `linear_scan`.
  std::shared_ptr<const ScanBody> body;
  std::shared_ptr<const Elimination> elimination;
  std::shared_ptr<const Rotations> rotations;
};

/// Owns nodes, and makes the leaves; `ops.hpp` makes the rest. One thread at a time may add to a graph.
class Graph {
 public:
  Graph();
  ~Graph();
  Graph(const Graph&) = delete;
  Graph& operator=(const Graph&) = delete;

  Expr constant(double value);
  Expr constant(Shape shape, std::vector<double> values);

  /// Known values that keep their identity: never shared with an equal array, and never folded into
  /// another node before a program is compiled. So they can be traced to their cells, and replaced.
  Expr data(Shape shape, Values values);

  /// A new unknown, whose value is given when a program runs.
  Expr input(Shape shape, Range range = {});

  /// The node equal to `node`, which is added if it is new. It fills in `graph`, `id`, `size` and `varies`.
  Expr intern(Node node);

  std::size_t size() const;

  /// What `make` gives, or gave for this known array and `form` if that is still in use. So programs share
  /// what they prepare from large data. Any thread may call it.
  std::shared_ptr<const void> prepared(Expr known, std::size_t form,
                                       const std::function<std::shared_ptr<const void>()>& make);

 private:
  struct Store;
  std::unique_ptr<Store> store_;
};

/// The number that every element of `x` is, if that is plain without evaluating anything.
std::optional<double> uniform_value(Expr x);

}  // namespace bmi::graph

template <>
struct std::hash<bmi::graph::Expr> {
  std::size_t operator()(bmi::graph::Expr x) const noexcept { return x ? x->id : 0; }
};
