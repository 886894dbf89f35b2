#include "target/narrow.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/diagnostic.hpp"
#include "exec/program.hpp"
#include "graph/affine.hpp"
#include "graph/build.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::target {
namespace {

using graph::Expr;
using graph::infinity;
using math::Fn;
using Kind = dist::Support::Kind;

/// Why a parameter is confined.
struct Cause {
  const model::Site* site = nullptr;
  std::string description;
  bool from_data = false;
};

/// The bounds on one side of a site's elements, as lower bounds on `sign` times each.
struct Side {
  double sign = 1;
  std::vector<double> fixed;
  Expr moving;  ///< A further bound that depends on other parameters.
  bool narrowed = false;

  Side(double side, Expr value, Expr bound) : sign(side), fixed(value->size, -infinity) {
    if (!bound) return;
    if (bound->varies) {
      moving = sign * bound;
      fixed.assign(value->size, moving->range.lower);
    } else {
      fixed = exec::evaluate(graph::broadcast(sign * bound, value->shape))->copy();
    }
  }

  Expr bound(Expr value) const {
    const Expr known = value->graph->constant(value->shape, fixed);
    if (!moving) return sign * known;
    const bool known_binds = std::ranges::any_of(fixed, [&](double x) { return x > moving->range.lower; });
    return sign * (known_binds ? max(moving, known) : moving);
  }
};

struct Unknown {
  const model::Site* site;
  dist::Support support;
  Side lower;
  Side upper;
  Cause last_cause;    ///< The latest to narrow it.
  Cause domain_cause;  ///< The first argument whose domain narrowed it.

  bool has_bounds() const {
    return support.kind == Kind::real || support.kind == Kind::real_vector || is_whole() || ascends();
  }
  bool is_whole() const { return support.kind == Kind::integer; }
  bool ascends() const { return support.kind == Kind::ascending; }
  Side& side(double coefficient) { return coefficient > 0 ? lower : upper; }
};

class Narrowing {
 public:
  explicit Narrowing(const model::Model& model) {
    for (const model::Site& site : model.sites) {
      if (site.role != model::Site::Role::latent) continue;
      const dist::Support support = dist::support(*model.graph, site.distribution);
      index_[site.value] = unknowns_.size();
      unknowns_.push_back({&site, support, {1, site.value, support.lower}, {-1, site.value, support.upper}});
    }
  }

  void apply(const model::Site& site) {
    if (site.role == model::Site::Role::factor)
      return require_guard_of(site.log_density, {&site, "this factor is finite nowhere else", true});
    for (const dist::Requirement& need : dist::requirements(site.distribution)) {
      require(need.holds, {&site, need.description});
    }
    require_of_arguments(site, site.distribution);
    if (site.role != model::Site::Role::observed) return;
    for (const dist::Requirement& need : dist::outcome_requirements(site.distribution, site.value)) {
      require(need.holds, {&site, need.description, true});
    }
  }

  Supports finish() const {
    Supports result;
    for (const Unknown& unknown : unknowns_) {
      check_not_empty(unknown);
      dist::Support& support = result.of_unknowns.emplace_back(unknown.support);
      if (unknown.lower.narrowed) support.lower = unknown.lower.bound(unknown.site->value);
      if (unknown.upper.narrowed) support.upper = unknown.upper.bound(unknown.site->value);
      if (const Cause& cause = unknown.domain_cause; cause.site) {
        if (!result.overreaching) result.overreaching = unknown.site;
        result.notes.push_back(
            format("The prior of {} reaches values that line {} rules out ({}); the density "
                   "is zero there.",
                   unknown.site->name, cause.site->where.locate().line, cause.description));
      }
    }
    return result;
  }

 private:
  /// Element `element` of an unknown, times `coefficient`.
  struct Term {
    Unknown* unknown;
    std::size_t element;
    double coefficient;
  };

  /// Rows of an inequality, each with its coefficient of the parameter that it bounds.
  struct Rows {
    Positions positions;
    std::vector<double> coefficients;
  };

  void require(Expr holds, const Cause& cause) {
    if (!holds->varies) return;
    if (is_call(holds, Fn::logical_and) || holds->op == graph::Op::broadcast ||
        holds->op == graph::Op::reshape) {
      for (const Expr part : holds->args) require(part, cause);
    } else if (is_call(holds, Fn::less) || is_call(holds, Fn::less_equal)) {
      const Expr slack = holds->args[1] - holds->args[0];
      if (slack->range.lower < 0) require_non_negative(slack, cause);
    }
  }

  /// As in log_density(weibull(k, s), y - threshold).
  void require_guard_of(Expr term, const Cause& cause) {
    while (term->op == graph::Op::reshape || term->op == graph::Op::sum_last) term = term->args[0];
    if (is_call(term, Fn::select) && graph::uniform_value(term->args[2]) == -infinity)
      require(term->args[0], cause);
  }

  void require_non_negative(Expr slack, const Cause& cause) {
    const std::vector<Expr> inputs = graph::inputs_of(slack);
    const std::optional<graph::Affine> form = graph::affine_form(slack, inputs);
    if (!form) return;
    const Values offsets = exec::evaluate(form->offset);
    const Values coefficients = exec::evaluate(form->coefficients);
    std::vector<Term> columns;
    for (const Expr input : inputs) {
      for (std::size_t i = 0; i < input->size; ++i) columns.push_back({&unknowns_[index_.at(input)], i, 1});
    }

    // A wall that moved with a discrete parameter could not stay once that was summed out.
    const bool may_move = std::ranges::none_of(inputs, [](Expr input) { return input->range.whole; });
    std::map<std::pair<Unknown*, bool>, Rows> shared;
    for (std::size_t k = 0; k < form->rows.size();) {
      const std::int32_t row = form->rows[k];
      std::size_t terms = 0;
      Term last{};
      for (; k < form->rows.size() && form->rows[k] == row; ++k) {
        if ((*coefficients)[k] == 0) continue;
        last = columns[form->columns[k]];
        last.coefficient = (*coefficients)[k];
        ++terms;
      }
      if (terms == 0 || !last.unknown->has_bounds() || !std::isfinite((*offsets)[row])) continue;
      if (terms == 1) {
        confine(last, (*offsets)[row], cause);
      } else if (may_move && cause.from_data && last.unknown->site->value->shape.empty()) {
        // Posteriors pile up against the walls that data make, so these are worth a bound that moves. A
        // domain's wall is usually far away, and following it would only bend the posterior.
        Rows& rows = shared[{last.unknown, last.coefficient > 0}];
        rows.positions.push_back(row);
        rows.coefficients.push_back(std::abs(last.coefficient));
      }
    }
    for (const auto& [key, rows] : shared) confine_given_others(*key.first, key.second ? 1 : -1, slack, rows);
  }

  /// term + offset >= 0.
  static void confine(const Term& term, double offset, const Cause& cause) {
    Unknown& unknown = *term.unknown;
    Side& side = unknown.side(term.coefficient);
    const double bound = -offset / std::abs(term.coefficient);
    if (!(bound > side.fixed[term.element])) return;
    side.fixed[term.element] = bound;
    side.narrowed = true;
    unknown.last_cause = cause;
    if (!cause.from_data && !unknown.domain_cause.site) unknown.domain_cause = cause;
  }

  static void confine_given_others(Unknown& unknown, double sign, Expr slack, const Rows& rows) {
    graph::Graph& graph = *slack->graph;
    graph::Substitution at_zero;
    at_zero.replace(unknown.site->value, graph.constant(0));
    const Shape shape{rows.positions.size()};
    const Expr rest = graph::restrict_to(at_zero(slack), rows.positions, shape);
    const Expr bound = max_last(-rest / graph.constant(shape, rows.coefficients));
    Side& side = unknown.side(sign);
    side.moving = side.moving ? max(side.moving, bound) : bound;
    side.narrowed = true;
  }

  /// What the listed requirements hide: those on a vector come reduced to one condition, and a root is taken
  /// to be positive.
  void require_of_arguments(const model::Site& site, const dist::Distribution& d) {
    for (std::size_t i = 0; i < d.args.size(); ++i) {
      const dist::Parameter& parameter = d.family->parameters[i];
      const auto must = [&](std::string_view what) {
        return Cause{&site, format("the {} of {} must {}", parameter.name, d.family->name, what)};
      };
      if (is_call(d.args[i], Fn::sqrt)) require(d.args[i]->args[0] >= 0, must("be a number"));
      switch (parameter.domain) {
        case dist::Domain::positive_vector: require(d.args[i] > 0, must("be positive")); break;
        case dist::Domain::simplex: require(d.args[i] >= 0, must("not be negative")); break;
        case dist::Domain::ascending: require_order(d.args[i], must("be in ascending order")); break;
        default: break;
      }
    }
    for (const dist::Distribution& part : d.parts) require_of_arguments(site, part);
  }

  void require_order(Expr vector, const Cause& cause) {
    const auto found = index_.find(vector);
    if (found == index_.end()) return;
    Unknown& unknown = unknowns_[found->second];
    if (!unknown.has_bounds() || unknown.ascends()) return;
    unknown.support.kind = Kind::ascending;
    unknown.domain_cause = cause;
  }

  static void check_not_empty(const Unknown& unknown) {
    const Cause& cause = unknown.last_cause;
    if (!cause.site) return;
    for (std::size_t i = 0; i < unknown.lower.fixed.size(); ++i) {
      const double lower = unknown.lower.fixed[i] + 0.0;  // Not "-0".
      const double upper = 0.0 - unknown.upper.fixed[i];
      if (lower < upper || (lower == upper && unknown.is_whole())) continue;
      const std::string& name = unknown.site->name;
      fail(
          unknown.site->where,
          format("no value of {} is possible: it would have to be above {} and below {}", name, lower, upper),
          format("give {} a prior that reaches the values that {}", name,
                 cause.from_data ? "the data need" : "its uses allow"),
          {{cause.site->where.locate(), cause.description}});
    }
  }

  std::vector<Unknown> unknowns_;
  std::unordered_map<Expr, std::size_t> index_;
};

}  // namespace

Supports narrowed_supports(const model::Model& model) {
  Narrowing narrowing(model);
  for (const model::Site& site : model.sites) narrowing.apply(site);
  return narrowing.finish();
}

}  // namespace bmi::target
