#include "model/lowering/counting.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/limits.hpp"
#include "model/positions.hpp"

namespace bmi::model {

Expr count_smaller(Context& context, Expr x, Span where) {
  const std::size_t n = x->shape.back();
  Shape pairs = x->shape;
  pairs.push_back(n);
  context.pairs_compared += static_cast<double>(x->size) * static_cast<double>(n);
  if (context.pairs_compared > limit::pairs) {
    fail(where,
         format("this compares every pair of values, and the limit is {} pairs in a model", limit::pairs),
         "compute it beforehand, and give it as data");
  }
  const auto in_pairs = [&](std::size_t down, std::size_t across) {
    const Shape all{x->size / std::max<std::size_t>(n, 1), n, n};
    return graph::gather(x, strided_positions(all, {n, down, across}), pairs);
  };
  return graph::sum_last(in_pairs(0, 1) < in_pairs(1, 0));
}

Expr count_smaller_known(Expr x) {
  std::vector<double> counts = exec::evaluate(x)->copy();
  for (std::size_t first = 0; first < counts.size(); first += x->shape.back()) {
    const std::span row = std::span(counts).subspan(first, x->shape.back());
    std::vector<double> sorted(row.begin(), row.end());
    std::erase_if(sorted, [](double value) { return std::isnan(value); });
    std::ranges::sort(sorted);
    for (double& value : row)
      value = static_cast<double>(std::ranges::lower_bound(sorted, value) - sorted.begin());
  }
  return x->graph->constant(x->shape, std::move(counts));
}

}  // namespace bmi::model
