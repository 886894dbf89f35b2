#pragma once

#include "exact/algebra/statistics.hpp"
#include "exact/laws/law.hpp"

namespace bmi::exact {

/// The posterior of a linear function of the unknowns: offset + factor x, where x follows `law`.
struct Margin {
  LawPointer law;  ///< Null if only the moments are known.
  double offset = 0;
  double factor = 1;
  double mean = math::not_a_number;
  double sd = math::not_a_number;
  bool has_moments = true;  ///< They are known, or known not to exist. If not, only the mean is known.

  static Margin of(LawPointer law, double offset = 0, double factor = 1);

  /// Of the sum of two terms, where the mean of one does not depend on the other. So they cannot cancel, and
  /// the sum lacks any moment that either lacks.
  static Margin of_sum(const Margin& a, const Margin& b);
};

/// Symmetric about `centre`, with no closed form, and with the tails of a t with `df` degrees of freedom.
Margin heavy_tailed_margin(double centre, double df);

/// Some unknowns that the posterior makes independent of all the others.
class Block {
 public:
  explicit Block(std::vector<Column> columns)
      : several_(std::make_unique<std::vector<Column>>(std::move(columns))) {}
  explicit Block(Column only) : only_(only) {}
  virtual ~Block() = default;

  /// In increasing order.
  std::span<const Column> columns() const {
    return several_ ? std::span<const Column>(*several_) : std::span(&only_, 1);
  }

  virtual std::string family() const = 0;

  /// Of the offset plus the sum over the entries, which are all in this block.
  virtual Margin margin(double offset, std::span<const Entry> entries) const = 0;

  /// These two write the block's own columns of `unknowns`. The second chooses a central point, and returns
  /// the log posterior density of the block there.
  virtual void draw(Rng& rng, std::span<double> unknowns) const = 0;
  virtual double place_centre(std::span<double> unknowns) const = 0;

 private:
  // A model may have a million blocks of one column, so those are kept small.
  Column only_ = 0;
  std::unique_ptr<const std::vector<Column>> several_;
};

using BlockPointer = std::unique_ptr<const Block>;

/// Thrown inside this folder when the terms in an unknown make no distribution that we know.
struct Mismatch {
  enum class Cause : std::uint8_t { not_conjugate, infinite_mass, unlike_scales, too_costly };
  Column column;
  Cause cause = Cause::not_conjugate;
};

/// The `count` columns from `first` on.
std::vector<Column> columns_from(Column first, std::size_t count);

/// `law_of`, which throws `Mismatch` where there is none.
LawPointer require_law(const Kernel& kernel, Column column);

// Each of these throws `Mismatch` if the statistics are not of its family.

BlockPointer scalar_block(Column column, LawPointer law);

/// The simplex that has these kernels, from column `first` on.
BlockPointer dirichlet_block(Column first, std::span<const Kernel> kernels);

/// One block for each matrix of the positive definite unknown `input`, with any means that it scales.
std::vector<BlockPointer> wishart_blocks(Expr input, Column first, const Statistics& statistics);

/// One block for each set of unknowns that the squares tie together.
std::vector<BlockPointer> gaussian_blocks(const Statistics& statistics);

}  // namespace bmi::exact
