#include "graph/affine.hpp"

#include <algorithm>
#include <unordered_map>

#include "graph/build.hpp"
#include "graph/sparse.hpp"
#include "graph/traverse.hpp"

namespace bmi::graph {
namespace {

using math::Fn;

/// A node's matrix, as terms that are yet to be added up, so that a long sum sorts its entries once.
using Terms = std::vector<Sparse>;
using Slope = std::optional<Terms>;

constexpr std::size_t max_terms = 32;

/// A recurrence fills its matrix in, so it is followed only while this many entries are enough.
constexpr std::size_t max_scan_entries = 1U << 22U;

/// The entries of several matrices, each moved to new rows.
class Entries {
 public:
  template <typename NewRow>
  void add(const Terms& terms, NewRow new_row) {
    for (const Sparse& term : terms) {
      for (const std::int32_t row : term.pattern->rows()) rows_.push_back(position(new_row(index(row))));
      columns_.insert(columns_.end(), term.pattern->columns.begin(), term.pattern->columns.end());
      values_.push_back(term.values);
    }
  }

  Terms summed(std::size_t row_count) const {
    if (values_.empty()) return {};
    return {sparse_from_entries(row_count, rows_, columns_, concat(values_))};
  }

 private:
  Positions rows_;
  Positions columns_;
  std::vector<Expr> values_;
};

template <typename NewRow>
Terms scattered(const Terms& terms, std::size_t row_count, NewRow new_row) {
  Entries entries;
  entries.add(terms, new_row);
  return entries.summed(row_count);
}

Terms as_one(const Terms& terms) {
  if (terms.size() <= 1) return terms;
  return scattered(terms, terms[0].pattern->row_count(), [](std::size_t row) { return row; });
}

Terms scaled(Terms terms, Expr factors) {
  for (Sparse& term : terms) term = scale_rows(term, factors);
  return terms;
}

Terms added(Terms terms, const Terms& more) {
  for (const Sparse& term : more) {
    const auto alike =
        std::ranges::find_if(terms, [&](const Sparse& other) { return *other.pattern == *term.pattern; });
    if (alike == terms.end()) {
      terms.push_back(term);
    } else {
      alike->values = alike->values + term.values;
    }
  }
  return terms.size() > max_terms ? as_one(terms) : terms;
}

std::size_t entry_count(const Terms& terms) {
  std::size_t count = 0;
  for (const Sparse& term : terms) count += term.values->size;
  return count;
}

/// Carries an offset and a matrix forwards through the nodes that depend on the inputs.
class Analysis {
 public:
  explicit Analysis(std::size_t max_entries) : max_entries_(max_entries) {}

  std::optional<Affine> run(Expr y, std::span<const Expr> inputs) {
    std::vector<Expr> order = dependents({&y, 1}, inputs);
    std::unordered_map<Expr, std::size_t> first_columns;
    std::size_t width = 0;
    for (const Expr input : inputs) {
      if (std::ranges::binary_search(order, input->id, {}, [](Expr x) { return x->id; }))
        first_columns.emplace(input, width);
      width += input->size;
    }

    // Count the users of each node, so that its matrix is freed after the last.
    std::unordered_map<Expr, std::size_t> users{{y, 1}};
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
      if (!users.contains(*node) || first_columns.contains(*node)) continue;
      for (const Expr arg : (*node)->args) ++users[arg];
    }
    std::erase_if(order, [&](Expr node) { return !users.contains(node); });

    for (const Expr node : order) {
      if (const auto input = first_columns.find(node); input != first_columns.end()) {
        forms_[node] = {filled(*y->graph, 0, node->shape),
                        {sparse_identity(*y->graph, node->size, input->second)}};
        continue;
      }
      Slope terms = slope_of(node);
      if (!terms || entry_count(*terms) > max_entries_) return std::nullopt;
      Form form{offset_of(node), std::move(*terms)};
      for (const Expr arg : node->args) {
        if (--users[arg] == 0) forms_.erase(arg);
      }
      forms_[node] = std::move(form);
    }

    const Terms matrix = as_one(slope(y));
    if (matrix.empty()) return Affine{.offset = offset(y), .coefficients = y->graph->constant({0}, {})};
    return Affine{offset(y), matrix[0].values, matrix[0].pattern->rows(), matrix[0].pattern->columns};
  }

 private:
  struct Form {
    Expr offset;
    Terms terms;
  };

  bool is_free(Expr x) const { return !forms_.contains(x); }
  Expr offset(Expr x) const { return is_free(x) ? x : forms_.at(x).offset; }
  Terms slope(Expr x) const { return is_free(x) ? Terms() : forms_.at(x).terms; }

  /// The node where the inputs are 0. A zero that stands for an input stays zero whatever it is multiplied
  /// by.
  Expr offset_of(Expr y) const {
    std::vector<Expr> args;
    for (const Expr arg : y->args) args.push_back(offset(arg));
    const bool is_product =
        y->op == Op::matmul || y->op == Op::solve || y->op == Op::solve_lower || is_call(y, Fn::divide);
    if (is_product && is_number(args[is_free(y->args[0]) ? 1 : 0], 0)) return filled(*y->graph, 0, y->shape);
    return is_call(y, Fn::multiply) ? chain(args[0], args[1]) : rebuild(y, args);
  }

  Slope taken(const Terms& terms, const Positions& rows) const {
    Terms result;
    std::size_t room = max_entries_;
    for (const Sparse& term : terms) {
      std::optional<Sparse> part = take_rows(term, rows, room);
      if (!part) return std::nullopt;
      room -= part->values->size;
      if (part->values->size > 0) result.push_back(std::move(*part));
    }
    return result;
  }

  /// The slope of an operand of `y`, with a row for each element of `y`.
  Slope spread(Expr x, Expr y) const {
    return is_free(x) || x->size == y->size ? slope(x) : taken(slope(x), Positions(y->size, 0));
  }

  Slope times(Expr x, Expr factors, Expr y) const {
    const Slope terms = spread(x, y);
    return terms ? Slope(scaled(*terms, factors)) : terms;
  }

  static Slope plus(const Slope& a, const Slope& b) { return a && b ? Slope(added(*a, *b)) : std::nullopt; }

  Slope slope_of(Expr y) const {
    const Expr x = y->args[0];
    switch (y->op) {
      case Op::elementwise: return slope_of_function(y);
      case Op::broadcast: return spread(x, y);
      case Op::reshape: return slope(x);
      case Op::gather: return taken(slope(x), *y->positions);
      case Op::scatter_add:
        return scattered(slope(x), y->size, [&](std::size_t row) { return index((*y->positions)[row]); });
      case Op::sum_last:
        return scattered(slope(x), y->size, [&](std::size_t row) { return row / x->shape.back(); });
      case Op::concat: return slope_of_concat(y);
      case Op::matmul: return slope_of_product(y, x, y->args[1], y->transpose_left, y->transpose_right);
      case Op::solve:
      case Op::solve_lower: return slope_of_solution(y);
      case Op::linear_scan: return slope_of_scan(y);
      default: return std::nullopt;
    }
  }

  Slope slope_of_function(Expr y) const {
    const Expr a = y->args.front();
    const Expr b = y->args.back();
    switch (y->fn) {
      case Fn::add: return plus(spread(a, y), spread(b, y));
      case Fn::subtract: return plus(spread(a, y), times(b, y->graph->constant(-1), y));
      case Fn::negate: return times(a, y->graph->constant(-1), y);
      case Fn::multiply:
      case Fn::chain:
        if (is_free(a)) return times(b, a, y);
        return is_free(b) ? times(a, b, y) : std::nullopt;
      case Fn::divide: return is_free(b) ? times(a, 1.0 / b, y) : std::nullopt;
      case Fn::select: {
        if (!is_free(a)) return std::nullopt;
        const Slope if_true = times(y->args[1], not_equal(a, 0.0), y);
        return plus(if_true, times(b, logical_not(a), y));
      }
      default: return std::nullopt;
    }
  }

  Slope slope_of_concat(Expr y) const {
    Entries entries;
    for (std::size_t i = 0; i < y->args.size(); ++i) {
      entries.add(slope(y->args[i]), [&](std::size_t row) { return index((*y->positions)[i]) + row; });
    }
    return entries.summed(y->size);
  }

  /// Spells out every product a[i, k] b[k, j], and sums over k.
  Slope slope_of_product(Expr y, Expr a, Expr b, bool a_turned, bool b_turned) const {
    if (!is_free(a) && !is_free(b)) return std::nullopt;
    const std::size_t rows = y->shape[y->shape.size() - 2];
    const std::size_t columns = y->shape.back();
    const std::size_t inner = a->shape[a->shape.size() - (a_turned ? 2 : 1)];
    const std::size_t count = y->size * inner;
    if (count > max_entries_) return std::nullopt;

    Positions in_a;
    Positions in_b;
    for (std::size_t element = 0; element < y->size; ++element) {
      const std::size_t matrix = element / (rows * columns);
      const std::size_t i = element / columns % rows;
      const std::size_t j = element % columns;
      for (std::size_t k = 0; k < inner; ++k) {
        in_a.push_back(position(matrix * rows * inner + (a_turned ? k * rows + i : i * inner + k)));
        in_b.push_back(position(matrix * inner * columns + (b_turned ? j * inner + k : k * columns + j)));
      }
    }
    if (is_free(b)) {
      std::swap(a, b);
      std::swap(in_a, in_b);
    }
    const Slope terms = taken(slope(b), in_b);
    if (!terms) return std::nullopt;
    return scattered(scaled(*terms, gather(a, std::move(in_a), {count})), y->size,
                     [&](std::size_t row) { return row / inner; });
  }

  Slope slope_of_solution(Expr y) const {
    const Expr a = y->args[0];
    if (!is_free(a)) return std::nullopt;
    const Expr identity = triangle(a, 0, 1);
    const Expr inverse =
        y->op == Op::solve ? solve(a, identity) : solve_lower(a, identity, y->transpose_left);
    return slope_of_product(y, inverse, y->args[1], false, false);
  }

  Slope slope_of_scan(Expr y) const {
    if (!is_free(y->args[1])) return std::nullopt;
    const Terms start = as_one(slope(y->args[0]));
    if (start.empty()) return start;
    const std::optional<Sparse> scanned = scan_columns(start[0], y, std::min(max_entries_, max_scan_entries));
    return scanned ? Slope(Terms{*scanned}) : std::nullopt;
  }

  std::size_t max_entries_;
  std::unordered_map<Expr, Form> forms_;
};

}  // namespace

std::optional<Affine> affine_form(Expr y, std::span<const Expr> inputs, std::size_t max_entries) {
  return Analysis(max_entries).run(y, inputs);
}

}  // namespace bmi::graph
