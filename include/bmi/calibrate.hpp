#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "bmi/simulate.hpp"

// Simulation-based calibration. If a method is right, then a parameter drawn from the prior is as likely to
// fall in one place as in any other among the posterior draws for data that were simulated from it.

namespace bmi {

struct CalibrateOptions {
  int replicates = 200;
  double level = 0.01;  ///< The most that the chance can be of failing any quantity, if the method is right.
  SimulateOptions simulation;

  /// The method to test, in place of `infer`. It must fill in `Fit::draws`, and be safe on several threads.
  /// Its draws are thinned by the effective sample sizes in `Fit::quantities`, if there are any.
  std::function<Fit(const Model&, const Data&, const Options&)> fit;
};

/// One simulated data set, and how its fit went.
struct Replicate {
  std::size_t number = 0;
  std::uint64_t seed = 0;  ///< With it, `simulate_data` gives the same data, and `infer` the same fit.
  Method method = Method::automatic;  ///< The one that ran, if any did.
  std::string failure;                ///< Why there was no fit or it failed its checks; else empty.

  /// For each test quantity, the share of the draws that are below the true value, with ties and the gaps
  /// between draws split at random. It is NaN where it is undefined, and all are left out if there was no
  /// fit.
  std::vector<double> ranks;
};

struct Calibration {
  /// The ranks of one test quantity, over the replicates.
  struct Test {
    std::string name;
    std::size_t replicates = 0;
    double bias = undefined;      ///< How far the posterior lies above the truth, in its own sds: ideally 0.
    double width = undefined;     ///< Its sd over the one that it should have: ideally 1.
    double coverage = undefined;  ///< How often its central 90% held the truth.
    double p_value = undefined;   ///< Adjusted for the number of quantities.
    bool passed = true;
    std::string verdict;  ///< "calibrated", "too high", "too low and too narrow", "misshapen", "not tested"
    std::array<std::size_t, 10> histogram{};
  };

  struct Usage {
    Method method = Method::automatic;
    std::size_t replicates = 0;
  };

  bool passed = true;    ///< When false, `warnings` says why.
  bool stopped = false;  ///< It has only the replicates that were finished, and has not passed.
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::vector<Test> quantities;
  std::vector<Usage> methods;
  std::vector<Replicate> failures;  ///< Those with a `failure`, without their ranks.
  std::size_t replicates = 0;
  double level = 0.01;
  std::uint64_t seed = 1;
};

/// A calibration in parts, so that the replicates can run anywhere. Copies are cheap.
class Calibrator {
 public:
  /// Throws `Error` if the model cannot be simulated in a way that makes the test valid.
  Calibrator(const Model& model, const Data& data, const Options& options = {},
             const CalibrateOptions& calibration = {});

  /// Each element of each kept parameter and report, then "log likelihood".
  const std::vector<std::string>& quantities() const;

  /// Runs one replicate, on the caller's thread. It depends only on `number`, which counts from 1, and on
  /// what the constructor was given. It is safe on several threads.
  Replicate replicate(std::size_t number) const;

  /// The verdict on any set of distinct replicates.
  Calibration judge(std::span<const Replicate> replicates) const;

 private:
  struct Study;
  std::shared_ptr<const Study> study_;
};

/// Runs all the replicates on `Options::threads` threads, and judges them.
Calibration calibrate(const Model& model, const Data& data, const Options& options = {},
                      const CalibrateOptions& calibration = {});

std::string to_table(const Calibration& calibration, const TableOptions& options = {});
std::string to_json(const Calibration& calibration);

}  // namespace bmi
