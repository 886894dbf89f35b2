#include "exec/simd/kernels.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <optional>
#include <span>
#include <type_traits>

#include "math/constants.hpp"
#include "math/quadrature.hpp"
#include "math/special.hpp"

// Three targets on x86-64 and one elsewhere, all with vectors of a size known to the compiler.
#if defined(__x86_64__)
#define HWY_BROKEN_EMU128 1  // The same baseline under every compiler.
#define HWY_BASELINE_TARGETS HWY_SCALAR
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | HWY_AVX3_DL)
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#endif

// Highway includes this file again for each target.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/simd/kernels.cpp"
#include <hwy/foreach_target.h>
// It must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace bmi::exec::HWY_NAMESPACE {
namespace {

// Each part uses those before it.
// clang-format off
#include "exec/simd/vector.inc"
#include "exec/simd/functions.inc"
#include "exec/simd/trigonometry.inc"
#include "exec/simd/gamma.inc"
#include "exec/simd/normal.inc"
#include "exec/simd/von_mises.inc"
#include "exec/simd/maps.inc"
#include "exec/simd/merged.inc"
#include "exec/simd/reductions.inc"
#include "exec/simd/dual.inc"
#include "exec/simd/tails.inc"
#include "exec/simd/indexing.inc"
#include "exec/simd/recurrence.inc"
#include "exec/simd/dense.inc"
#include "exec/simd/products.inc"
// clang-format on

constexpr Kernels kernels(const char* name) {
  return {.name = name,
          .lanes = lanes,
          .tile_rows = tile_rows,
          .elementwise = elementwise_kernel,
          .decay = decay_kernel,
          .mills_ratio = map<mills_ratio, 0>,
          .normal_density = map<normal_density, 0>,
          .gamma_tails = gamma_tails,
          .beta_tails = beta_tails,
          .multiply_add = multiply_add_kernel,
          .product_after = product_after_kernel,
          .sum_of_products = sum_of_products_kernel,
          .sum_of_log_add_exp = sum_of_log_add_exp_kernel,
          .sum_of_logs = sum_of_logs_kernel,
          .sum = sum_block,
          .gather = gather_kernel,
          .scatter_add = scatter_add_kernel,
          .tiled = tile_kernels<double>,
          .packed = tile_kernels<std::int32_t>,
          .row_major = {rows_times_vector, transposed_rows_times_vector},
          .dot = dot,
          .add_multiple = add_multiple,
          .follow_chain = follow_chain,
          .add_row_dots = add_row_dots,
          .add_rows = add_rows,
          .add_scaled = add_scaled,
          .add_small_product = add_small_product,
          .add_product = add_product};
}

}  // namespace
}  // namespace bmi::exec::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bmi::exec {

// Highway's own dispatch needs its shared library, which takes longer to load than a small fit takes to run.
const std::vector<Kernels>& supported_kernels() {
  static const std::vector<Kernels> supported = [] {
    std::vector<Kernels> found;
#if defined(__x86_64__)
    constexpr Kernels avx512 = N_AVX3::kernels("AVX-512");
    constexpr Kernels avx2 = N_AVX2::kernels("AVX2");
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi") &&
        __builtin_cpu_supports("bmi2")) {
      if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
          __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw")) {
        found.push_back(avx512);
      }
      found.push_back(avx2);
    }
#endif
    found.push_back(HWY_NAMESPACE::kernels("baseline"));
    return found;
  }();
  return supported;
}

}  // namespace bmi::exec
#endif
