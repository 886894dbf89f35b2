// The program's allocator is malloc, except that every large array asks for huge pages, as NumPy's do.

#include <algorithm>
#include <cstdlib>
#include <new>

#include "bmi/memory.hpp"

#ifdef __GLIBC__
#include <malloc.h>

namespace {

constexpr std::size_t large = std::size_t{4} << 20U;

// Left to itself, malloc comes to keep freed arrays of up to 32 MB, which adds to the peak.
[[maybe_unused]] const int tuned = mallopt(M_MMAP_THRESHOLD, large) + mallopt(M_TRIM_THRESHOLD, 4 * large);

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  // A very large array cannot use the gaps that small ones have left, so they would only add to the peak.
  if (size >= 4 * large) malloc_trim(0);
  void* const memory = std::malloc(std::max<std::size_t>(size, 1));
  if (memory) bmi::prefer_huge_pages(memory, size);
  return memory;
}

void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif
