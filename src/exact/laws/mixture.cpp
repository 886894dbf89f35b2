#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "exact/laws/families.hpp"
#include "math/special.hpp"

namespace bmi::exact {
namespace {

/// A mixture of conjugate priors stays one: each part is updated, and reweighted by its own evidence.
class Mixture : public Law {
 public:
  Mixture(std::vector<double> log_weights, std::vector<LawPointer> parts)
      : log_weights_(std::move(log_weights)), parts_(std::move(parts)) {
    double total = -math::infinity;
    for (const double log_weight : log_weights_) total = math::log_add_exp(total, log_weight);
    for (double& log_weight : log_weights_) log_weight -= total;
  }

  std::string family() const override { return "a mixture"; }
  std::string name() const override {
    std::vector<std::string> weights;
    std::vector<std::string> names;
    for (const double log_weight : log_weights_) weights.push_back(format("{:.6g}", std::exp(log_weight)));
    for (const LawPointer& part : parts_) names.push_back(part->name());
    return format("mixture([{}], {})", join(weights), join(names));
  }

  Interval support() const override {
    Interval all = parts_.front()->support();
    for (const LawPointer& part : parts_) {
      all = {std::min(all.lower, part->support().lower), std::max(all.upper, part->support().upper)};
    }
    return all;
  }

  double mean() const override {
    return average([](const Law& part) { return part.mean(); });
  }
  double sd() const override {
    const double middle = mean();
    return std::sqrt(
        average([&](const Law& part) { return std::pow(part.sd(), 2) + std::pow(part.mean() - middle, 2); }));
  }

  /// The highest point of a grid through all the parts, refined between its neighbours.
  double mode() const override {
    std::vector<double> grid;
    for (const LawPointer& part : parts_) {
      for (int i = 1; i < cells; ++i) grid.push_back(part->quantile(static_cast<double>(i) / cells));
      const double peak = part->mode();
      if (std::isfinite(peak)) grid.push_back(std::nextafter(peak, part->centre()));
    }
    std::ranges::sort(grid);
    const auto highest = std::ranges::max_element(grid, {}, [&](double x) { return log_density(x); });
    double low = highest == grid.begin() ? *highest : highest[-1];
    double high = highest + 1 == grid.end() ? *highest : highest[1];
    for (int step = 0; step < 80; ++step) {
      const double third = (high - low) / 3;
      if (log_density(low + third) < log_density(high - third)) {
        low += third;
      } else {
        high -= third;
      }
    }
    if (log_density(low) > log_density(*highest)) return low;
    for (const LawPointer& part : parts_) {
      if (*highest == std::nextafter(part->mode(), part->centre())) return part->mode();
    }
    return *highest;
  }

  double log_density(double x) const override {
    return log_average([&](const Law& part) {
      return x > part.support().lower && x < part.support().upper ? part.log_density(x) : -math::infinity;
    });
  }
  double log_below(double x) const override {
    return log_average([&](const Law& part) { return part.log_mass({-math::infinity, x}); });
  }
  double log_above(double x) const override {
    return log_average([&](const Law& part) { return part.log_mass({x, math::infinity}); });
  }

  double draw(Rng& rng) const override {
    double rest = rng.uniform();
    std::size_t k = 0;
    while (k + 1 < parts_.size() && (rest -= std::exp(log_weights_[k])) > 0) ++k;
    return parts_[k]->draw(rng);
  }

  Interval shortest_interval(double mass) const override { return search_for_shortest(mass, cells / 4); }
  double centre() const override {
    return parts_[static_cast<std::size_t>(std::ranges::max_element(log_weights_) - log_weights_.begin())]
        ->centre();
  }

 private:
  static constexpr int cells = 32;

  template <typename Figure>
  double average(Figure figure) const {
    double total = 0;
    for (std::size_t k = 0; k < parts_.size(); ++k) total += std::exp(log_weights_[k]) * figure(*parts_[k]);
    return total;
  }

  template <typename LogFigure>
  double log_average(LogFigure figure) const {
    double total = -math::infinity;
    for (std::size_t k = 0; k < parts_.size(); ++k)
      total = math::log_add_exp(total, log_weights_[k] + figure(*parts_[k]));
    return total;
  }

  std::vector<double> log_weights_;
  std::vector<LawPointer> parts_;
};

}  // namespace

LawPointer mixture_law(std::vector<double> log_weights, std::vector<LawPointer> parts) {
  return std::make_shared<Mixture>(std::move(log_weights), std::move(parts));
}

}  // namespace bmi::exact
