// The checks that every distribution gets, against the reference table.

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "dist/ignorance/jeffreys.hpp"
#include "exec/program.hpp"
#include "graph/differentiate.hpp"
#include "graph/ops.hpp"
#include "tests/dist/reference.hpp"

namespace bmi::dist::testing {
namespace {

using graph::infinity;
using Function = Expr (*)(const Distribution&, Expr);

bool is_continuous(Domain domain) {
  return domain != Domain::integer && domain != Domain::count && domain != Domain::size;
}

/// A direction in which an argument can move and stay in its domain.
std::vector<double> direction(Domain domain, const Array& at) {
  std::vector<double> step = at.values;
  const std::size_t size = at.shape.empty() ? 1 : at.shape.back();
  for (std::size_t i = 0; i < step.size(); ++i) {
    const std::size_t antidiagonal = i / size + i % size;
    step[i] *= 1 / static_cast<double>(1 + antidiagonal);
  }
  if (domain == Domain::simplex) step.back() -= std::accumulate(step.begin(), step.end(), 0.0);
  return step;
}

/// A case whose continuous arguments are inputs. Bounds that change what the density means stay constant.
struct Varying {
  Graph graph;
  Unknowns unknowns;
  std::vector<Domain> domains;
  Distribution distribution;

  explicit Varying(const Case& c) : distribution(with_constants(graph, c.specification)) {
    vary(distribution, c.specification);
  }

  void vary(Distribution& d, const Specification& specification) {
    const std::string_view name = d.family->name;
    if (name == "flat" || (name == "ordered" && is_normalised(d))) return;
    const bool has_steps = name == "censored" || support(graph, d).kind == Support::Kind::integer;
    for (std::size_t i = 0; i < d.args.size(); ++i) {
      const Domain domain = d.family->parameters[i].domain;
      if (!is_continuous(domain) || specification.args[i].values.empty()) continue;
      if (domain == Domain::bound && has_steps) continue;
      d.args[i] = unknowns.add(graph, specification.args[i]);
      domains.push_back(domain);
    }
    for (std::size_t i = 0; i < d.parts.size(); ++i) vary(d.parts[i], specification.parts[i]);
  }

  /// Checks the gradient of the scalar `y` in each input against a central difference.
  void check_gradient(Expr y) const {
    std::vector<Expr> outputs = graph::gradient(y, unknowns.inputs);
    outputs.push_back(y);
    const exec::Program program(unknowns.inputs, outputs);
    exec::Machine machine(program);
    for (std::size_t i = 0; i < domains.size(); ++i) {
      std::ranges::copy(unknowns.values[i].values, machine.input(i).begin());
    }
    for (std::size_t i = 0; i < domains.size(); ++i) {
      const std::vector<double>& at = unknowns.values[i].values;
      const std::vector<double> step = direction(domains[i], unknowns.values[i]);
      const auto moved = [&](double length) {
        for (std::size_t j = 0; j < at.size(); ++j) machine.input(i)[j] = at[j] + length * step[j];
        machine.run();
        return machine.output(domains.size())[0];
      };
      const double expected = (moved(1e-6) - moved(-1e-6)) / 2e-6;
      if (std::isinf(moved(0))) return;
      const double found = std::inner_product(step.begin(), step.end(), machine.output(i).begin(), 0.0);
      CHECK_MESSAGE(close(found, expected, 1e-6), "input ", i, ": ", found, " should be ", expected);
    }
  }
};

/// Every argument, one for each member of a batch.
Specification per_member(Specification specification, std::size_t members) {
  for (std::size_t i = 0; i < specification.args.size(); ++i) {
    Array& arg = specification.args[i];
    if (!arg.values.empty() && specification.family->parameters[i].domain != Domain::size)
      arg = arg.repeated(members);
  }
  if (specification.family->name == "ordered") {
    Array& first = specification.parts[0].args[0];
    first = first.repeated(members);
    return specification;
  }
  for (Specification& part : specification.parts) part = per_member(part, members);
  return specification;
}

/// Checks a function with everything constant, with everything varying, and over a batch in each way.
void check_function(const Case& c, Function function, const Array& x, double expected, double floor = 1) {
  const auto check = [&](const std::string& how, const std::vector<double>& found, std::size_t count) {
    REQUIRE_MESSAGE(found.size() == count, how);
    for (const double value : found) {
      CHECK_MESSAGE(close(value, expected, 1e-9, floor), how, " at ", x.values[0], ": ", value, " should be ",
                    expected);
    }
  };
  Graph graph;
  const Distribution shared = with_constants(graph, c.specification);
  const Distribution own = with_constants(graph, per_member(c.specification, 2));
  const Array twice = x.repeated(2);
  const Expr rows = graph.data(twice.shape, share(twice.values));
  check("constants", exec::evaluate(function(shared, constant(graph, x)))->copy(), 1);
  check("shared arguments", exec::evaluate(function(shared, rows))->copy(), 2);
  check("a shared outcome", exec::evaluate(function(own, constant(graph, x)))->copy(),
        size_of(batch_shape(own)));
  check("nothing shared", exec::evaluate(function(own, rows))->copy(), 2);
  if (c.is_extreme) return;
  Varying varying(c);
  const Expr at = varying.unknowns.add(varying.graph, x);
  check("inputs", varying.unknowns.evaluate(function(varying.distribution, at)), 1);
}

void check_mean(const std::vector<double>& values, double expected, double variance) {
  const auto count = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / count;
  CHECK_MESSAGE(std::abs(mean - expected) <= 4.5 * std::sqrt(variance / count) + 1e-9, mean, " should be ",
                expected);
}

void check_moments(const Case& c, const std::vector<double>& draws) {
  const std::size_t size = c.means.values.size();
  for (std::size_t element = 0; element < size; ++element) {
    for (const int power : {1, 2}) {
      const double expected = (power == 1 ? c.means : c.mean_squares).values[element];
      std::vector<double> values;
      double squares = 0;
      for (std::size_t i = element; i < draws.size(); i += size) {
        squares += std::pow(values.emplace_back(std::pow(draws[i], power)) - expected, 2);
      }
      check_mean(values, expected, squares / static_cast<double>(values.size()));
    }
  }
}

void check_share_below(const std::vector<double>& draws, double x, double p) {
  const auto count = static_cast<double>(draws.size());
  const auto below =
      static_cast<double>(std::ranges::count_if(draws, [&](double value) { return value <= x; }));
  const double allowed = 4.5 * std::sqrt(count * p * std::abs(1 - p)) + 2;
  CHECK_MESSAGE(std::abs(below - count * p) <= allowed, (below / count), " of the draws are below ", x,
                ", not ", p);
}

TEST_CASE("every family has reference values") {
  for (const Family* family : all_families()) {
    if (family->solve || is_jeffreys(*family)) continue;  // They become other distributions.
    INFO(std::string(family->name));
    CHECK(std::ranges::any_of(reference_cases(), [&](const Case& c) {
      if (c.specification.family != family || c.is_extreme || c.points.empty()) return false;
      Graph graph;
      const Distribution d = with_constants(graph, c.specification);
      if (has_cdf(d)) return !c.points[0].log_tails.empty() && !c.quantiles.empty();
      return !is_normalised(d) || !c.means.values.empty();
    }));
  }
}

TEST_CASE("densities, cdfs and quantiles match the reference") {
  for (const Case& c : reference_cases()) {
    INFO(c.text);
    for (const Point& point : c.points) {
      check_function(c, log_density, point.x, point.log_density);
      if (point.log_tails.empty()) continue;
      check_function(c, log_cdf, point.x, point.log_tails[0]);
      check_function(c, log_ccdf, point.x, point.log_tails[1]);
    }
    if (c.quantiles.empty()) continue;
    Graph graph;
    const Distribution d = with_constants(graph, c.specification);
    for (const auto& [p, x] : c.quantiles) {
      const double found = exec::evaluate(quantile(d, graph.constant(p)))->front();
      CHECK_MESSAGE(close(found, x, 1e-9, 1e-12), "quantile ", p, ": ", found, " should be ", x);
    }
    check_function(c, quantile, {{}, {c.quantiles.back().first}}, c.quantiles.back().second, 1e-12);
  }
}

TEST_CASE("gradients match finite differences") {
  for (const Case& c : reference_cases()) {
    if (c.is_extreme) continue;
    INFO(c.text);
    Varying varying(c);
    const Distribution& d = varying.distribution;
    const Support outcomes = support(varying.graph, d);
    for (const Point& point : c.points) {
      INFO("at ", point.x.values[0]);
      varying.check_gradient(log_density(d, constant(varying.graph, point.x)));
      if (point.log_tails.empty()) continue;
      varying.check_gradient(log_cdf(d, constant(varying.graph, point.x)));
      varying.check_gradient(log_ccdf(d, constant(varying.graph, point.x)));
    }
    if (outcomes.kind == Support::Kind::integer || outcomes.kind == Support::Kind::counts) continue;
    if (has_cdf(d)) varying.check_gradient(quantile(d, varying.graph.constant(0.55)));
    if (outcomes.has_atoms) continue;
    const Expr x = varying.unknowns.add(varying.graph, c.points[0].x);
    varying.domains.push_back(Domain::real);
    varying.check_gradient(unguarded_log_density(d, x));
    if (has_cdf(d)) varying.check_gradient(log_cdf(d, x) + quantile(d, inv_logit(0.1 * x)));
  }
}

TEST_CASE("gradients are finite at the extremes") {
  for (const Case& c : reference_cases()) {
    if (!c.is_extreme) continue;
    INFO(c.text);
    Varying varying(c);
    const Expr y = log_density(varying.distribution, constant(varying.graph, c.points[0].x));
    for (const Expr partial : graph::gradient(y, varying.unknowns.inputs)) {
      for (const double value : varying.unknowns.evaluate(partial)) CHECK(std::isfinite(value));
    }
  }
}

TEST_CASE("an impossible outcome has no density, and fails a requirement that does not vary") {
  for (const Case& c : reference_cases()) {
    INFO(c.text);
    Graph graph;
    const Distribution d = with_constants(graph, c.specification);
    const auto is_refused = [&](const Array& x) {
      return std::ranges::any_of(outcome_requirements(d, constant(graph, x)), [](const Requirement& need) {
        return exec::evaluate(need.holds)->front() == 0;
      });
    };
    CHECK(misfit(d) == "");
    for (const Point& point : c.points) CHECK_FALSE(is_refused(point.x));
    for (const Array& x : c.outside) {
      INFO("at ", x.values[0]);
      CHECK(is_refused(x));
      CHECK(exec::evaluate(log_density(d, constant(graph, x)))->front() == -infinity);
    }
  }
}

TEST_CASE("cdfs and quantiles reach their limits") {
  for (const Case& c : reference_cases()) {
    if (c.quantiles.empty() || c.is_extreme) continue;
    INFO(c.text);
    Graph graph;
    const Distribution d = with_constants(graph, c.specification);
    const Expr ends = graph.constant({2}, {-infinity, infinity});
    CHECK(exec::evaluate(log_cdf(d, ends))->copy() == std::vector<double>{-infinity, 0});
    CHECK(exec::evaluate(log_ccdf(d, ends))->copy() == std::vector<double>{0, -infinity});
    const Support bounds = support(graph, d);
    const auto at = [&](double p) { return exec::evaluate(quantile(d, graph.constant(p)))->front(); };
    CHECK(at(0) == (bounds.lower ? exec::evaluate(bounds.lower)->front() : -infinity));
    CHECK(at(1) == (bounds.upper ? exec::evaluate(bounds.upper)->front() : infinity));
    CHECK(std::isnan(at(1.5)));
  }
}

TEST_CASE("draws follow the reference") {
  for (const Case& c : reference_cases()) {
    INFO(c.text);
    Graph graph;
    const Distribution d = with_constants(graph, c.specification);
    if (!is_normalised(d)) continue;
    const std::size_t count = c.is_extreme ? 1000 : 10'000;
    const Expr total =
        graph.constant(std::accumulate(c.points[0].x.values.begin(), c.points[0].x.values.end(), 0.0));
    Rng rng(1, c.text);
    const std::vector<double> draws = draw(d, {count}, rng, total);

    Shape shape = event_shape(d);
    REQUIRE(draws.size() == count * size_of(shape));
    shape.insert(shape.begin(), count);
    CHECK(std::isfinite(exec::evaluate(sum(log_density(d, graph.constant(shape, draws))))->front()));
    check_moments(c, draws);
    for (const Point& point : c.points) {
      if (!point.log_tails.empty()) check_share_below(draws, point.x.values[0], std::exp(point.log_tails[0]));
    }
    const Support outcomes = support(graph, d);
    if (outcomes.kind == Support::Kind::real && !outcomes.has_atoms) {
      for (const auto& [p, x] : c.quantiles) check_share_below(draws, x, p);
    }

    // Sharing an argument makes no difference to the numbers.
    Rng first(2), second(2);
    const std::vector<double> shared = draw(d, {2}, first, total);
    const std::vector<double> own =
        draw(with_constants(graph, per_member(c.specification, 2)), {2}, second, total);
    CHECK(std::ranges::equal(own, shared, [](double a, double b) { return close(a, b); }));
  }
}

}  // namespace
}  // namespace bmi::dist::testing
