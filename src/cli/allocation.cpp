// The program's allocator is malloc, except that large arrays ask for huge pages, as NumPy's do. Otherwise
// the page faults of first touching them take as long as reading and converting the data.

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>

#if defined(__GLIBC__) && defined(MADV_HUGEPAGE)
#include <malloc.h>

namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20U;
constexpr std::size_t large = 2 * huge_page;

// Left to itself, malloc comes to keep freed arrays of up to 32 MB, which adds to the peak.
[[maybe_unused]] const int tuned = mallopt(M_MMAP_THRESHOLD, large) + mallopt(M_TRIM_THRESHOLD, 4 * large);

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  // A very large array cannot use the gaps that small ones have left, so they would only add to the peak.
  if (size >= 4 * large) malloc_trim(0);
  auto* const memory = static_cast<char*>(std::malloc(std::max<std::size_t>(size, 1)));
  if (memory && size >= large) {
    const std::size_t to_boundary = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
    madvise(memory + to_boundary, (size - to_boundary) / huge_page * huge_page, MADV_HUGEPAGE);
  }
  return memory;
}

void* operator new(std::size_t size) {
  if (void* memory = operator new(size, std::nothrow)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
#endif
