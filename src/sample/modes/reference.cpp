#include "sample/modes/reference.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"
#include "math/special.hpp"

namespace bmi::sample {
namespace {

constexpr double widening = 1.2;
constexpr double logistic_scale_per_sd = 0.55;
constexpr double least_whole_sd = 0.4;

template <typename Term>
double average(std::span<const Trace* const> regions, std::size_t place, const Term& term) {
  double total = 0;
  for (const Trace* region : regions) {
    for (std::size_t k = 0; k < region->size(); ++k)
      total += term(region->position(k)[place]) / static_cast<double>(region->size());
  }
  return total / static_cast<double>(regions.size());
}

}  // namespace

Reference::Reference(std::span<const Trace* const> regions,
                     std::vector<math::WholeCoordinates::Coordinate> whole)
    : whole_(std::move(whole)) {
  auto next = whole_.begin();
  for (std::size_t place = 0; place < regions.front()->dimension; ++place) {
    const double mean = mean_.emplace_back(average(regions, place, [](double x) { return x; }));
    const double sd =
        widening * std::sqrt(average(regions, place, [&](double x) { return (x - mean) * (x - mean); }));
    if (next != whole_.end() && next->place == place) {
      const double scale = scale_.emplace_back(logistic_scale_per_sd * std::max(sd, least_whole_sd));
      log_constant_ += math::log1mexp(-1 / scale) -
                       std::log(cdf(place, next->upper + 0.5) - cdf(place, next->lower - 0.5));
      ++next;
    } else {
      continuous_.push_back(place);
      log_constant_ -= math::log_sqrt_two_pi + std::log(scale_.emplace_back(sd > 0 ? sd : 1));
    }
  }
}

double Reference::cdf(std::size_t place, double value) const {
  return math::inv_logit((value - mean_[place]) / scale_[place]);
}

void Reference::draw(std::span<double> x, Rng& rng) const {
  for (const std::size_t place : continuous_) x[place] = mean_[place] + scale_[place] * rng.normal();
  for (const auto& [place, lower, upper] : whole_) {
    const double level = std::lerp(cdf(place, lower - 0.5), cdf(place, upper + 0.5), rng.uniform());
    x[place] = std::clamp(std::round(mean_[place] + scale_[place] * math::logit(level)), lower, upper);
  }
}

double Reference::log_density(std::span<const double> x) const {
  double total = log_constant_;
  for (const std::size_t place : continuous_) total += (x[place] - mean_[place]) * slope(x, place) / 2;
  for (std::size_t which = 0; which < whole_.size(); ++which) total += log_conditional(x, which);
  return total;
}

// F(b) - F(a) = F(b) (1 - F(a)) (1 - exp(a - b)), whose last factor is constant.
double Reference::log_conditional(std::span<const double> x, std::size_t which) const {
  const std::size_t place = whole_[which].place;
  const double offset = x[place] - mean_[place];
  return -math::softplus(-(offset + 0.5) / scale_[place]) - math::softplus((offset - 0.5) / scale_[place]);
}

}  // namespace bmi::sample
