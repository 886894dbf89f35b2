#include <algorithm>
#include <array>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/align.hpp"
#include "model/lowering/builtin.hpp"
#include "model/lowering/counting.hpp"
#include "model/lowering/fitted.hpp"

namespace bmi::model {
namespace {

/// Whether `value` is a window, such as y[t-2..t-1], on a longer `column` that has a distribution by now.
bool is_window(const Scope& at, const Value& value, Expr column) {
  const auto observed = at.context.first_observed.find(at.context.cells.origin(column).name);
  return !value.axes.empty() && !column->shape.empty() && value.axes[0].is_plain() &&
         !value.axes[0].is_choice && value.axes[0].size < column->shape[0] &&
         observed != at.context.first_observed.end() && observed->second <= at.statement;
}

/// Whether a summary is of data, and stays as it is when their cells are drawn: all do but those of windows.
bool is_fixed(const Scope& at, const Value& value) {
  return !value.expr->varies && std::ranges::none_of(graph::topological_order({&value.expr, 1}), [&](Expr x) {
    return x->op == graph::Op::data && is_window(at, value, x);
  });
}

/// Whether a summary must not skip its `missing` cells: they are all that it has, or it is of a window on a
/// series that the model infers.
bool needs_every_cell(const Scope& at, const Value& value, const Positions& missing) {
  if (std::ranges::min(missing) >= 0) return true;
  return is_window(at, value, at.context.cells.missing_cell(std::ranges::max(missing)).leaf);
}

/// Summaries along the last axis of an array, which skip the missing cells of data.
class Sample {
 public:
  Sample(const Arguments& arguments, const Value& value, Expr x) : arguments_(arguments), x_(x) {
    const Scope& at = arguments.at;
    if (x->varies) return;
    const Positions& missing = at.context.cells.missing_in(x);
    is_settled_ = missing.empty() && is_fixed(at, value);
    is_recorded_ = is_settled_ && at.context.draws_outcomes;
    if (missing.empty() || needs_every_cell(at, value, missing)) return;
    std::vector<double> present(missing.size());
    std::ranges::transform(missing, present.begin(), [](std::int32_t cell) { return cell < 0; });
    is_settled_ = is_recorded_ = true;
    present_ = at.graph().constant(x->shape, std::move(present));
    at.context.note(format("{} skips the missing values.", arguments.where.text()));
  }

  Expr sum() const { return recorded(graph::sum_last(skipping(x_, 0))); }
  Expr prod() const { return recorded(graph::prod_last(skipping(x_, 1))); }
  Expr max() const { return recorded(graph::max_last(skipping(x_, -graph::infinity))); }
  Expr min() const { return recorded(-graph::max_last(skipping(-x_, -graph::infinity))); }
  Expr log_sum_exp() const { return recorded(graph::log_sum_exp_last(skipping(x_, -graph::infinity))); }
  Expr mean() const { return sum() / count(); }
  Expr median() const {
    const Expr smaller =
        is_settled_ ? count_smaller_known(x_) : count_smaller(arguments_.at.context, x_, arguments_.where);
    const auto greatest_within = [&](Expr most) {
      const Expr is_within = smaller <= (present_ ? along(most) : most);
      return graph::max_last(skipping(graph::select(is_within, x_, -graph::infinity), -graph::infinity));
    };
    return recorded((greatest_within((count() - 1) / 2) + greatest_within(count() / 2)) / 2);
  }
  Expr sd() const {
    return recorded(
        graph::sqrt(graph::sum_last(skipping(graph::square(x_ - along(mean())), 0)) / (count() - 1)));
  }

 private:
  Expr skipping(Expr x, double identity) const { return present_ ? graph::select(present_, x, identity) : x; }
  Expr along(Expr summary) const { return graph::repeat_after(summary, {x_->shape.back()}); }

  Expr count() const {
    return present_ ? graph::sum_last(present_) : x_->graph->constant(static_cast<double>(x_->shape.back()));
  }

  /// Cut loose from the data, so that it stays a constant if their cells are inferred or drawn.
  Expr recorded(Expr summary) const {
    return is_recorded_ ? x_->graph->constant(summary->shape, exec::evaluate(summary)->copy()) : summary;
  }

  const Arguments& arguments_;
  Expr x_;
  Expr present_;
  bool is_settled_ = false;  ///< Its values are known, and no others will take their place.
  bool is_recorded_ = false;
};

/// For new rows, a summary of the data keeps its fitted value.
Expr as_fitted(const Arguments& arguments, const Value& value, std::string_view part, const Shape& shape,
               const std::function<Expr()>& compute) {
  Fitted* fitted = arguments.at.context.fitted;
  return fitted ? fitted->summary(arguments, value, part, shape, compute) : compute();
}

/// A vector without the levels that only new rows have, which must not move the mean of the others.
Value without_unseen(const Scope& at, Value value) {
  if (!at.context.fitted || value.per_pass || value.axes.size() != 1) return value;
  value.axes[0].size = at.context.fitted->seen_on(value.axes[0]);
  value.expr = graph::slice(value.expr, 0, {value.axes[0].size});
  return value;
}

template <Expr (Sample::*summary)() const, std::size_t least_elements = 0>
Value reduce(const Arguments& arguments) {
  const Value value = without_unseen(arguments.at, arguments.numeric(0));
  if (value.axes.size() == 2 && value.axes[0].is_plain() && value.axes[1].kind == Axis::Kind::rows) {
    arguments.at.context.note(
        format("The {} on line {} is one number for all the rows together, and not one for each row.",
               arguments.function, arguments.where.locate().line));
  }
  const auto compute = [&] {
    if (value.size() < least_elements) {
      fail(arguments.where, format("{} needs at least {}, and this has {}", arguments.function,
                                   count_of(least_elements, "value"), value.size()));
    }
    const Expr flat =
        graph::reshape(value.expr, arguments.at.shape({Axis::of_positions(value.size())}, value.per_pass));
    return (Sample(arguments, value, flat).*summary)();
  };
  return {.expr = as_fitted(arguments, value, {}, arguments.at.shape({}, value.per_pass), compute),
          .per_pass = value.per_pass,
          .is_total = !value.axes.empty()};
}

/// `min` and `max`: over one array, or of two element by element.
template <Expr (Sample::*summary)() const, math::Fn fn>
Value extreme(const Arguments& arguments) {
  if (arguments.values.size() == 1) return reduce<summary, 1>(arguments);
  return combine(arguments.at, fn, std::array{arguments.numeric(0), arguments.numeric(1)}, arguments.spans,
                 arguments.where);
}

template <bool divides>
Value rescale_columns(const Arguments& arguments) {
  Value value = arguments.array(0, 1, 2, "a vector or a matrix");
  const auto turn = [&](Expr x) { return value.axes.size() == 2 ? graph::transpose(x) : x; };
  const Value seen = without_unseen(arguments.at, value);
  const Sample sample(arguments, seen, turn(seen.expr));
  const Expr x = turn(value.expr);
  const auto along = [&](std::string_view part, Expr (Sample::*summary)() const) {
    const Shape shape(x->shape.begin(), x->shape.end() - 1);
    return graph::repeat_after(as_fitted(arguments, seen, part, shape, [&] { return (sample.*summary)(); }),
                               {x->shape.back()});
  };
  const Expr centred = x - along("mean", &Sample::mean);
  value.expr = turn(divides ? centred / along("sd", &Sample::sd) : centred);
  return value;
}

constexpr Builtin table[] = {
    {"sum", 1, 1, reduce<&Sample::sum>},
    {"prod", 1, 1, reduce<&Sample::prod>},
    {"mean", 1, 1, reduce<&Sample::mean, 1>},
    {"median", 1, 1, reduce<&Sample::median, 1>},
    {"sd", 1, 1, reduce<&Sample::sd, 2>},
    {"log_sum_exp", 1, 1, reduce<&Sample::log_sum_exp, 1>},
    {"min", 1, 2, extreme<&Sample::min, math::Fn::min>},
    {"max", 1, 2, extreme<&Sample::max, math::Fn::max>},
    {"center", 1, 1, rescale_columns<false>},
    {"standardize", 1, 1, rescale_columns<true>},
};

}  // namespace

std::span<const Builtin> summary_functions() { return table; }

}  // namespace bmi::model
