#include "dist/positive/gamma.hpp"

namespace bmi::dist {
namespace {

std::unique_ptr<Law> as_gamma(const Arguments& args) {
  const Expr rate = args.graph.constant(0.5);
  return gamma_law(args, 0.5 * args["df"], rate, log(rate));
}

}  // namespace

std::vector<Family> chi_square_families() { return {{"chi_square", {{"df", Domain::positive}}, as_gamma}}; }

}  // namespace bmi::dist
