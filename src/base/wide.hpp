#pragma once

#include <cstddef>  // Defines __GLIBC__.

/// Compiles a function for AVX2 as well, and picks one version when the program loads. Sums are grouped
/// explicitly, so both give the same bits. Clang 19 fails to emit the constructors that such a function
/// calls.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define BMI_WIDE __attribute__((target_clones("avx2", "default")))
#else
#define BMI_WIDE
#endif
