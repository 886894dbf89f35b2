#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "math/function.hpp"

// The loops that are compiled once for each instruction set.

namespace bmi::exec {

/// A block kernel may read and write this many elements past the end of an array.
inline constexpr std::size_t overrun = 32;

inline constexpr std::size_t longest_block = 256;

/// The rows of a pass that a block covers.
struct Rows {
  std::uint32_t first;
  std::uint32_t count;
};

/// Bit k is set when operand k is one number for all rows.
using ScalarMask = unsigned;

/// What positions are made of: nothing useful, runs of one position, or runs that count up.
enum class Pattern : std::uint8_t { none, repeats, ranges };

/// What a block kernel needs besides its operands. The tables cover all the rows of the pass.
struct Detail {
  math::Scalar meaning = nullptr;
  ScalarMask scalars = 0;
  const std::int32_t* positions = nullptr;
  const std::int32_t* run_ends = nullptr;  ///< For each row, the first that is past its run.
  const void* matrix = nullptr;
  const double* units = nullptr;  ///< What 1 stands for, in each column of a packed matrix.
  std::size_t columns = 0;
  unsigned wanted = 0;  ///< Bit k is set when column k is, of a kernel that gives several.
};

/// Works on one block. `out` overlaps no operand; kernels that reduce add to it.
using BlockKernel = void (*)(double* out, const double* a, const double* b, const double* c, Rows rows,
                             const Detail& detail);

// Functions that one kernel finds together, as columns that start `longest_block` apart.
inline constexpr std::array gamma_tail_columns{math::Fn::log_gamma_p,    math::Fn::log_gamma_p_dx,
                                               math::Fn::log_gamma_p_da, math::Fn::log_gamma_q,
                                               math::Fn::log_gamma_q_dx, math::Fn::log_gamma_q_da};
inline constexpr std::array beta_tail_columns{math::Fn::log_beta_inc, math::Fn::log_beta_inc_dx,
                                              math::Fn::log_beta_inc_da, math::Fn::log_beta_inc_db};

/// Xb and X'r, for one layout of X.
struct MatrixKernels {
  BlockKernel times_vector;
  BlockKernel transposed_times_vector;
};

struct MatrixView {
  const double* data;
  std::size_t row_step;
  std::size_t column_step = 1;

  const double& operator()(std::size_t i, std::size_t j) const {
    return data[i * row_step + j * column_step];
  }
  MatrixView from(std::size_t i, std::size_t j) const { return {&(*this)(i, j), row_step, column_step}; }
  MatrixView transposed() const { return {data, column_step, row_step}; }
};

/// The product of a `rows` by `inner` matrix and an `inner` by `columns` one.
struct ProductSize {
  std::size_t rows;
  std::size_t inner;
  std::size_t columns;
};

enum class Accumulation : std::uint8_t { product_plus_c, product_minus_c, c_minus_product };

struct Kernels {
  const char* name;
  std::size_t lanes;
  std::size_t tile_rows;

  /// `softplus`, `inv_logit` and `log_add_exp` take a `decay` as one more operand: that of the difference
  /// between their two operands, or between their one and 0.
  BlockKernel (*elementwise)(math::Fn fn, ScalarMask scalars);
  BlockKernel (*decay)(ScalarMask scalars);  ///< exp(-|a - b|)

  // `inv_probit`, `log_inv_probit` and `normal_hazard` take these two of their operand as two more.
  BlockKernel mills_ratio;  ///< Φ(-|a|) / φ(a)
  BlockKernel normal_density;

  BlockKernel gamma_tails;
  BlockKernel beta_tails;

  /// `product` is `multiply` or `chain`, and `a` is no scalar. The product is rounded before it is added.
  BlockKernel (*multiply_add)(math::Fn product, Accumulation accumulation, ScalarMask scalars);
  /// product(first(a, b), c), where `first` may also be `subtract`.
  BlockKernel (*product_after)(math::Fn first, math::Fn product, ScalarMask scalars);
  BlockKernel (*sum_of_products)(math::Fn product, ScalarMask scalars);
  BlockKernel (*sum_of_log_add_exp)(ScalarMask scalars);  ///< `a` is no scalar, and `c` is their `decay`.
  BlockKernel (*sum_of_logs)(math::Fn log);               ///< `log` or `log1p`.
  BlockKernel sum;

  BlockKernel (*gather)(Pattern pattern);
  BlockKernel (*scatter_add)(Pattern pattern);
  MatrixKernels tiled;   ///< `tile_rows` rows at a time, column by column.
  MatrixKernels packed;  ///< The same, in whole numbers of 32 bits.
  MatrixKernels row_major;

  // These stay within their arrays.

  double (*dot)(const double* a, const double* b, std::size_t count);
  void (*add_multiple)(double* out, double factor, const double* a, std::size_t count);

  /// x[k step] += coefficient x[(k - 1) step], for k from 1 to `count` and a step of 1 or -1. Gives the last.
  double (*follow_chain)(double* x, std::ptrdiff_t step, double coefficient, std::size_t count);

  /// out += factor a x, where the columns of `a` are neighbours.
  void (*add_row_dots)(double* out, double factor, MatrixView a, const double* x, std::size_t rows,
                       std::size_t columns);

  /// out = (out + factor w a) / divisor, for a single row of weights w, where the columns of `a` are
  /// neighbours.
  void (*add_rows)(double* out, double factor, MatrixView weights, MatrixView a, std::size_t rows,
                   std::size_t columns, double divisor);

  /// out[i, j] += left[i] a[i, j] right[j]
  void (*add_scaled)(double* out, const double* left, const double* a, const double* right, std::size_t rows,
                     std::size_t columns);

  /// These are out += factor a b. The first copies neither operand, and needs at least `lanes` neighbouring
  /// columns in `b`.
  void (*add_small_product)(double* out, std::size_t out_row_step, double factor, MatrixView a, MatrixView b,
                            ProductSize size);
  void (*add_product)(double* out, std::size_t out_row_step, double factor, MatrixView a, MatrixView b,
                      ProductSize size);
};

/// The kernels that this processor can run, fastest first.
const std::vector<Kernels>& supported_kernels();

}  // namespace bmi::exec
