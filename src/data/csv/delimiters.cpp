#include "data/csv/delimiters.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

namespace bmi::data {
namespace {

/// Bit k speaks of byte k of a window.
using Mask = std::uint64_t;

/// 64 bytes of text, with line feeds past its end.
class Window {
 public:
  static constexpr std::size_t size = 64;

  Window(std::string_view text, std::size_t at) : bytes_(text.data() + at) {
    if (at + size <= text.size()) return;
    padded_.fill('\n');
    std::ranges::copy(text.substr(at), padded_.begin());
    bytes_ = padded_.data();
  }
  Window(const Window&) = delete;
  Window& operator=(const Window&) = delete;

  Mask find(char byte) const {
    Mask found = 0;
#if defined(__SSE2__)
#pragma GCC unroll 4
    for (std::size_t k = 0; k < size; k += sizeof(__m128i)) {
      const __m128i part = _mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes_ + k));
      found |= static_cast<Mask>(_mm_movemask_epi8(_mm_cmpeq_epi8(part, _mm_set1_epi8(byte)))) << k;
    }
#else
    for (std::size_t k = 0; k < size; ++k) found |= static_cast<Mask>(bytes_[k] == byte) << k;
#endif
    return found;
  }

 private:
  const char* bytes_;
  std::array<char, size> padded_;
};

/// Follows the quotes from window to window.
class Quoting {
 public:
  /// Whether the quotes so far only open and close whole fields.
  bool stays_plain(Mask quotes, Mask delimiters) {
    const Mask field_starts = delimiters << 1U | after_delimiter_;
    after_delimiter_ = delimiters >> 63U;
    if ((quotes | inside_ | after_close_) == 0) return true;

    Mask inside = quotes ^ inside_;  // The parity of the quotes up to each byte.
#pragma GCC unroll 6
    for (unsigned reach = 1; reach < Window::size; reach *= 2) inside ^= inside << reach;
    const Mask closes = quotes & ~inside;
    const Mask field_ends = closes << 1U | after_close_;
    inside_ = inside >> 63U;
    after_close_ = closes >> 63U;
    return ((delimiters & inside) | (quotes & inside & ~field_starts) | (field_ends & ~delimiters)) == 0;
  }

 private:
  // Each is the bit carried into the next window.
  Mask after_delimiter_ = 1;
  Mask inside_ = 0;
  Mask after_close_ = 0;
};

/// Whether a line, whose quotes are closed, is plainly neither blank nor a comment.
bool starts_filled(std::string_view line, char separator) {
  const unsigned char first = line[line[0] == '"' ? 1 : 0];
  return first > '#' && first < 0x80 && first != separator;
}

}  // namespace

void append_field_starts(std::string_view text, char separator, std::size_t begin, std::size_t end,
                         std::vector<Offset>& starts) {
  constexpr std::size_t stretch = 32 * Window::size;
  constexpr Mask last_bit = Mask{1} << 63U;
  std::array<Offset, stretch + 1> found;
  for (std::size_t at = begin; at < end;) {
    std::size_t count = 0;
    for (const std::size_t stop = std::min(at + stretch, end); at < stop; at += Window::size) {
      const Window window(text, at);
      Mask delimiters = window.find(separator) | window.find('\n');
      if (end - at < Window::size) delimiters &= (Mask{1} << (end - at)) - 1;
      // Several at a time, wanted or not, so that the number of rounds seldom changes.
      while (delimiters != 0) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k) {
          found[count] = static_cast<Offset>(at + 1 + std::countr_zero(delimiters | last_bit));
          count += delimiters != 0 ? 1 : 0;
          delimiters &= delimiters - 1;
        }
      }
    }
    starts.insert(starts.end(), found.begin(), found.begin() + count);
  }
}

std::size_t append_plain_rows(std::string_view text, char separator, std::size_t width, std::size_t begin,
                              std::size_t end, std::vector<Offset>& starts) {
  Quoting quoting;
  std::size_t line = begin;
  std::size_t fields = 1;
  for (std::size_t at = begin; line < end; at += Window::size) {
    const Window window(text, at);
    Mask feeds = window.find('\n');
    Mask separators = window.find(separator);
    if (!quoting.stays_plain(window.find('"'), feeds | separators)) break;
    for (; feeds != 0 && line < end; feeds &= feeds - 1) {
      const Mask to_feed = feeds ^ (feeds - 1);
      fields += std::popcount(separators & to_feed);
      if (std::exchange(fields, 1) != width || !starts_filled(text.substr(line), separator)) return line;
      separators &= ~to_feed;
      starts.push_back(static_cast<Offset>(std::exchange(line, at + std::countr_zero(feeds) + 1)));
    }
    fields += std::popcount(separators);
  }
  return line;
}

}  // namespace bmi::data
