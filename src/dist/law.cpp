#include "dist/law.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "dist/conditions.hpp"
#include "dist/guarded.hpp"
#include "dist/inversion.hpp"

namespace bmi::dist {
namespace {

std::vector<std::unique_ptr<Law>> laws_of_parts(const Arguments& args) {
  std::vector<std::unique_ptr<Law>> laws;
  for (const Distribution& part : args.distribution.parts) laws.push_back(law_of(args.graph, part));
  return laws;
}

}  // namespace

Expr Arguments::operator[](std::string_view name) const {
  const auto& parameters = distribution.family->parameters;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].name == name) return distribution.args[i];
  }
  fail_internal("a distribution asked for an argument that it does not have");
}

std::unique_ptr<Law> law_of(Graph& graph, const Distribution& d) {
  ensure(d.args.size() == d.family->parameters.size(), "a distribution has one argument for each parameter");
  return d.family->law({graph, d});
}

Law::Law(const Arguments& arguments) : args(arguments), parts(laws_of_parts(arguments)) {}
Law::~Law() = default;

Expr Law::quantile(Expr p) const { return invert_cdf(*this, p); }
Expr Law::draw(const Noise& noise) const { return quantile(noise.uniform()); }
Squares Law::information(const Differential&) const { return {}; }

Requirements Law::requirements() const {
  Requirements all;
  for (const auto& part : parts) append(all, argument_requirements(*part));
  return all;
}

Requirements Law::outcome_requirements(Expr x) const { return in_support(*this, support(), x); }
std::string Law::misfit() const { return {}; }

bool Law::is_normalised() const {
  return std::ranges::all_of(parts, [](const auto& part) { return part->is_normalised(); });
}

bool Law::has_cdf() const {
  return is_normalised() && std::ranges::all_of(parts, [](const auto& part) { return part->has_cdf(); });
}

Shape Law::event_shape() const {
  const Distribution& d = args.distribution;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    const std::size_t rank = rank_of(d.family->parameters[i].domain);
    if (rank == d.family->event_rank) return trailing_axes(d.args[i]->shape, rank);
  }
  return {};
}

Shape Law::batch_shape() const {
  const Distribution& d = args.distribution;
  Shape batch;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    batch = longer(batch, leading_axes(d.args[i]->shape, rank_of(d.family->parameters[i].domain)));
  }
  for (const auto& part : parts) batch = longer(batch, part->batch_shape());
  return batch;
}

std::optional<LocationScale> Law::location_scale() const { return std::nullopt; }
std::string Law::name() const { return std::string(args.distribution.family->name); }

Support Law::outcomes(Support::Kind kind, Operand lower, Operand upper) const {
  return {kind, lower.in(args.graph), upper.in(args.graph)};
}

Support Law::reals(Operand lower, Operand upper) const { return outcomes(Support::Kind::real, lower, upper); }
Support Law::integers(Operand lower, Operand upper) const {
  return outcomes(Support::Kind::integer, lower, upper);
}

Requirement Law::outcome_must(std::string_view what, Expr holds, Expr x) const {
  return {holds, x, format("an outcome of {} must {}", name(), what)};
}

Requirement Law::bounds_in_order() const {
  const Expr lower = args["lower"];
  const Expr upper = args["upper"];
  const bool may_meet = support().kind == Support::Kind::integer;
  return {may_meet ? lower <= upper : is_below(lower, upper), lower,
          format("the lower bound of {} must be {} its upper bound", name(), may_meet ? "at most" : "below")};
}

Requirements Law::in_support_off_zero(Expr x, Operand shape) const {
  const auto [value, power] = aligned(x, shape.in(args.graph));
  const Expr holds = or_is_one(is_below(0, value), power);
  Requirements all = Law::outcome_requirements(x);
  all.push_back(outcome_must("be positive", all_last(holds, event_shape().size()), x));
  return all;
}

bool LawWithoutCdf::has_cdf() const { return false; }
Expr LawWithoutCdf::log_cdf(Expr) const {
  fail_internal("a distribution was asked for a cdf that it does not have");
}
Expr LawWithoutCdf::log_ccdf(Expr x) const { return log_cdf(x); }

Support LocationScaleLaw::support() const { return reals(); }
std::optional<LocationScale> LocationScaleLaw::location_scale() const {
  return LocationScale{location, scale};
}
Expr LocationScaleLaw::standardise(Expr x) const { return over(x - location, scale); }

Squares LocationScaleLaw::symmetric_information(const Differential& d, double in_location,
                                                double in_log_scale) const {
  return {{std::log(in_location) - 2 * log(scale), d(location)}, {std::log(in_log_scale), d(log(scale))}};
}

}  // namespace bmi::dist
