#include "dist/composite/limited_law.hpp"

#include "base/format.hpp"
#include "dist/conditions.hpp"

namespace bmi::dist {

std::string LimitedLaw::misfit() const {
  if (part.has_cdf()) return {};
  const char* why = !part.event_shape().empty() ? "its outcomes are not single numbers"
                    : !part.is_normalised()
                        ? "its total mass is not 1; flat, uniform and log_uniform take bounds of their own"
                        : "it has too many possible outcomes to sum over";
  return format("{} cannot be {}, because {}", part.name(), name(), why);
}

Requirements LimitedLaw::requirements() const {
  Requirements all = Law::requirements();
  // A single bound that varies is taken to be finite.
  if ((has_lower() && has_upper()) || !(lower->varies || upper->varies)) append(all, {bounds_in_order()});
  return all;
}

Support LimitedLaw::support() const {
  Support inner = part.support();
  const bool is_integer = inner.kind == Support::Kind::integer;
  const auto narrow = [](Expr& own, math::Fn tighter, Expr bound, double none) {
    own = uniform_value(own) == none ? bound : graph::apply(tighter, {own, bound});
  };
  if (has_lower()) narrow(inner.lower, math::Fn::max, is_integer ? ceil(lower) : lower, -infinity);
  if (has_upper()) narrow(inner.upper, math::Fn::min, is_integer ? floor(upper) : upper, infinity);
  return inner;
}

bool LimitedLaw::has_lower() const { return lower->range.upper > -infinity; }
bool LimitedLaw::has_upper() const { return upper->range.lower < infinity; }

}  // namespace bmi::dist
