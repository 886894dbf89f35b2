#pragma once

#include "dist/law.hpp"

namespace bmi::dist {

/// A law made from one part and the bounds `lower` and `upper`, either of which may be infinite.
class LimitedLaw : public Law {
 public:
  using Law::Law;

  std::string misfit() const final;
  Requirements requirements() const override;

  /// The part's, within the bounds.
  Support support() const override;

 protected:
  /// Whether a bound can be finite anywhere.
  bool has_lower() const;
  bool has_upper() const;

  const Law& part = *parts.front();
  Expr lower = args["lower"];
  Expr upper = args["upper"];
};

}  // namespace bmi::dist
