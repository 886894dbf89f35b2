#include "dist/ignorance/jeffreys.hpp"

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "dist/ignorance/profile.hpp"
#include "dist/law.hpp"
#include "exec/program.hpp"

namespace bmi::dist {
namespace {

struct Unresolved : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;

  bool is_normalised() const override { return false; }
  Support support() const override { return reals(); }
  Expr log_density(Expr) const override { fail_internal("jeffreys was asked for a density too early"); }
};

struct Derived : LawWithoutCdf {
  using LawWithoutCdf::LawWithoutCdf;
  Expr lower = args["lower"];
  Expr upper = args["upper"];

  bool is_normalised() const override { return false; }
  Support support() const override { return reals(lower, upper); }
  Expr log_density(Expr) const override { return args["log_density"]; }
};

struct Normalised : Derived {
  using Derived::Derived;

  bool is_normalised() const override { return true; }

  Expr draw(const Noise& noise) const override {
    const Expr table = args["profile"];
    const std::size_t points = table->shape.back();
    const Values heights = exec::evaluate(table);
    const Values lowers = noise.values(lower);
    const Values uppers = noise.values(upper);
    std::vector<double> values(lowers->size());
    for (std::size_t i = 0; i < values.size(); ++i) {
      const auto own = std::span(*heights).subspan(i * points % heights->size(), points);
      values[i] = draw_from_profile(noise.rng, own, {(*lowers)[i], (*uppers)[i]});
    }
    return noise.array(std::move(values));
  }
};

constexpr Parameter formula{"log_density", Domain::bound};

}  // namespace

bool is_jeffreys(const Family& family) { return family.law == make<Unresolved>; }

Distribution derived_prior(Expr lower, Expr upper, Expr log_kernel) {
  static const Family family{"jeffreys", {optional_lower, optional_upper, formula}, make<Derived>};
  return {&family, {lower, upper, log_kernel}};
}

Distribution normalised_prior(Expr lower, Expr upper, Expr log_kernel, Expr parameter) {
  static const Family family{"jeffreys",
                             {optional_lower, optional_upper, formula, {"profile", Domain::real_vector}},
                             make<Normalised>};
  std::optional<Profile> profile = profile_of(log_kernel, parameter, lower, upper);
  if (!profile) return derived_prior(lower, upper, log_kernel);
  Graph& graph = *parameter->graph;
  const Shape table = joined(parameter->shape, {profile->heights.size() / parameter->size});
  return {&family,
          {lower, upper, log_kernel - graph.constant(parameter->shape, std::move(profile->log_masses)),
           graph.constant(table, std::move(profile->heights))}};
}

Distribution without_kernel(Distribution d) {
  if (d.family->law != make<Normalised>) return d;
  for (std::size_t i = 0; i < d.args.size(); ++i) {
    if (d.family->parameters[i].name == formula.name) d.args[i] = d.args[i]->graph->constant(0);
  }
  return d;
}

std::vector<Family> jeffreys_families() {
  return {{"jeffreys", {optional_lower, optional_upper}, make<Unresolved>}};
}

}  // namespace bmi::dist
