#include "dist/noise.hpp"

#include <boost/random/binomial_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <cmath>

#include "dist/batch.hpp"
#include "exec/program.hpp"
#include "math/constants.hpp"

namespace bmi::dist {
namespace {

using math::not_a_number;

/// Beyond this mean Boost's acceptance tests have lost their digits, while a count's skewness is under 1e-6.
constexpr double nearly_normal = 1e12;

double draw_poisson(Rng& rng, double rate) {
  if (!(rate >= 0)) return not_a_number;
  if (rate == 0 || std::isinf(rate)) return rate;
  if (rate > nearly_normal) return std::round(rate + std::sqrt(rate) * rng.normal());
  return static_cast<double>(boost::random::poisson_distribution<std::int64_t>(rate)(rng));
}

}  // namespace

// Marsaglia and Tsang (2000).
double draw_log_gamma(Rng& rng, double shape) {
  if (!(shape > 0 && std::isfinite(shape))) return not_a_number;
  if (shape < 1) {
    const double boosted = draw_log_gamma(rng, shape + 1);
    return boosted - rng.exponential() / shape;
  }
  const double d = shape - 1.0 / 3;
  const double c = 1 / (3 * std::sqrt(d));
  while (true) {
    const double z = rng.normal();
    if (c * z <= -1) continue;
    const double level = rng.exponential();
    // Their squeeze, which spares most draws the full test.
    const double gap = 0.0331 * (z * z) * (z * z);
    if (const double root = 1 + c * z; level * (1 - gap) > gap && d < 1e300)
      return std::log(d * root * root * root);
    const double log_v = 3 * std::log1p(c * z);
    if (-level < 0.5 * z * z + d * (log_v - std::expm1(log_v))) return std::log(d) + log_v;
  }
}

double draw_binomial(Rng& rng, double n, double p) {
  if (!(n >= 0 && std::isfinite(n) && n == std::floor(n) && p >= 0 && p <= 1)) return not_a_number;
  if (p > 0.5) return n - draw_binomial(rng, n, 1 - p);
  // Boost forms 1 - p. Where that would lose p's digits, the Poisson is within p of the binomial.
  if (p < 1e-8) return std::min(n, draw_poisson(rng, n * p));
  if (n * p > nearly_normal) return std::round(n * p + std::sqrt(n * p * (1 - p)) * rng.normal());
  if (n > 0x1p62) {
    const double first = draw_binomial(rng, n / 2, p);
    return first + draw_binomial(rng, n / 2, p);
  }
  return static_cast<double>(
      boost::random::binomial_distribution<std::int64_t>(static_cast<std::int64_t>(n), p)(rng));
}

Noise Noise::for_elements(const Shape& event) const { return {graph, rng, joined(shape, event)}; }

Values Noise::values(Expr x) const { return exec::evaluate(broadcast(for_batch(x, shape), shape)); }

Expr Noise::array(std::vector<double> elements) const {
  return graph.data(shape, share(std::move(elements)));
}

Expr Noise::sample(Sampler sampler, std::initializer_list<Operand> arguments) const {
  std::vector<Values> columns;
  for (const Operand& argument : arguments) columns.push_back(values(argument.in(graph)));
  std::vector<double> row(columns.size());
  std::vector<double> draws(size_of(shape));
  for (std::size_t i = 0; i < draws.size(); ++i) {
    for (std::size_t j = 0; j < row.size(); ++j) row[j] = (*columns[j])[i];
    draws[i] = sampler(rng, row);
  }
  return array(std::move(draws));
}

Expr Noise::uniform() const {
  return sample([](Rng& stream, std::span<const double>) { return stream.uniform(); });
}

Expr Noise::normal() const {
  return sample([](Rng& stream, std::span<const double>) { return stream.normal(); });
}

Expr Noise::exponential() const {
  return sample([](Rng& stream, std::span<const double>) { return stream.exponential(); });
}

Expr Noise::log_gamma(Operand gamma_shape) const {
  return sample([](Rng& stream, std::span<const double> a) { return draw_log_gamma(stream, a[0]); },
                {gamma_shape});
}

Expr Noise::log_chi_square(Expr df) const { return log_gamma(0.5 * df) + std::log(2.0); }

Expr Noise::beta(Expr a, Expr b) const {
  const Expr first = log_gamma(a);
  return inv_logit(first - log_gamma(b));
}

Expr Noise::poisson(Expr rate) const {
  return sample([](Rng& stream, std::span<const double> a) { return draw_poisson(stream, a[0]); }, {rate});
}

Expr Noise::binomial(Expr n, Expr p) const {
  return sample([](Rng& stream, std::span<const double> a) { return draw_binomial(stream, a[0], a[1]); },
                {n, p});
}

}  // namespace bmi::dist
