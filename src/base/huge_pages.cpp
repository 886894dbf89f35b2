#include <sys/mman.h>

#include <cstdint>

#include "bmi/memory.hpp"

namespace bmi {

void prefer_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t huge_page = std::size_t{2} << 20U;
  if (bytes < 2 * huge_page) return;
  const std::size_t to_boundary = -reinterpret_cast<std::uintptr_t>(memory) % huge_page;
  madvise(static_cast<char*>(memory) + to_boundary, (bytes - to_boundary) / huge_page * huge_page,
          MADV_HUGEPAGE);
#endif
}

}  // namespace bmi
