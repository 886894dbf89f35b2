#include "model/lowering/feedback.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

#include "exec/program.hpp"
#include "graph/ops.hpp"
#include "model/lowering/outcome_names.hpp"
#include "model/positions.hpp"
#include "model/sites.hpp"

namespace bmi::model {
namespace {

using graph::Op;
using math::Fn;

Positions first_positions(std::size_t count) {
  Positions positions(count);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

Expr picked(Expr x, const Positions& positions) { return graph::gather(x, positions, {positions.size()}); }

/// The argument `which` of a function that is one to one in it, given its `result` and any `other` argument.
Expr undo(Fn fn, std::size_t which, Expr result, Expr other) {
  switch (fn) {
    case Fn::add: return result - other;
    case Fn::subtract: return which == 0 ? result + other : other - result;
    case Fn::multiply: return result / other;
    case Fn::divide: return which == 0 ? result * other : other / result;
    case Fn::negate: return -result;
    case Fn::sqrt: return square(result);
    case Fn::exp: return log(result);
    case Fn::log: return exp(result);
    case Fn::log1p: return expm1(result);
    case Fn::log2: return exp(result * std::numbers::ln2);
    case Fn::log10: return exp(result * std::numbers::ln10);
    case Fn::logit: return inv_logit(result);
    case Fn::probit: return inv_probit(result);
    default: return {};
  }
}

/// Works out which cells some drawn values stand for, and puts them there.
class Filler {
 public:
  explicit Filler(const Context& context) : context_(context) {}

  /// The vector `drawn` is the elements `at` of `x`.
  void trace(Expr x, Positions at, Expr drawn) {
    if (at.empty() || x->op == Op::constant) return;
    if (x->op == Op::reshape) return trace(x->args[0], std::move(at), drawn);
    if (x->op == Op::gather) {
      for (std::int32_t& element : at) element = (*x->positions)[element];
      return trace(x->args[0], std::move(at), drawn);
    }
    if (x->op == Op::concat) return trace_parts(x, at, drawn);
    if (x->op == Op::elementwise && trace_argument(x, at, drawn)) return;
    record(x, at, drawn);
    if (x->op == Op::elementwise && context_.replaces_outcomes) trace_label(x, at, drawn);
    if (const auto found = context_.category_columns.find(x); found != context_.category_columns.end()) {
      const auto& [column, written] = found->second;
      record(column, at, graph::lookup(written, drawn - 1));
    }
  }

  void fill(Generative& generative) const {
    graph::Substitution substitution;
    for (const auto& [id, filling] : fillings_) {
      const Expr whole = filling.parts[0];
      const Expr filled = graph::gather(graph::concat(filling.parts), filling.source, whole->shape);
      substitution.replace(whole, filled);
      if (whole->op == Op::data) list(whole, filled, generative.data);
    }
    for (Site& site : generative.model.sites) substitute(site, substitution);
    for (Variable& variable : generative.model.variables) variable.value = substitution(variable.value);
  }

 private:
  /// An array and then the draws that replace some of it, and where each element is among all theirs.
  struct Filling {
    std::vector<Expr> parts;
    Positions source;
    std::size_t total = 0;
  };

  void record(Expr x, const Positions& at, Expr drawn) {
    Filling& filling = fillings_[x->id];
    if (filling.parts.empty()) filling = {{x}, first_positions(x->size), x->size};
    filling.parts.push_back(drawn);
    for (const std::int32_t element : at)
      filling.source[element] = static_cast<std::int32_t>(filling.total++);
  }

  void trace_parts(Expr x, const Positions& at, Expr drawn) {
    std::int32_t first = 0;
    for (const Expr part : x->args) {
      const std::int32_t end = first + static_cast<std::int32_t>(part->size);
      Positions in_part;
      Positions in_drawn;
      for (std::int32_t i = 0; i < std::ssize(at); ++i) {
        if (at[i] < first || at[i] >= end) continue;
        in_part.push_back(at[i] - first);
        in_drawn.push_back(i);
      }
      trace(part, std::move(in_part), picked(drawn, in_drawn));
      first = end;
    }
  }

  /// Undoes a function such as the log in `log(y)`. Of two arrays of data, it solves for the first.
  bool trace_argument(Expr x, const Positions& at, Expr drawn) {
    const auto is_data = [&](Expr arg) { return arg->size == x->size && depends_on_data(arg); };
    const auto which = static_cast<std::size_t>(std::ranges::find_if(x->args, is_data) - x->args.begin());
    if (which == x->args.size() || x->args.size() > 2) return false;
    Expr other = x->args.size() == 2 ? x->args[1 - which] : Expr();
    if (other && !other->shape.empty()) other = picked(other, at);
    const Expr argument = undo(x->fn, which, drawn, other);
    if (argument) trace(x->args[which], at, argument);
    return !!argument;
  }

  /// `voted == "yes"` tells the label of a column that has only two.
  void trace_label(Expr x, const Positions& at, Expr drawn) {
    if (x->fn != Fn::equal && x->fn != Fn::not_equal) return;
    const std::size_t which = depends_on_data(x->args[0]) ? 0 : 1;
    const Expr column = View::of(x->args[which]).base;
    const std::optional<double> code = graph::uniform_value(x->args[1 - which]);
    if (column->op != Op::data || !(code == 0.0 || code == 1.0)) return;
    const auto symbol = context_.symbols.find(context_.cells.origin(column).name);
    if (symbol == context_.symbols.end()) return;
    if (const LevelsPtr& levels = symbol->second.value.levels; levels && levels->size() == 2)
      trace(x->args[which], at, (code == 1.0) == (x->fn == Fn::equal) ? drawn : 1 - drawn);
  }

  /// A categorical outcome's places stand for the column, whose own leaf holds codes of no meaning outside.
  void list(Expr leaf, Expr filled, std::vector<Variable>& data) const {
    const std::string& name = context_.cells.origin(leaf).name;
    const auto symbol = context_.symbols.find(name);
    const bool is_categorical = std::ranges::any_of(
        context_.category_columns, [&](const auto& entry) { return entry.second.first == leaf; });
    if (symbol == context_.symbols.end() || symbol->second.array || is_categorical) return;
    Variable variable{.name = name, .where = symbol->second.where, .value = filled};
    for (const Axis& axis : symbol->second.value.axes) variable.axes.push_back(axis.labels());
    data.push_back(std::move(variable));
  }

  const Context& context_;
  std::map<std::uint32_t, Filling> fillings_;  ///< By the id of the array.
};

/// A bound such as `if(event, inf, time)` records how an outcome was seen, and is no part of how it arises.
void uncensor(Site& site, Outcome& outcome) {
  dist::Distribution& d = site.distribution;
  if (d.family->name != "censored") return;
  std::vector<Expr> cells = graph::topological_order({&site.value, 1});
  std::erase_if(cells, [](Expr x) { return x->op != Op::data; });
  const auto take = [&](Expr& bound, double none) {
    if (bound->varies || graph::dependents({&bound, 1}, cells).empty()) return Expr();
    return std::exchange(bound, bound->graph->constant(none));
  };
  outcome.lower = take(d.args[0], -graph::infinity);
  outcome.upper = take(d.args[1], graph::infinity);
}

/// The members of a site's batch that have their whole outcome, and then those that lack some of it.
std::array<Positions, 2> by_presence(Cells& cells, const Site& site) {
  const Positions& missing = cells.missing_in(site.value);
  const std::size_t members = size_of(site.batch);
  const std::size_t width = missing.size() / members;
  std::array<Positions, 2> groups;
  for (std::size_t member = 0; member < members; ++member) {
    const bool lacks_some = std::ranges::any_of(std::span(missing).subspan(member * width, width),
                                                [](std::int32_t cell) { return cell >= 0; });
    groups[lacks_some ? 1 : 0].push_back(static_cast<std::int32_t>(member));
  }
  return groups;
}

class Builder {
 public:
  Builder(Context& context, Feedback feedback) : context_(context), feedback_(feedback), filler_(context) {}

  Generative build() && {
    std::vector<Site> sites = std::exchange(context_.model.sites, {});
    result_.model = std::move(context_.model);
    for (Site& site : sites) {
      result_.has_factor |= site.role == Site::Role::factor;
      if (site.role == Site::Role::observed) add_observed(site);
      if (site.role == Site::Role::latent) result_.model.sites.push_back(std::move(site));
    }
    filler_.fill(result_);
    return std::move(result_);
  }

 private:
  void add_observed(const Site& site) {
    const OutcomeNames names = name_outcomes(context_, site);
    const std::array groups = by_presence(context_.cells, site);
    if (feedback_ == Feedback::all || groups[0].empty() || groups[1].empty()) return add(site, names);
    for (const Positions& members : groups) {
      const std::size_t width = site.value->size / size_of(site.batch);
      add(restrict_to(site, members), names.restricted_to(row_positions(members, width)));
    }
  }

  /// NaN where a cell is missing, which a left side such as `y > 0` would hide.
  Values observed_values(Expr value) const {
    Values all = exec::evaluate(value);
    const Positions& missing = context_.cells.missing_in(value);
    if (missing.empty()) return all;
    std::vector<double> values = all->copy();
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (missing[i] >= 0) values[i] = std::nan("");
    }
    return share(std::move(values));
  }

  void add(Site site, OutcomeNames names) {
    graph::Graph& graph = *result_.model.graph;
    Outcome outcome{.observed = observed_values(site.value), .names = std::move(names)};
    uncensor(site, outcome);
    using Kind = dist::Support::Kind;
    const Kind kind = dist::support(graph, site.distribution).kind;
    if (kind == Kind::counts) outcome.totals = graph::sum_last(site.value);
    outcome.value = graph.input(site.value->shape, {.whole = kind == Kind::integer || kind == Kind::counts});

    Positions fed = first_positions(site.value->size);
    if (feedback_ == Feedback::missing) {
      const Positions& missing = context_.cells.missing_in(site.value);
      std::erase_if(fed, [&](std::int32_t element) { return missing.empty() || missing[element] < 0; });
    }
    filler_.trace(site.value, fed, picked(outcome.value, fed));

    site.role = Site::Role::latent;
    site.value = outcome.value;
    result_.model.sites.push_back(std::move(site));
    result_.outcomes.push_back(std::move(outcome));
  }

  Context& context_;
  Feedback feedback_;
  Filler filler_;
  Generative result_;
};

}  // namespace

Generative draw_outcomes(Context& context, Feedback feedback) { return Builder(context, feedback).build(); }

void check_drawable(Cells& cells, Site site, Checked& checked) {
  for_each_argument(site.distribution, [&](Expr& arg, std::size_t) {
    cells.require_present(arg, site.where);
    check_defined(cells, arg, site.where, checked);
  });
  check_arguments(cells, site.distribution, site.where, checked);
}

}  // namespace bmi::model
