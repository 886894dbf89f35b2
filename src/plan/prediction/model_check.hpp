#pragma once

#include <span>
#include <string>
#include <vector>

#include "bmi/predict.hpp"

namespace bmi::plan {

/// An observed value among its replicates.
struct Standing {
  double observed = 0;
  double below = 0;  ///< How many replicates are less. Those that might equal it are neither.
  double above = 0;
  double mean = 0;  ///< With `variance`, of the value and its replicates together, so that all are alike.
  double variance = 0;
  bool is_censored = false;

  /// A value at `lower` or `upper` is known only to be there or beyond.
  static Standing of(double observed, std::span<const double> replicates, double lower, double upper);
};

/// Whether chance would often accuse so many `misfits` among many outcomes of one value each.
bool are_chance_misfits(std::size_t misfits, std::size_t outcomes);

/// Compares the values of one outcome with their replicates, which it is shown one value at a time.
class ModelChecker {
 public:
  struct Kind {
    std::string name;
    std::string_view family;
    bool is_discrete = false;
    bool is_categorical = false;  ///< Its values have no order.
  };

  ModelChecker(Kind kind, std::size_t draws, double interval);

  void add(std::size_t quantity, const Standing& standing, std::span<const double> replicates);

  /// Empty if nothing was added. The surprises have no places yet. A misfit adds a warning.
  std::optional<ModelCheck> conclude(std::vector<std::string>& warnings) const;

 private:
  /// Sums over the values of some data sets.
  struct Totals {
    std::vector<double> sum;
    std::vector<double> squares;
    std::vector<double> pearson;
    std::vector<double> least;
    std::vector<double> greatest;
    std::vector<double> zeros;

    explicit Totals(std::size_t data_sets);
    void add(std::span<const double> values, double origin, const Standing& standing);
    std::vector<double> statistic(std::string_view name, std::size_t count, double origin) const;
  };

  struct Candidate {
    ModelCheck::Surprise surprise;
    double distance = 0;  ///< In predictive sds; it ranks those beyond every replicate.
  };

  void consider_surprise(std::size_t quantity, const Standing& standing);
  void add_statistics(ModelCheck& check, std::vector<std::string>& faults, std::string& advice) const;

  Kind kind_;
  double draws_;
  double interval_;
  std::size_t count_ = 0;
  bool any_censored_ = false;
  double origin_ = 0;  ///< Sums of squares are taken about it, so that an offset costs no digits.
  Totals observed_{1};
  Totals replicated_;
  std::vector<ModelCheck::Coverage> coverage_;  ///< As counts, until the end.
  std::vector<Candidate> candidates_;
};

}  // namespace bmi::plan
