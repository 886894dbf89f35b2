// The program's allocator is malloc, except that every large array asks for huge pages, as NumPy's do, and
// that each thread keeps some small blocks. A small fit frees hundreds, and malloc took a third of its work.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "bmi/memory.hpp"

#ifdef __GLIBC__
#include <malloc.h>

namespace {

constexpr std::size_t large = std::size_t{4} << 20U;

// Left to itself, malloc comes to keep freed arrays of up to 32 MB, which adds to the peak.
[[maybe_unused]] const int tuned = mallopt(M_MMAP_THRESHOLD, large) + mallopt(M_TRIM_THRESHOLD, 4 * large);

// Small blocks are rounded up to the sizes that malloc gives anyway, which are 8 short of a multiple of 16.
constexpr std::size_t small = 520;
constexpr std::size_t class_of(std::size_t size) { return (size + 7) / 16; }

struct Spare {
  Spare* next;
};

/// The freed blocks of one size.
struct Shelf {
  Spare* first = nullptr;
  int room = 0;
};
constinit thread_local std::array<Shelf, class_of(small) + 1> shelves;

/// A thread's shelves have room only while this lives.
struct OpenShelves {
  OpenShelves() { shelves.fill({.room = 128}); }
  ~OpenShelves() {
    for (Shelf& shelf : shelves) {
      while (shelf.first) std::free(std::exchange(shelf.first, shelf.first->next));
      shelf.room = 0;
    }
  }
};

[[gnu::noinline]] void* allocate_afresh(std::size_t size) {
  thread_local const OpenShelves open;
  if (size <= small) return std::malloc(16 * class_of(size) + 8);
  // A very large array cannot use the gaps that small ones have left, so they would only add to the peak.
  if (size >= 4 * large) malloc_trim(0);
  void* const memory = std::malloc(size);
  if (memory) bmi::prefer_huge_pages(memory, size);
  return memory;
}

[[gnu::always_inline]] inline void* allocate(std::size_t size) {
  if (size > small || !shelves[class_of(size)].first) return allocate_afresh(size);
  Shelf& shelf = shelves[class_of(size)];
  ++shelf.room;
  return std::exchange(shelf.first, shelf.first->next);
}

}  // namespace

void* operator new(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }

void* operator new(std::size_t size) {
  if (void* memory = allocate(size)) return memory;
  throw std::bad_alloc();
}

void operator delete(void* memory) noexcept { std::free(memory); }

void operator delete(void* memory, std::size_t size) noexcept {
  if (!memory || size > small || shelves[class_of(size)].room == 0) return std::free(memory);
  Shelf& shelf = shelves[class_of(size)];
  --shelf.room;
  shelf.first = new (memory) Spare{shelf.first};
}

// glibc's own aligned blocks are slow, and leave gaps that it seldom uses again.
void* operator new(std::size_t size, std::align_val_t alignment) {
  const std::size_t step = std::max(static_cast<std::size_t>(alignment), alignof(std::max_align_t));
  auto* const block = static_cast<char*>(operator new(size + step));
  char* const memory = block + step - reinterpret_cast<std::uintptr_t>(block) % step;
  reinterpret_cast<void**>(memory)[-1] = block;
  return memory;
}

void operator delete(void* memory, std::align_val_t) noexcept {
  if (memory) std::free(static_cast<void**>(memory)[-1]);
}

void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
  operator delete(memory, alignment);
}
#endif
