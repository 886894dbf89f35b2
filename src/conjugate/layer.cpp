#include "conjugate/layer.hpp"

#include <algorithm>
#include <cmath>

#include "dist/noise.hpp"
#include "math/special.hpp"

namespace bmi::conjugate {
namespace {

void softmax(std::span<double> row) {
  const double largest = std::ranges::max(row);
  double total = 0;
  for (double& x : row) total += x = std::exp(x - largest);
  for (double& x : row) x /= total;
}

}  // namespace

// In logs, since a gamma draw with a small shape underflows.
void draw(const Layer& layer, std::span<const double> first, std::span<const double> second, Rng& rng,
          std::span<double> values) {
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double log_gamma = dist::draw_log_gamma(rng, first[first.size() == 1 ? 0 : i]);
    const double other = second[second.size() == 1 ? 0 : i];
    switch (layer.kind) {
      case Layer::Kind::beta:
        values[i] = math::inv_logit(log_gamma - dist::draw_log_gamma(rng, other));
        break;
      case Layer::Kind::gamma: values[i] = std::exp(log_gamma) / other; break;
      case Layer::Kind::inverse_gamma: values[i] = other * std::exp(-log_gamma); break;
      case Layer::Kind::dirichlet: values[i] = log_gamma; break;
    }
  }
  if (layer.kind != Layer::Kind::dirichlet) return;
  const std::size_t width = layer.input->shape.back();
  for (std::size_t start = 0; start < values.size(); start += width) softmax(values.subspan(start, width));
}

}  // namespace bmi::conjugate
