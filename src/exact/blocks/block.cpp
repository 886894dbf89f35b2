#include "exact/blocks/block.hpp"

#include <cmath>
#include <numeric>

#include "exact/laws/families.hpp"

namespace bmi::exact {
namespace {

class Scalar : public Block {
 public:
  Scalar(Column column, LawPointer law) : Block(column), law_(std::move(law)) {}

  std::string family() const override { return law_->family(); }

  Margin margin(double offset, std::span<const Entry> entries) const override {
    return Margin::of(law_, offset, entries[0].coefficient);
  }

  void draw(Rng& rng, std::span<double> unknowns) const override { unknowns[columns()[0]] = law_->draw(rng); }

  double place_centre(std::span<double> unknowns) const override {
    return law_->log_density(unknowns[columns()[0]] = law_->centre());
  }

 private:
  LawPointer law_;
};

}  // namespace

Margin Margin::of(LawPointer law, double offset, double factor) {
  const double mean = offset + factor * law->mean();
  const double sd = std::abs(factor) * law->sd();
  return {std::move(law), offset, factor, mean, sd};
}

Margin Margin::of_sum(const Margin& a, const Margin& b) {
  const auto lacks_sd = [](const Margin& term) { return term.has_moments && std::isnan(term.sd); };
  if (lacks_sd(a) || lacks_sd(b)) return {.mean = a.mean + b.mean};
  return {
      .mean = a.mean + b.mean, .sd = std::hypot(a.sd, b.sd), .has_moments = a.has_moments && b.has_moments};
}

Margin heavy_tailed_margin(double centre, double df) {
  return {.mean = df > 1 ? centre : math::not_a_number, .has_moments = df <= 2};
}

std::vector<Column> columns_from(Column first, std::size_t count) {
  std::vector<Column> columns(count);
  std::iota(columns.begin(), columns.end(), first);
  return columns;
}

LawPointer require_law(const Kernel& kernel, Column column) {
  if (LawPointer law = law_of(kernel)) return law;
  const bool diverges = kernel.is_finite() && kernel.has_infinite_mass();
  throw Mismatch{column, diverges ? Mismatch::Cause::infinite_mass : Mismatch::Cause::not_conjugate};
}

BlockPointer scalar_block(Column column, LawPointer law) {
  return std::make_unique<Scalar>(column, std::move(law));
}

}  // namespace bmi::exact
