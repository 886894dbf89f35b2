#include "dist/inversion.hpp"

#include "dist/guarded.hpp"

namespace bmi::dist {
namespace {

/// Orders of magnitude, signed: 0 stands for 0, and ±`widest_order` for nearly the largest doubles.
constexpr double smallest_log = -745;
constexpr double widest_order = 709.7 - smallest_log;
Expr from_order(Expr order) { return sign(order) * exp(abs(order) + smallest_log); }

/// The first bring the ends within a factor of about 2, and the second find the digits.
constexpr int order_steps = 12;
constexpr int digit_steps = 54;

struct Bracket {
  Expr low;
  Expr high;

  template <typename Reaches>
  void bisect(int steps, Reaches reaches) {
    for (int step = 0; step < steps; ++step) {
      const Expr middle = 0.5 * low + 0.5 * high;
      const Expr is_enough = reaches(middle);
      low = select(is_enough, low, middle);
      high = select(is_enough, middle, high);
    }
  }
};

}  // namespace

Expr invert_cdf(const Law& law, Expr p) {
  const bool is_integer = law.support().kind == Support::Kind::integer;
  const Expr log_p = log(p);
  const Expr target = is_integer ? log_p * (1 + step_tolerance) : log_p;
  const auto reaches = [&](Expr x) { return guarded_log_cdf(law, x) >= target; };

  Graph& graph = *p->graph;
  Bracket orders{graph.constant(-widest_order), graph.constant(widest_order)};
  orders.bisect(order_steps, [&](Expr order) { return reaches(from_order(order)); });
  Bracket digits{from_order(orders.low), from_order(orders.high)};
  digits.bisect(digit_steps, reaches);
  if (is_integer) return floor(digits.high);
  if (!digits.high->varies) return digits.high;

  // A Newton step of length 0, which leaves the value alone and supplies the derivatives.
  const Expr root = frozen(digits.high);
  const Expr log_cdf = guarded_log_cdf(law, root);
  const Expr residual = log_cdf - log_p;
  const Expr step = chain(residual - frozen(residual), frozen(exp(log_cdf - law.log_density(root))));
  return root - select(abs(residual) < infinity, step, 0);
}

}  // namespace bmi::dist
