#include "linear/affine_rows.hpp"

#include <algorithm>
#include <numeric>

#include "exec/code.hpp"
#include "exec/program.hpp"
#include "graph/affine.hpp"
#include "graph/build.hpp"

namespace bmi::linear {
namespace {

using graph::Expr;
using graph::index;
using graph::Op;
using math::Fn;

/// A shorter array is quicker to spell out whole.
constexpr std::size_t fewest_rows = 256;

/// Shared nodes could make a sum exponentially long, so after this many splits the rest is spelt out.
constexpr std::size_t most_splits = 1000;

/// `multiple × factors × node`, where empty `factors` are ones.
struct Product {
  Expr node;
  double multiple = 1;
  Expr factors;

  Product with(Expr other, double sign = 1) const { return {other, multiple * sign, factors}; }

  Product with(Expr other, Expr known) const {
    if (known->op == Op::broadcast) known = known->args[0];
    if (known->size == 1)
      return {other, exec::chain_product(multiple, exec::evaluate(known)->front()), factors};
    return {other, multiple, factors ? chain(factors, flatten(known)) : flatten(known)};
  }
};

/// Products that add up to `whole`, if its node is a sum or a known multiple.
std::vector<Product> split(const Product& whole) {
  const Expr y = whole.node;
  if (y->op == Op::reshape || y->op == Op::broadcast) return {whole.with(y->args[0])};
  if (y->op != Op::elementwise) return {};
  const Expr a = y->args.front();
  const Expr b = y->args.back();
  switch (y->fn) {
    case Fn::add: return {whole.with(a), whole.with(b)};
    case Fn::subtract: return {whole.with(a), whole.with(b, -1)};
    case Fn::negate: return {whole.with(a, -1)};
    case Fn::multiply:
    case Fn::chain:
      if (a->varies && b->varies) return {};
      return {a->varies ? whole.with(a, b) : whole.with(b, a)};
    case Fn::divide:
      if (b->varies) return {};
      return {whole.with(a, 1.0 / b)};
    case Fn::select:
      if (a->varies) return {};
      return {whole.with(y->args[1], not_equal(a, 0.0)), whole.with(b, logical_not(a))};
    default: return {};
  }
}

bool is_design_times_vector(Expr y) {
  return y->op == Op::matmul && y->shape.size() == 2 && y->shape[1] == 1 && !y->transpose_left &&
         !y->args[0]->varies;
}

}  // namespace

class AffineRows::Builder {
 public:
  explicit Builder(std::span<const Expr> inputs) : inputs_(inputs) {}

  std::optional<std::vector<Term>> terms_of(Expr y) const {
    std::vector<Term> terms;
    std::size_t splits = 0;
    for (std::vector<Product> pending{{y}}; !pending.empty();) {
      const Product next = pending.back();
      pending.pop_back();
      const bool opens = next.node->varies && next.node->size >= fewest_rows &&
                         std::ranges::find(inputs_, next.node) == inputs_.end();
      if (const auto parts = opens && ++splits < most_splits ? split(next) : std::vector<Product>();
          !parts.empty()) {
        pending.insert(pending.end(), parts.rbegin(), parts.rend());
      } else if (!fill(terms.emplace_back(), next, opens)) {
        return std::nullopt;
      }
    }
    // In this order a row's entries seldom need sorting.
    std::ranges::stable_sort(terms, {}, [](const Term& term) {
      return term.table.columns.empty() ? -1 : term.table.columns.front();
    });
    return terms;
  }

 private:
  bool fill(Term& term, const Product& product, bool opens) const {
    Expr source = product.node;
    if (opens && source->op == Op::gather) {
      term.positions = source->positions;
      source = source->args[0];
    } else if (opens && is_design_times_vector(source)) {
      term.design = exec::evaluate(source->args[0]);
      source = source->args[1];
    }
    term.multiple = product.multiple;
    if (product.factors) term.factors = exec::evaluate(product.factors);
    return tabulate(term.table, source);
  }

  bool tabulate(Table& table, Expr x) const {
    if (!x->varies) {
      table.offsets = exec::evaluate(x->op == Op::broadcast ? x->args[0] : x);
      return true;
    }
    std::optional<graph::Affine> form = graph::affine_form(x, inputs_);
    if (!form || form->offset->varies || form->coefficients->varies) return false;
    table = {exec::evaluate(form->offset), Positions(x->size + 1), std::move(form->columns),
             exec::evaluate(form->coefficients)};
    for (const std::int32_t row : form->rows) ++table.starts[index(row) + 1];
    std::partial_sum(table.starts.begin(), table.starts.end(), table.starts.begin());
    return true;
  }

  std::span<const Expr> inputs_;
};

std::optional<AffineRows> AffineRows::of(Expr y, std::span<const Expr> inputs) {
  std::optional<std::vector<Term>> terms = Builder(inputs).terms_of(y);
  if (!terms) return std::nullopt;
  AffineRows rows;
  rows.size_ = y->size;
  rows.terms_ = std::move(*terms);
  return rows;
}

std::size_t AffineRows::widest() const {
  std::size_t total = 0;
  for (const Term& term : terms_) {
    const Positions& starts = term.table.starts;
    std::int32_t longest = 0;
    for (std::size_t row = 1; row < starts.size(); ++row)
      longest = std::max(longest, starts[row] - starts[row - 1]);
    total += term.design ? term.table.columns.size() : index(longest);
  }
  return total;
}

inline void AffineRows::Table::add_to(Row& row, std::size_t which, double factor) const {
  row.offset += exec::chain_product(factor, (*offsets)[which]);
  if (starts.empty()) return;
  for (std::size_t k = index(starts[which]); k < index(starts[which + 1]); ++k) {
    Entry& entry = row.entries.emplace_back();
    entry.column = columns[k];
    entry.coefficient = exec::chain_product(factor, (*coefficients)[k]);
  }
}

void AffineRows::read(std::size_t which, Row& row) const {
  row.offset = 0;
  std::vector<Entry>& entries = row.entries;
  entries.clear();
  for (const auto& [multiple, factors, positions, design, table] : terms_) {
    const double factor = factors ? exec::chain_product(multiple, (*factors)[which]) : multiple;
    const std::size_t height = table.offsets->size();
    if (!design) {
      table.add_to(row, height == 1 ? 0 : positions ? index((*positions)[which]) : which, factor);
      continue;
    }
    for (std::size_t k = 0; k < height; ++k)
      table.add_to(row, k, exec::chain_product(factor, (*design)[which * height + k]));
  }

  if (std::ranges::adjacent_find(entries, std::ranges::greater_equal(), &Entry::column) == entries.end())
    return;
  std::ranges::sort(entries, {}, &Entry::column);
  std::size_t last = 0;
  for (std::size_t k = 1; k < entries.size(); ++k) {
    if (entries[k].column == entries[last].column) {
      entries[last].coefficient += entries[k].coefficient;
    } else {
      entries[++last] = entries[k];
    }
  }
  entries.resize(last + 1);
}

}  // namespace bmi::linear
