#pragma once

#include <cstddef>
#include <string_view>

namespace bmi {

/// A size such as "500MB", "2G", "1.5GiB" or "4096", in bytes, for `Options::max_memory`. Other text throws a
/// usage `Error`.
std::size_t max_memory_named(std::string_view size);

/// Asks the system to back untouched memory with huge pages, if it is large. Otherwise the faults of first
/// touching a large file's bytes take as long as converting them.
void prefer_huge_pages(void* memory, std::size_t bytes);

/// Reserves such memory in an empty string or vector.
template <typename Container>
void reserve_large(Container& container, std::size_t size) {
  container.reserve(size);
  prefer_huge_pages(container.data(), size * sizeof(*container.data()));
}

}  // namespace bmi
