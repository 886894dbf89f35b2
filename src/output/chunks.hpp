#pragma once

#include <cstddef>
#include <functional>
#include <memory>

#include "bmi/output.hpp"

namespace bmi::output {

/// So many cells make a chunk whose text stays in cache, and that repays starting a thread.
inline constexpr std::size_t cells_per_chunk = 4096;

/// Some text of a file, in a buffer that it is written straight into.
struct Chunk {
  explicit Chunk(std::size_t room) : text(std::make_unique_for_overwrite<char[]>(room)) {}

  std::unique_ptr<char[]> text;
  char* end = text.get();
};

/// Makes `count` chunks on several threads, and gives them to `sink` in order. Writing overlaps formatting,
/// and only one chunk a thread is in memory.
void write_chunks(std::size_t count, const std::function<Chunk(std::size_t)>& make, const Sink& sink,
                  int threads);

}  // namespace bmi::output
