#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "exact/laws/families.hpp"

namespace bmi::exact {
namespace {

/// The number seen, plus a count of those unseen. Each count's tails are those of a gamma or a beta.
class ShiftedCount : public Law {
 public:
  std::string name() const override {
    return seen_ == 0 ? unseen_name() : format("{:.0f} + {}", seen_, unseen_name());
  }
  Interval support() const override { return {seen_ - 0.5, seen_ + most_ + 0.5}; }

  double mean() const override { return seen_ + mean_; }
  double sd() const override { return std::sqrt(mean_ * dispersion_); }
  double mode() const override { return seen_ + std::clamp(std::ceil(mean_ - dispersion_), 0.0, most_); }
  double centre() const override { return mode(); }

  double log_density(double x) const override {
    if (x < seen_ || x > seen_ + most_) return -math::infinity;
    return sd() > 0 ? log_unseen(x - seen_) : x == mean() ? 0 : -math::infinity;
  }
  double log_below(double x) const override { return log_tail(x, true); }
  double log_above(double x) const override { return log_tail(x, false); }

  double quantile(double below) const override {
    return least_where([&](double x) { return log_below(x) >= std::log(below) - rounding; });
  }
  double upper_quantile(double above) const override {
    return least_where([&](double x) { return log_above(x) <= std::log(above) + rounding; });
  }

  /// Takes in the more probable neighbour until there is enough.
  Interval shortest_interval(double mass) const override {
    Interval interval{mode(), mode()};
    for (double inside = std::exp(log_density(mode())); inside < mass - rounding;) {
      const double before = std::exp(log_density(interval.lower - 1));
      const double after = std::exp(log_density(interval.upper + 1));
      if (inside + before + after == inside) break;
      inside += std::max(before, after);
      before >= after ? --interval.lower : ++interval.upper;
    }
    return interval;
  }

 protected:
  /// The rest describe the unseen. `dispersion` is their variance over their mean.
  ShiftedCount(double seen, double most, double mean, double dispersion)
      : Law(true), seen_(seen), most_(most), mean_(mean), dispersion_(dispersion) {}

  /// The chance that the count exceeds k is the mass that `law` has below `point`.
  struct Wait {
    LawPointer law;
    double point;
  };
  virtual Wait wait_beyond(double k) const = 0;
  virtual double log_unseen(double k) const = 0;
  virtual std::string unseen_name() const = 0;

  double unseen_mean() const { return mean_; }

 private:
  /// A probability this close to a step of the cdf is on it.
  static constexpr double rounding = 1e-12;

  double log_tail(double x, bool below) const {
    const double k = std::floor(x) - seen_;
    if (k < 0 || k >= most_ || sd() == 0) return (k >= mean_) == below ? 0 : -math::infinity;
    const auto [law, point] = wait_beyond(k);
    return below ? law->log_above(point) : law->log_below(point);
  }

  template <typename Holds>
  double least_where(Holds holds) const {
    double reach = std::ceil(sd()) + 1;
    double low = mode() - reach;
    double high = mode() + reach;
    for (; low >= seen_ && holds(low); reach *= 2) low -= reach;
    for (; !holds(high) && std::isfinite(high); reach *= 2) high += reach;
    for (double middle; (middle = std::floor((low + high) / 2)) > low && middle < high;)
      (holds(middle) ? high : low) = middle;
    return high;
  }

  double seen_;
  double most_;
  double mean_;
  double dispersion_;
};

class Poisson : public ShiftedCount {
 public:
  Poisson(double seen, double rate) : ShiftedCount(seen, math::infinity, rate, 1) {}
  std::string family() const override { return "a shifted poisson"; }

 private:
  std::string unseen_name() const override { return call_of("poisson", {unseen_mean()}); }
  Wait wait_beyond(double k) const override { return {gamma_law(k + 1, 1, 1), unseen_mean()}; }
  double log_unseen(double k) const override { return gamma_law(k + 1, 1, 1)->log_density(unseen_mean()); }
};

class Binomial : public ShiftedCount {
 public:
  Binomial(double seen, double n, double p) : ShiftedCount(seen, n, n * p, 1 - p), n_(n), p_(p) {}
  std::string family() const override { return "a shifted binomial"; }

 private:
  std::string unseen_name() const override { return call_of("binomial", {n_, p_}); }
  Wait wait_beyond(double k) const override { return {beta_law(k + 1, n_ - k), p_}; }
  double log_unseen(double k) const override {
    return beta_law(k + 1, n_ - k + 1)->log_density(p_) - std::log(n_ + 1);
  }

  double n_;
  double p_;
};

/// Each further one has the chance `p`, until there have been `size` stops.
class NegBinomial : public ShiftedCount {
 public:
  NegBinomial(double seen, double size, double odds)
      : ShiftedCount(seen, math::infinity, size * odds, 1 + odds), size_(size), p_(odds / (1 + odds)) {}
  std::string family() const override { return "a shifted neg_binomial"; }

 private:
  std::string unseen_name() const override {
    return format("neg_binomial(mean = {:.6g}, dispersion = {:.6g})", unseen_mean(), size_);
  }
  Wait wait_beyond(double k) const override { return {beta_law(k + 1, size_), p_}; }
  double log_unseen(double k) const override {
    return beta_law(k + 1, size_)->log_density(p_) + std::log1p(-p_) - std::log(k + size_);
  }

  double size_;
  double p_;
};

}  // namespace

LawPointer shifted_poisson_law(double shift, double rate) { return std::make_shared<Poisson>(shift, rate); }

LawPointer shifted_binomial_law(double shift, double n, double p) {
  return std::make_shared<Binomial>(shift, n, p);
}

LawPointer shifted_neg_binomial_law(double shift, double mean, double dispersion) {
  return std::make_shared<NegBinomial>(shift, dispersion, mean / dispersion);
}

}  // namespace bmi::exact
