#include "sample/evidence/envelope.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"
#include "math/special.hpp"
#include "sample/spectrum.hpp"
#include "stats/vectors.hpp"

namespace bmi::sample {
namespace {

/// In more dimensions, the only correlations are those of the outline.
constexpr std::size_t most_correlated = 256;
constexpr std::size_t most_kept = std::size_t{1} << 21;

/// A mode with fewer draws keeps its outline.
constexpr std::size_t fewest_draws = 50;

/// The axes of standardised draws whose variance is further from 1 than chance would put it (Marchenko and
/// Pastur 1967). To keep the others would only add noise.
std::vector<Axis> telling_axes(std::size_t dimension, std::span<const double> draws) {
  const std::size_t count = draws.size() / dimension;
  if (dimension == 1 || count < 4 * dimension) return {};
  const double noise = std::sqrt(static_cast<double>(dimension) / static_cast<double>(count));
  std::vector<Axis> axes = principal_axes(dimension, draws, {}, dimension);
  std::erase_if(axes, [&](const Axis& axis) { return std::abs(std::sqrt(axis.variance) - 1) < 1.3 * noise; });
  return axes;
}

}  // namespace

Envelope::Envelope(std::vector<Component> components) : components_(std::move(components)) {
  for (const Component& part : components_) {
    log_heights_.push_back(std::log(part.weight) - part.outline.metric->log_volume() -
                           part.shape.log_volume() -
                           math::log_sqrt_two_pi * static_cast<double>(part.mean.size()));
  }
}

void Envelope::draw(std::span<double> position, Rng& rng) const {
  const Component* part = components_.data();
  for (double level = rng.uniform(); level > part->weight && part != &components_.back(); ++part)
    level -= part->weight;
  for (double& z : position) z = rng.normal();
  Point round(position.size());
  part->shape.stretch(position, round);
  stats::add_scaled(round, 1, part->mean);
  part->outline.metric->stretch(round, position);
  stats::add_scaled(position, 1, part->outline.centre);
}

double Envelope::log_density(std::span<const double> position) const {
  double total = -math::infinity;
  for (std::size_t i = 0; i < components_.size(); ++i) {
    const Component& part = components_[i];
    const Point z = part.shape.offset(part.outline.metric->offset(position, part.outline.centre), part.mean);
    total = math::log_add_exp(total, log_heights_[i] - stats::dot(z, z) / 2);
  }
  return total;
}

EnvelopeFitter::EnvelopeFitter(std::span<const Outline> outlines) {
  for (const Outline& outline : outlines) {
    const Point zeros(outline.centre.size());
    clusters_.push_back({outline, outline.metric->log_volume(), zeros, zeros});
  }
}

void EnvelopeFitter::add(std::span<const double> position) {
  Cluster* nearest = nullptr;
  Point round;
  double least = 0;
  for (Cluster& cluster : clusters_) {
    Point z = cluster.outline.metric->offset(position, cluster.outline.centre);
    const double distance = stats::dot(z, z) / 2 + cluster.log_volume;
    if (nearest && !(distance < least)) continue;
    nearest = &cluster;
    least = distance;
    round = std::move(z);
  }
  if (!nearest) return;
  ++nearest->count;
  stats::add_scaled(nearest->sums, 1, round);
  for (std::size_t i = 0; i < round.size(); ++i) nearest->squares[i] += round[i] * round[i];
  if (round.size() <= most_correlated && nearest->kept.size() < most_kept)
    nearest->kept.insert(nearest->kept.end(), round.begin(), round.end());
}

Envelope EnvelopeFitter::fit() const {
  std::size_t total = 0;
  for (const Cluster& cluster : clusters_) total += cluster.count + 1;
  std::vector<Envelope::Component> components;
  for (const Cluster& cluster : clusters_)
    components.push_back(cluster.fit(static_cast<double>(cluster.count + 1) / static_cast<double>(total)));
  return Envelope(std::move(components));
}

Envelope::Component EnvelopeFitter::Cluster::fit(double weight) const {
  const std::size_t dimension = sums.size();
  Point mean(dimension);
  Point sd(dimension, 1);
  if (count < fewest_draws) return {outline, mean, Metric(sd), weight};
  for (std::size_t i = 0; i < dimension; ++i) {
    mean[i] = sums[i] / static_cast<double>(count);
    const double variance = squares[i] / static_cast<double>(count) - mean[i] * mean[i];
    if (variance > 0) sd[i] = std::sqrt(variance);
  }
  Point standard = kept;
  for (std::size_t k = 0; k < standard.size(); ++k)
    standard[k] = (standard[k] - mean[k % dimension]) / sd[k % dimension];
  return {outline, mean, Metric(sd, telling_axes(dimension, standard)), weight};
}

}  // namespace bmi::sample
