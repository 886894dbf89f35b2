#include <algorithm>
#include <numeric>

#include "dist/noise.hpp"
#include "exact/blocks/block.hpp"
#include "exact/laws/families.hpp"
#include "exact/laws/saddle.hpp"

namespace bmi::exact {
namespace {

/// Π xₖ^(αₖ - 1) on the simplex: each outcome adds 1 to the α of its class.
class Dirichlet : public Block {
 public:
  Dirichlet(Column first, std::vector<double> alpha)
      : Block(columns_from(first, alpha.size())),
        alpha_(std::move(alpha)),
        total_(std::accumulate(alpha_.begin(), alpha_.end(), 0.0L)) {}

  std::string family() const override { return "dirichlet"; }

  /// A sum of some of the shares is beta.
  Margin margin(double offset, std::span<const Entry> entries) const override {
    long double inside = 0;
    double mean = 0;
    for (const auto [column, coefficient] : entries) {
      inside += alpha_of(column);
      mean += coefficient * alpha_of(column) / total();
    }
    const auto outside = entries.size() == alpha_.size() ? 0.0 : static_cast<double>(total_ - inside);
    const double first = entries[0].coefficient;
    if (std::ranges::all_of(entries, [&](const Entry& entry) { return entry.coefficient == first; })) {
      if (outside == 0) return {.mean = offset + first, .sd = 0};
      return Margin::of(beta_law(static_cast<double>(inside), outside), offset, first);
    }
    double spread = outside * mean * mean;
    for (const auto [column, coefficient] : entries)
      spread += alpha_of(column) * std::pow(coefficient - mean, 2);
    return {.mean = offset + mean, .sd = std::sqrt(spread / (total() * (total() + 1)))};
  }

  void draw(Rng& rng, std::span<double> unknowns) const override {
    const std::span shares = unknowns.subspan(columns()[0], alpha_.size());
    for (std::size_t k = 0; k < shares.size(); ++k) shares[k] = dist::draw_log_gamma(rng, alpha_[k]);
    const double greatest = std::ranges::max(shares);
    double sum = 0;
    for (double& share : shares) sum += share = std::exp(share - greatest);
    for (double& share : shares) share /= sum;
  }

  double place_centre(std::span<double> unknowns) const override {
    double log_density = -log_gamma_term(total(), total());
    for (const Column column : columns()) {
      unknowns[column] = alpha_of(column) / total();
      log_density += log_gamma_term(alpha_of(column), alpha_of(column)) - std::log(unknowns[column]);
    }
    return log_density;
  }

 private:
  double alpha_of(Column column) const { return alpha_[column - columns()[0]]; }
  double total() const { return static_cast<double>(total_); }

  std::vector<double> alpha_;
  long double total_;  ///< With spare digits, since an α is taken from it.
};

}  // namespace

BlockPointer dirichlet_block(Column first, std::span<const Kernel> kernels) {
  std::vector<double> alpha;
  for (const Kernel& kernel : kernels) alpha.push_back(kernel.log + 1);
  for (std::size_t k = 0; k < kernels.size(); ++k) {
    const Kernel& kernel = kernels[k];
    // The shares sum to 1, so a rate that is common to them all is a constant, and of two each is the other's
    // complement.
    const bool is_plain = kernel.is_finite() && !kernel.mixed && kernel.precision == 0 &&
                          kernel.exponent == 1 && kernel.rate == kernels[0].rate && kernel.lower <= 0 &&
                          kernel.upper >= 1;
    if (!is_plain || (kernel.log_complement != 0 && kernels.size() != 2)) throw Mismatch{first};
    if (kernels.size() == 2) alpha[1 - k] += kernel.log_complement;
  }
  if (std::ranges::min(alpha) < smallest_shape) throw Mismatch{first};
  return std::make_unique<Dirichlet>(first, std::move(alpha));
}

}  // namespace bmi::exact
