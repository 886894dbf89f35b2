#include "dist/discrete/finite_law.hpp"

namespace bmi::dist {
namespace {

/// Marks each item in the urn independently. If too few are marked they are all drawn, and otherwise the
/// draws are among them. Either way a smaller urn is left, and a few rounds are enough for any size.
double draw_from_urn(Rng& rng, std::span<const double> arguments) {
  double draws = arguments[0];
  double successes = arguments[1];
  double failures = arguments[2];
  double found = 0;
  while (draws >= 1 && draws < successes + failures) {
    const double p = draws / (successes + failures);
    const double marked_successes = draw_binomial(rng, successes, p);
    const double marked_failures = draw_binomial(rng, failures, p);
    if (marked_successes + marked_failures <= draws) {
      found += marked_successes;
      draws -= marked_successes + marked_failures;
      successes -= marked_successes;
      failures -= marked_failures;
    } else {
      successes = marked_successes;
      failures = marked_failures;
    }
  }
  return draws >= 1 ? found + successes : found;
}

/// The number of successes among draws without replacement.
struct Hypergeometric : FiniteLaw {
  using FiniteLaw::FiniteLaw;
  Expr draws = args["draws"];
  Expr successes = args["successes"];
  Expr failures = args["failures"];
  Expr total = successes + failures;

  Support support() const override { return integers(max(0, draws - failures), min(draws, successes)); }

  Requirements requirements() const override {
    return {{draws <= total, draws,
             "the draws of hypergeometric must be at most its successes plus its failures"}};
  }

  Expr log_density(Expr x) const override {
    if (is_huge(draws)) {
      // The powers of p cancel whatever it is, and this one keeps each term small.
      const Expr p = draws / max(total, 1);
      return log_binomial_saddle(x, successes - x, p) +
             log_binomial_saddle(draws - x, failures - (draws - x), p) -
             log_binomial_saddle(draws, total - draws, p);
    }
    return lchoose(successes, x) + lchoose(failures, draws - x) - lchoose(total, draws);
  }

  Expr draw(const Noise& noise) const override {
    return noise.sample(draw_from_urn, {draws, successes, failures});
  }
};

}  // namespace

std::vector<Family> hypergeometric_families() {
  return {{"hypergeometric",
           {{"draws", Domain::count}, {"successes", Domain::count}, {"failures", Domain::count}},
           make<Hypergeometric>}};
}

}  // namespace bmi::dist
