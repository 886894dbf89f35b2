#include "dist/bounded/uniform.hpp"
#include "dist/conditions.hpp"

namespace bmi::dist {
namespace {

/// Uniform between two constants. With a bound that is infinite or varies, its density is 1.
struct Flat : Uniform {
  using Uniform::Uniform;

  bool is_normalised() const override {
    return !lower->varies && !upper->varies && is_always(width < infinity);
  }

  Requirements requirements() const override {
    const bool is_open = uniform_value(lower) == -infinity || uniform_value(upper) == infinity;
    return is_open && (lower->varies || upper->varies) ? Requirements() : Uniform::requirements();
  }

  Expr log_density(Expr x) const override {
    if (lower->varies || upper->varies) return args.graph.constant(0);
    return select(width < infinity, Uniform::log_density(x), 0);
  }
};

}  // namespace

std::vector<Family> flat_families() { return {{"flat", {optional_lower, optional_upper}, make<Flat>}}; }

}  // namespace bmi::dist
