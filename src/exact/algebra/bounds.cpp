#include "exact/algebra/bounds.hpp"

#include <cmath>

#include "exact/algebra/forms.hpp"
#include "exact/algebra/obstacle.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"

namespace bmi::exact {
namespace {

using graph::Op;
using math::Fn;

/// c, if `condition` says that the number of times that c fails is 0.
Expr counted_condition(Expr condition) {
  if (!is_call(condition, Fn::equal)) return {};
  const bool zero_first = graph::uniform_value(condition->args[0]) == 0.0;
  if (!zero_first && graph::uniform_value(condition->args[1]) != 0.0) return {};
  Expr failures = condition->args[zero_first ? 1 : 0];
  while (failures->op == Op::sum_last || failures->op == Op::reshape) failures = failures->args[0];
  return failures->range.is_condition() ? logical_not(failures) : Expr();
}

/// Narrows a kernel to where offset + factor x^exponent >= 0.
bool narrow(Kernel& kernel, const Form& form) {
  const bool at_least = (form.factor > 0) == (form.exponent > 0);
  double edge = -form.offset / form.factor;
  if (form.exponent != 1) edge = std::pow(edge > 0 ? edge : 0.0, 1 / form.exponent);
  const bool cuts = at_least ? edge > kernel.lower : edge < kernel.upper;
  if (cuts) (at_least ? kernel.lower : kernel.upper) = edge;
  return cuts;
}

bool impose_comparison(Expr comparison, const Unknowns& unknowns, std::span<Kernel> kernels) {
  const Expr margin = comparison->args[1] - comparison->args[0];
  // Whether a form is followed depends on the bounds, so they change only once all have been read.
  std::map<Column, Kernel> narrowed;
  const bool is_bound =
      Forms(unknowns, FormRules(kernels)).all_of(margin, [&](std::size_t, const Form& form) {
        if (form.kind != Form::Kind::power) return form.kind == Form::Kind::constant;
        if (Kernel trial = kernels[form.column]; narrow(trial, form))
          narrow(narrowed.try_emplace(form.column, trial).first->second, form);
        return true;
      });
  if (!is_bound) throw Obstacle{comparison};
  for (const auto& [column, kernel] : narrowed) kernels[column] = kernel;
  return !narrowed.empty();
}

}  // namespace

// What does not vary is left to the check of the density at the centre of the posterior.
bool impose(Expr condition, const Unknowns& unknowns, std::span<Kernel> kernels) {
  bool cuts = false;
  std::vector<Expr> pending{condition};
  while (!pending.empty()) {
    const Expr next = pending.back();
    pending.pop_back();
    if (!next->varies) continue;
    if (next->op == Op::broadcast || next->op == Op::reshape || is_call(next, Fn::logical_and)) {
      pending.insert(pending.end(), next->args.begin(), next->args.end());
    } else if (const Expr counted = counted_condition(next)) {
      pending.push_back(counted);
    } else if (is_call(next, Fn::less) || is_call(next, Fn::less_equal)) {
      cuts = impose_comparison(next, unknowns, kernels) || cuts;
    } else {
      throw Obstacle{next};
    }
  }
  return cuts;
}

void bound_by_support(const dist::Distribution& prior, Expr input, const Unknowns& unknowns,
                      std::span<Kernel> kernels) {
  const dist::Support support = dist::support(*input->graph, prior);
  const Column first = unknowns.first_column(input);
  for (const bool is_lower : {true, false}) {
    const Expr bound = is_lower ? support.lower : support.upper;
    if (!bound) continue;
    if (bound->varies) throw Obstacle{bound};
    const Values values = exec::evaluate(broadcast(bound, input->shape));
    for (std::size_t i = 0; i < input->size; ++i) {
      kernels[first + i].narrow(is_lower ? (*values)[i] : -math::infinity,
                                is_lower ? math::infinity : (*values)[i]);
    }
  }
}

}  // namespace bmi::exact
