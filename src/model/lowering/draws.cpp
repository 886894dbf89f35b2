#include "model/lowering/draws.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "dist/ignorance/jeffreys.hpp"
#include "model/lowering/convert.hpp"
#include "model/lowering/distributions.hpp"
#include "model/lowering/expressions.hpp"
#include "model/lowering/limits.hpp"
#include "model/lowering/names.hpp"
#include "model/lowering/target.hpp"
#include "syntax/walk.hpp"

namespace bmi::model {
namespace {

std::shared_ptr<const DistributionCall> lower_right_side(const Scope& at, const syntax::Expr& right) {
  Value value = lower(at, right);
  if (!value.distribution)
    fail(right.span, "the right of '~' must be a distribution", "to define a value, use '='");
  return std::move(value.distribution);
}

Shape batch_shape(const Scope& at, const DistributionCall& call, const Layout& layout) {
  Shape batch = at.shape(layout.axes, layout.per_pass);
  if (is_ordered(call)) batch.pop_back();
  return batch;
}

/// Adds the site of a new parameter, and gives its value.
Expr add_prior(const Scope& at, const std::string& name, const DistributionCall& call, const Layout& layout,
               const Axes& event, Span target, Span where) {
  dist::Distribution prior = instantiate_prior(at, call, layout, target);
  Shape shape = at.shape(layout.axes, layout.per_pass);
  for (const Axis& axis : event) shape.push_back(axis.size);
  check_size(shape, where);
  at.context.parameter_elements += size_of(shape);
  if (at.context.parameter_elements > limit::parameter_elements) {
    fail(where, format("this makes {} parameters, and the limit is {}", at.context.parameter_elements,
                       limit::parameter_elements));
  }
  const Expr value = at.graph().input(shape, parameter_range(at.graph(), prior, call.where));
  at.context.model.sites.push_back(
      {Site::Role::latent, name, where, batch_shape(at, call, layout), value, std::move(prior)});
  return value;
}

void declare_whole(const Scope& at, const std::string& name, Span target, const syntax::Expr& right,
                   Span where) {
  if (at.locals) {
    fail(target, format("'{}' would be given again in every pass of the loop", name),
         format("give it one element a pass, as in {}[i] ~ …, or move it out of the loop", name));
  }
  const auto call = lower_right_side(at, right);
  const Layout layout = batch_layout(at, *call);
  const Axes event = event_axes(at, *call);
  Value value{add_prior(at, name, *call, layout, event, target, where), layout.axes};
  value.axes.insert(value.axes.end(), event.begin(), event.end());
  Symbol& symbol = declare(at, name, target);
  symbol.value = std::move(value);
  symbol.is_parameter = true;
}

void declare_piece(Target& piece, const std::string& name, Span target, const syntax::Expr& right,
                   Span where) {
  const Scope at = piece.scope();
  const auto call = lower_right_side(at, right);
  const Layout layout = piece.layout(batch_layout(at, *call));
  const Axes event = event_axes(at, *call);
  piece.give(layout, event, add_prior(at, name, *call, layout, event, target, where)).is_parameter = true;
}

/// False if `left` is not a new name or new elements.
bool declare_parameter(const Scope& at, const syntax::Expr& left, const syntax::Expr& right, Span where) {
  const std::string* name = syntax::target_name(left);
  const Symbol* symbol = name ? find_symbol(at, *name) : nullptr;
  const auto* index = std::get_if<syntax::Index>(&left.node);
  if (name && !is_local(at, *name)) {
    if (!index && !symbol) {
      declare_whole(at, *name, left.span, right, where);
      return true;
    }
    if (index && (!symbol || symbol->array)) {
      Target piece(at, *index, left.span);
      if (!piece.is_given()) {
        declare_piece(piece, *name, left.span, right, where);
        return true;
      }
    }
  }
  return false;
}

[[noreturn]] void fail_not_data(const Scope& at, const syntax::Expr& left) {
  const std::string* name = syntax::target_name(left);
  const Symbol* symbol = name ? find_symbol(at, *name) : nullptr;
  if (symbol && symbol->is_parameter) {
    fail(left.span, format("'{}' is given twice", left.span.text()),
         "a parameter has one prior; to multiply in another density, use factor log_density(d, x)",
         {{symbol->where.locate(), "it is first given here"}});
  }
  fail(left.span, "the left of '~' must be data or a new name, and this depends on parameters",
       format("to add its density with no Jacobian, write factor log_density(…, {})", left.span.text()));
}

/// `upper = time` looks like a way to say where the censored times are, and censors them all.
void note_if_all_censored(const Scope& at, const DistributionCall& call, Expr outcome, Span left) {
  if (call.family->name != "censored" || outcome->op != graph::Op::data || outcome->size < 2) return;
  if (call.args[1].expr != outcome) return;
  at.context.note(
      format("Every value of {0} is censored, since it is its own bound. If some are exact, write upper = "
             "if(event, inf, {0}).",
             left.text()));
}

void observe(const Scope& at, const syntax::Expr& left, const syntax::Expr& right, Span where) {
  const Value written = lower(at, left);
  require_array(written, left.span);
  if (is_carried(at, written.expr)) throw NeedsEarlierPasses{};
  if (written.expr->varies) fail_not_data(at, left);
  if (const std::string* name = syntax::target_name(left);
      name && !is_local(at, *name) && !depends_on_data(written.expr) && written.size() > 0 &&
      written.axes.empty() && !written.per_pass) {
    fail(left.span, format("'{}' already has a value, and it is not data", *name),
         format("to observe it, write data {} = …; to make it a parameter, remove its definition", *name));
  }
  const auto call = lower_right_side(at, right);
  const Value outcome = as_outcome(at, *call, written, left.span);
  note_if_all_censored(at, *call, outcome.expr, left.span);
  const Layout layout{layout_of(outcome).axes, at.frame != nullptr};
  dist::Distribution likelihood = instantiate(at, *call, layout, left.span);
  at.context.model.sites.push_back(
      {Site::Role::observed, std::string(left.span.text()), where, batch_shape(at, *call, layout),
       spread_fully(at, outcome, layout, left.span, left.span), std::move(likelihood)});
}

}  // namespace

graph::Range parameter_range(graph::Graph& graph, const dist::Distribution& prior, Span where) {
  using Kind = dist::Support::Kind;
  const dist::Support support = dist::support(graph, prior);
  if (support.has_atoms) {
    fail(where,
         format("this {} puts mass on single points of a continuous range, so it cannot be a prior",
                prior.family->name),
         "to restrict a parameter's range, use truncated");
  }
  graph::Range range{.whole = support.kind == Kind::integer || support.kind == Kind::counts};
  if (support.kind == Kind::simplex) range = {0, 1};
  if (support.kind == Kind::correlation) range = {-1, 1};
  if (support.lower) range.lower = std::max(range.lower, support.lower->range.lower);
  if (support.upper) range.upper = std::min(range.upper, support.upper->range.upper);
  return range;
}

void lower_draw(const Scope& at, const syntax::Draw& draw, Span where) {
  if (draw.targets.size() > 1 && !dist::is_jeffreys(*lower_right_side(at, draw.distribution)->family))
    fail(draw.targets[1].span, "a distribution describes one name at a time", "give each its own statement");
  for (const syntax::Expr& left : draw.targets) {
    if (!declare_parameter(at, left, draw.distribution, where)) observe(at, left, draw.distribution, where);
  }
}

}  // namespace bmi::model
