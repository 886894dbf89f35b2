#pragma once

#include "exec/simd/kernels.hpp"

// Dense matrices in row-major order. Nothing here allocates, and no output may overlap an operand.

namespace bmi::exec {

void multiply_matrices(const Kernels& kernels, double* out, MatrixView a, MatrixView b, ProductSize size);

/// aᵀa, where `a` is `inner` by `n`. If `a` is square and lower triangular, its zeros are passed over.
void multiply_by_itself(const Kernels& kernels, double* out, MatrixView a, std::size_t inner, std::size_t n,
                        bool is_lower);

/// The lower factor of the `n` by `n` matrix `a`, or NaN throughout if it has none.
void cholesky(const Kernels& kernels, double* out, const double* a, std::size_t n);

/// l⁻¹b or l⁻ᵀb, where `b` is `n` by `columns`.
void solve_lower(const Kernels& kernels, double* out, const double* l, bool transposed, const double* b,
                 std::size_t n, std::size_t columns);

/// l⁻¹b, where `b` is lower triangular too, in a third of the time.
void solve_lower_for_lower(const Kernels& kernels, double* out, const double* l, const double* b,
                           std::size_t n);

/// a⁻¹b, or NaN throughout if `a` is singular. `scratch` has the size of `a`.
void solve(const Kernels& kernels, double* out, double* scratch, const double* a, const double* b,
           std::size_t n, std::size_t columns);

}  // namespace bmi::exec
