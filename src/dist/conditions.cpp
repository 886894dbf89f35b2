#include "dist/conditions.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "dist/batch.hpp"
#include "exec/program.hpp"
#include "graph/structure.hpp"

namespace bmi::dist {
namespace {

/// How far rounding may take a sum from 1, or a matrix from symmetry.
constexpr double tolerance = 1e-8;

bool is_proven(Expr condition) { return condition->size == 0 || uniform_value(condition).value_or(0) != 0; }

/// A value that varies is left alone: if it overflows, the density is -inf or NaN without a guard.
Expr is_finite(Expr x) { return x->varies ? x->graph->constant(1) : abs(x) < infinity; }

Expr sums_to_one(Expr x) { return is_softmax(x) ? x->graph->constant(1) : abs(sum_last(x) - 1) <= tolerance; }

Expr is_ascending(Expr x) {
  Positions earlier;
  Positions later;
  for (std::int32_t i = 1; std::cmp_less(i, x->shape.back()); ++i) {
    earlier.push_back(i - 1);
    later.push_back(i);
  }
  return all_last(take(x, 1, earlier) <= take(x, 1, later));
}

/// The places above the diagonal of a square matrix, their mirror images, and their rows and columns.
struct Triangle {
  Positions above, below, rows, columns;

  explicit Triangle(Expr matrix) {
    const auto size = static_cast<std::int32_t>(matrix->shape.back());
    for (std::int32_t row = 0; row < size; ++row) {
      for (std::int32_t column = row + 1; column < size; ++column) {
        above.push_back(row * size + column);
        below.push_back(column * size + row);
        rows.push_back(row);
        columns.push_back(column);
      }
    }
  }
};

/// Judged on the scale of correlations, so that units do not matter.
Expr is_symmetric(Expr x) {
  if (x->varies && is_symmetric_by_form(x, exec::evaluate)) return x->graph->constant(1);
  const Triangle triangle(x);
  const Expr scale = sqrt(tolerance * abs(diagonal(x)));
  return all_last(abs(take(x, 2, triangle.above) - take(x, 2, triangle.below)) <=
                  take(scale, 1, triangle.rows) * take(scale, 1, triangle.columns));
}

/// The terms of which `bound` is the greatest or the least. Some may be constant though the whole is not.
std::vector<Expr> terms_of(Expr bound, math::Fn extreme) {
  if (!is_call(bound, extreme)) return {bound};
  std::vector<Expr> terms = terms_of(bound->args[0], extreme);
  for (const Expr term : terms_of(bound->args[1], extreme)) terms.push_back(term);
  return terms;
}

std::string describe_bound(const Law& law, Expr bound, std::string_view side) {
  if (const auto value = uniform_value(bound)) return format("{}", *value);
  const Distribution& d = law.args.distribution;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const std::string_view name = d.family->parameters[i].name;
    if (d.args[i] == bound && name != side) return format("its {}", name);
  }
  return format("its {} bound", side);
}

}  // namespace

Expr is_below(Operand a, Operand b) {
  Graph& graph = a.graph() ? *a.graph() : *b.graph();
  const Expr low = a.in(graph);
  const Expr high = b.in(graph);
  const auto is_continuous = [](Expr x) { return x->varies && !x->range.whole; };
  if ((is_continuous(low) || is_continuous(high)) && low->range.upper <= high->range.lower) {
    return graph.constant(1);
  }
  return low < high;
}

Expr is_whole(Expr x) { return x->range.whole ? x->graph->constant(1) : equal(floor(x), x); }

Expr or_is_one(Expr holds, Expr shape) { return shape->varies ? holds : logical_or(holds, equal(shape, 1)); }

Requirements in_domain(Domain domain, Expr x, const std::string& subject) {
  Requirements list;
  const auto each_must = [&](std::string_view what, Expr holds) {
    const Expr all = all_last(holds, rank_of(domain));
    if (!is_proven(all)) append(list, {{all, x, format("{} must {}", subject, what)}});
  };
  const auto whole_must = [&](std::string_view what, Expr holds) {
    append(list, {{holds, x, format("{} must {}", subject, what), true}});
  };

  if (domain != Domain::bound) each_must("be finite", is_finite(x));
  switch (domain) {
    case Domain::real:
    case Domain::real_vector:
    case Domain::bound:
    case Domain::size: break;
    case Domain::positive:
    case Domain::positive_vector: each_must("be positive", is_below(0, x)); break;
    case Domain::non_negative: each_must("not be negative", x >= 0); break;
    case Domain::probability: each_must("be between 0 and 1", logical_and(x >= 0, x <= 1)); break;
    case Domain::count: each_must("not be negative", x >= 0); [[fallthrough]];
    case Domain::integer: each_must("be a whole number", is_whole(x)); break;
    case Domain::simplex:
      each_must("not be negative", x >= 0);
      whole_must("sum to 1", sums_to_one(x));
      break;
    case Domain::ascending: whole_must("be in ascending order", is_ascending(x)); break;
    case Domain::positive_definite:
      whole_must("be symmetric and positive definite",
                 logical_and(is_symmetric(x), sum_last(diagonal(cholesky(x))) > 0));
      break;
    case Domain::cholesky_factor:
      whole_must("be lower triangular", all_last(equal(take(x, 2, Triangle(x).above), 0)));
      whole_must("have a positive diagonal", all_last(is_below(0, diagonal(x))));
      break;
  }
  return list;
}

Requirements in_bounds(const Law& law, const Support& support, Expr x) {
  Requirements list;
  const auto must_be = [&](std::string_view relation, Expr holds, Expr bound, std::string_view side) {
    if (is_proven(holds)) return;
    append(
        list,
        {{all_last(holds, law.event_shape().size()), x,
          format("an outcome of {} must be {} {}", law.name(), relation, describe_bound(law, bound, side))}});
  };
  for (const Expr bound : terms_of(support.lower, math::Fn::max)) {
    if (uniform_value(bound) != -infinity) must_be("at least", x >= bound, bound, "lower");
  }
  for (const Expr bound : terms_of(support.upper, math::Fn::min)) {
    if (uniform_value(bound) != infinity) must_be("at most", x <= bound, bound, "upper");
  }
  return list;
}

Requirements in_support(const Law& law, const Support& support, Expr x) {
  using Kind = Support::Kind;
  const std::string subject = format("an outcome of {}", law.name());
  Requirements list;
  switch (support.kind) {
    case Kind::real: list = in_domain(Domain::real, x, subject); break;
    case Kind::integer: list = in_domain(Domain::integer, x, subject); break;
    case Kind::real_vector: return in_domain(Domain::real_vector, x, subject);
    case Kind::ascending: return in_domain(Domain::ascending, x, subject);
    case Kind::simplex: return in_domain(Domain::simplex, x, subject);
    case Kind::counts:
      list = in_domain(Domain::real_vector, x, subject);
      append(list, {{all_last(is_whole(x)), x, subject + " must be whole numbers"}});
      break;
    case Kind::correlation:
      append(list, {{all_last(abs(diagonal(x) - 1) <= tolerance), x,
                     subject + " must have 1s on its diagonal", true}});
      [[fallthrough]];
    case Kind::positive_definite: append(list, in_domain(Domain::positive_definite, x, subject)); return list;
  }
  append(list, in_bounds(law, support, x));
  return list;
}

void append(Requirements& list, const Requirements& more) {
  for (const Requirement& next : more) {
    if (!is_proven(next.holds) && std::ranges::find(list, next.holds, &Requirement::holds) == list.end()) {
      list.push_back(next);
    }
  }
}

Expr all_hold(Graph& graph, const Requirements& requirements) {
  Expr all;
  for (const Requirement& next : requirements) {
    if (!is_always(next.holds)) all = all ? logical_and(all, next.holds) : next.holds;
  }
  return all ? all : graph.constant(1);
}

bool is_always(Expr condition) {
  if (is_proven(condition)) return true;
  if (condition->varies) return false;
  const Values values = exec::evaluate(condition);
  return std::ranges::find(*values, 0.0) == values->end();
}

}  // namespace bmi::dist
