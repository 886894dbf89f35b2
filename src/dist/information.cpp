#include "dist/information.hpp"

#include <algorithm>

#include "dist/batch.hpp"
#include "dist/law.hpp"

namespace bmi::dist {

std::variant<std::vector<BatchSquare>, NoInformation> information(const Distribution& d, Expr x,
                                                                  graph::Tangents& tangents) {
  Graph& graph = *x->graph;
  const auto law = law_of(graph, d);
  const auto moves = [&](const Requirement& each) { return tangents.moves(each.holds); };
  if (std::ranges::any_of(law->outcome_requirements(graph.input(x->shape)), moves)) {
    return NoInformation::support_moves;
  }
  const bool has_totals = law->support().kind == Support::Kind::counts;
  const Squares squares = law->information({tangents, has_totals ? sum_last(x) : Expr()});
  if (squares.empty()) return NoInformation::unknown;

  const auto members = static_cast<double>(size_of(leading_axes(x->shape, law->event_shape().size())));
  std::vector<BatchSquare> all;
  for (const Square& term : squares) {
    if (uniform_value(term.change) == 0) continue;
    const auto [log_weight, change] = aligned(term.log_weight.in(graph), term.change);
    const Shape shape = longer(log_weight->shape, change->shape);
    all.push_back(
        {broadcast(log_weight, shape), broadcast(change, shape), shape.size() > term.rank ? 1 : members});
  }
  return all;
}

}  // namespace bmi::dist
