#include "conjugate/prior.hpp"

#include "dist/batch.hpp"
#include "graph/traverse.hpp"

namespace bmi::conjugate {

// The arguments are read, and not recovered from the density, where a shape of 1e-20 is lost beside the 1
// that is taken from it.
std::optional<Layer> as_layer(const model::Site& site) {
  if (site.role != model::Site::Role::latent) return {};
  const dist::Distribution& prior = site.distribution;
  for (const Expr arg : prior.args) {
    if (graph::depends_on(arg, site.value)) return {};
  }
  const auto layer = [&](Layer::Kind kind, graph::Operand first, graph::Operand second) {
    graph::Graph& graph = *site.value->graph;
    return Layer{kind, site.value, dist::for_batch(first.in(graph), site.value->shape), second.in(graph)};
  };
  const auto gamma = [&](graph::Operand shape) {
    const std::string_view given = prior.family->parameters.back().name;
    const Expr last = prior.args.back();
    return layer(Layer::Kind::gamma, shape,
                 given == "rate"   ? last
                 : given == "mean" ? shape / last
                                   : 1 / last);
  };

  const std::string_view name = prior.family->name;
  if (name == "beta") return layer(Layer::Kind::beta, prior.args[0], prior.args[1]);
  if (name == "uniform" && is_number(prior.args[0], 0) && is_number(prior.args[1], 1))
    return layer(Layer::Kind::beta, 1, 1);
  if (name == "gamma") return gamma(prior.args[0]);
  if (name == "exponential") return gamma(1);
  if (name == "chi_square") return layer(Layer::Kind::gamma, prior.args[0] / 2, 0.5);
  if (name == "inv_gamma") return layer(Layer::Kind::inverse_gamma, prior.args[0], prior.args[1]);
  if (name == "dirichlet") return layer(Layer::Kind::dirichlet, prior.args[0], 0);
  return {};
}

}  // namespace bmi::conjugate
