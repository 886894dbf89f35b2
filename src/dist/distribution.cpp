#include "dist/distribution.hpp"

#include <algorithm>

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "dist/conditions.hpp"
#include "dist/guarded.hpp"
#include "exec/program.hpp"

namespace bmi::dist {
namespace {

Graph* graph_of(const Distribution& d) {
  if (!d.args.empty()) return d.args.front()->graph;
  for (const Distribution& part : d.parts) {
    if (Graph* graph = graph_of(part)) return graph;
  }
  return nullptr;
}

/// Puts a question to the law of `d`. With no arguments it has no graph, and the answer holds no expression.
template <typename Question>
auto ask(const Distribution& d, Question question) {
  if (Graph* graph = graph_of(d)) return question(*law_of(*graph, d));
  Graph spare;
  return question(*law_of(spare, d));
}

/// `value` with one element for each member of the batch that the arguments and `x` make together.
Expr per_member(const Law& law, Expr x, Expr value) {
  const std::size_t rank = law.event_shape().size();
  return broadcast(value, longer(law.batch_shape(), leading_axes(x->shape, rank)));
}

Expr cdf_function(const Distribution& d, Expr (*function)(const Law&, Expr), Expr x) {
  const auto law = law_of(*x->graph, d);
  ensure(law->has_cdf(), "only a distribution with a cdf is asked for it");
  return per_member(*law, x, guard(argument_requirements(*law), function(*law, x), not_a_number));
}

/// The vectors and matrices among the arguments must all have one size.
std::string size_misfit(const Distribution& d) {
  const Parameter* first = nullptr;
  std::size_t size = 0;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const Parameter& parameter = d.family->parameters[i];
    const std::size_t rank = rank_of(parameter.domain);
    if (rank == 0) continue;
    const std::string subject = format("the {} of {}", parameter.name, d.family->name);
    const Shape axes = trailing_axes(d.args[i]->shape, rank);
    if (axes.size() < rank) return format("{} must be a {}", subject, rank == 1 ? "vector" : "matrix");
    if (axes.front() != axes.back()) {
      return format("{} must be a square matrix, but is {} by {}", subject, axes.front(), axes.back());
    }
    if (axes.back() == 0) return format("{} must not be empty", subject);
    if (first && axes.back() != size) {
      return format("{} has size {}, but its {} has size {}", subject, axes.back(), first->name, size);
    }
    first = &parameter;
    size = axes.back();
  }
  return {};
}

Expr copy_values(Graph& graph, Expr x) { return graph.data(x->shape, exec::evaluate(x)); }

Distribution copy_values(Graph& graph, const Distribution& d) {
  Distribution copy{.family = d.family, .length = d.length};
  for (const Expr arg : d.args) {
    const auto value = uniform_value(arg);
    copy.args.push_back(value ? broadcast(graph.constant(*value), arg->shape) : copy_values(graph, arg));
  }
  for (const Distribution& part : d.parts) copy.parts.push_back(copy_values(graph, part));
  return copy;
}

}  // namespace

Distribution named(std::string_view name, std::vector<Expr> args, std::vector<Distribution> parts) {
  return {families_named(name).front(), std::move(args), std::move(parts)};
}

std::string misfit(const Distribution& d) {
  for (const Distribution& part : d.parts) {
    if (std::string why = misfit(part); !why.empty()) return why;
  }
  if (std::string why = size_misfit(d); !why.empty()) return why;
  return ask(d, [](const Law& law) { return law.misfit(); });
}

Shape event_shape(const Distribution& d) {
  return ask(d, [](const Law& law) { return law.event_shape(); });
}

Shape batch_shape(const Distribution& d) {
  return ask(d, [](const Law& law) { return law.batch_shape(); });
}

Support support(Graph& graph, const Distribution& d) {
  Support found = law_of(graph, d)->support();
  if (is_always(found.lower <= -infinity)) found.lower = {};
  if (is_always(found.upper >= infinity)) found.upper = {};
  return found;
}

std::vector<Requirement> requirements(const Distribution& d) { return ask(d, argument_requirements); }

std::vector<Requirement> outcome_requirements(const Distribution& d, Expr x) {
  const auto law = law_of(*x->graph, d);
  Requirements all;
  append(all, law->outcome_requirements(x));
  if (std::ranges::any_of(d.args, [](Expr arg) { return arg->varies; })) return all;
  // This catches what no support shows, such as a count at a rate of 0.
  if (const Expr density = law->log_density(x); !density->varies) {
    append(all, {{density > -infinity, x,
                  format("an outcome of {} must have a probability above 0", law->name())}});
  }
  return all;
}

Expr log_density(const Distribution& d, Expr x) {
  const auto law = law_of(*x->graph, d);
  Requirements all = argument_requirements(*law);
  append(all, law->outcome_requirements(x));
  return per_member(*law, x, guard(all, law->log_density(x)));
}

Expr unguarded_log_density(const Distribution& d, Expr x) {
  const auto law = law_of(*x->graph, d);
  return per_member(*law, x, law->log_density(x));
}

bool has_cdf(const Distribution& d) {
  return ask(d, [](const Law& law) { return law.has_cdf(); });
}

Expr log_cdf(const Distribution& d, Expr x) { return cdf_function(d, guarded_log_cdf, x); }
Expr log_ccdf(const Distribution& d, Expr x) { return cdf_function(d, guarded_log_ccdf, x); }
Expr quantile(const Distribution& d, Expr p) { return cdf_function(d, guarded_quantile, p); }

std::optional<LocationScale> location_scale(const Distribution& d) {
  return ask(d, [](const Law& law) { return law.location_scale(); });
}

// The location is a family's first real parameter, and the scale its next.
Distribution standardised(Distribution d) {
  const auto& parameters = d.family->parameters;
  const auto found = std::ranges::find_if(parameters, [](const Parameter& parameter) {
    return parameter.domain == Domain::real || parameter.domain == Domain::real_vector;
  });
  const auto location = static_cast<std::size_t>(found - parameters.begin());
  Graph& graph = *d.args[location]->graph;
  const Shape event = event_shape(d);
  d.args[location] = filled(graph, 0, event);
  d.args[location + 1] = event.empty() ? graph.constant(1) : diagonal_matrix(filled(graph, 1, event));
  return d;
}

bool is_normalised(const Distribution& d) {
  return ask(d, [](const Law& law) { return law.is_normalised(); });
}

std::vector<double> draw(const Distribution& d, const Shape& batch, Rng& rng, Expr totals) {
  // The noise goes in a graph of its own, so that it does not live as long as the model.
  Graph scratch;
  const Distribution known = copy_values(scratch, d);
  const auto law = law_of(scratch, known);
  ensure(law->is_normalised(), "only a normalised distribution is drawn from");
  const Noise noise{scratch, rng, batch, totals ? copy_values(scratch, totals) : totals};
  const Shape event = law->event_shape();
  const Expr is_valid = for_elements(all_hold(scratch, argument_requirements(*law)), event);
  return noise.for_elements(event).values(select(is_valid, law->draw(noise), not_a_number))->copy();
}

}  // namespace bmi::dist
