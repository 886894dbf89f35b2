#pragma once

#include <memory>
#include <string>
#include <utility>

#include "base/rng.hpp"
#include "exact/algebra/kernel.hpp"

#include "bmi/quantity.hpp"

namespace bmi::exact {

struct Interval {
  double lower;
  double upper;
};

/// A distribution of one number, with known parameters. A figure that does not exist is NaN.
class Law : public Cdf {
 public:
  explicit Law(bool is_discrete = false) : Cdf({.is_exact = true, .is_whole = is_discrete}) {}

  virtual std::string family() const = 0;  ///< "beta"
  virtual std::string name() const = 0;    ///< "beta(2, 11)", as a model would write it.
  virtual Interval support() const = 0;

  /// If so, its density is a mass, and its support and `log_mass` have their ends halfway between outcomes.
  bool is_discrete() const { return traits.is_whole; }

  virtual double mean() const = 0;
  virtual double sd() const = 0;
  virtual double mode() const = 0;

  /// For an x inside the support.
  virtual double log_density(double x) const = 0;
  virtual double log_below(double x) const = 0;
  virtual double log_above(double x) const = 0;

  double at(double x) const final;

  /// The x with this mass below it, or above it. Both keep their digits for a tiny mass.
  double quantile(double below) const override;
  virtual double upper_quantile(double above) const;

  virtual double draw(Rng& rng) const { return quantile(rng.uniform()); }

  /// This one is for a density with at most one peak inside its support.
  virtual Interval shortest_interval(double mass) const;
  Interval equal_tails(double mass) const {
    return {quantile((1 - mass) / 2), upper_quantile((1 - mass) / 2)};
  }

  /// The log of the mass between any two points, taken in the tail where it has not been rounded away.
  double log_mass(Interval between) const;

  /// A point where the density is neither tiny nor infinite.
  virtual double centre() const;

  /// The law whose density is proportional to x times this one's; null if it has no closed form.
  virtual std::shared_ptr<const Law> size_biased() const { return nullptr; }

  /// The x whose log mass below it, or above it, is `target`, however far into the tail that is.
  double invert(double target, bool above, double start) const;

 protected:
  /// Looks for a shortest interval at each end, and in each of `cells` ranges of the mass below it.
  Interval search_for_shortest(double mass, int cells) const;

 private:
  /// The interval that leaves out these two masses.
  Interval between_tails(double below, double above) const;
};

using LawPointer = std::shared_ptr<const Law>;

/// "family(a, b)", with as many digits as a reader can use.
std::string call_of(std::string_view family, std::initializer_list<double> parameters);

}  // namespace bmi::exact
