#include "base/diagnostic.hpp"
#include "graph/ops.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/distributions.hpp"
#include "model/lowering/fresh.hpp"
#include "model/lowering/requirements.hpp"

namespace bmi::model {
namespace {

using Formula = Expr (*)(const dist::Distribution&, Expr);

Value of_distribution(const Arguments& arguments, Formula formula, bool needs_cdf,
                      bool takes_outcome = true) {
  const Scope& at = arguments.at;
  if (!arguments.values[0].distribution) {
    fail(arguments.spans[0],
         format("the first argument of {} is a distribution, such as normal(0, 1)", arguments.function));
  }
  const DistributionCall& call = *arguments.values[0].distribution;
  const Value x =
      takes_outcome ? as_outcome(at, call, arguments.values[1], arguments.spans[1]) : arguments.numeric(1);
  const Layout batch = batch_layout(at, call, &x, arguments.spans[1]);
  const dist::Distribution d = instantiate(at, call, batch, arguments.spans[1]);
  if (needs_cdf && !dist::has_cdf(d))
    fail(arguments.spans[0], format("{} has no {}", call.family->name, arguments.function));
  Checked checked;
  check_arguments(at.context.cells, d, call.where, checked);

  Layout result = batch;
  if (is_ordered(call)) result.axes.pop_back();
  const Expr values = formula(d, spread_fully(at, x, batch, arguments.spans[1], arguments.where));
  return {graph::broadcast(values, at.shape(result.axes, result.per_pass)), result.axes, result.per_pass};
}

Expr cdf(const dist::Distribution& d, Expr x) { return graph::exp(dist::log_cdf(d, x)); }

constexpr Builtin table[] = {
    {"log_density", 2, 2,
     [](const Arguments& arguments) { return of_distribution(arguments, dist::log_density, false); }},
    {"draw", 1, 1, lower_fresh_draw},
    {"cdf", 2, 2, [](const Arguments& arguments) { return of_distribution(arguments, cdf, true); }},
    {"quantile", 2, 2,
     [](const Arguments& arguments) { return of_distribution(arguments, dist::quantile, true, false); }},
};

}  // namespace

std::span<const Builtin> distribution_functions() { return table; }

}  // namespace bmi::model
