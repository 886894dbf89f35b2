#pragma once

#include <optional>
#include <vector>

#include "bmi/fit.hpp"
#include "bmi/model.hpp"
#include "model/generative.hpp"

namespace bmi::plan {

/// The reports that call `draw(d)`. The posterior does not hold them, so they are made from its draws,
/// whichever method gave those. A model with none pays nothing.
class FreshReports {
 public:
  /// `options` must outlive it.
  FreshReports(const Model& model, const Data& data, const model::Model& fitted, const Options& options);

  /// What to fit with, so that the draws have every parameter.
  const Options& fitting_options() const { return fitting_ ? *fitting_ : asked_; }

  /// Asks for more draws where they are cheap, once the method is known.
  void expect(Method method);

  /// Adds the reports, and leaves in the fit only what the options asked for.
  void complete(Fit& fit) const;

 private:
  const model::Model& fitted_;
  const Options& asked_;
  std::optional<Options> fitting_;
  model::Generative generative_;
  model::Model all_;
  std::vector<const model::Variable*> kept_;
  std::vector<const model::Variable*> fresh_;
};

}  // namespace bmi::plan
