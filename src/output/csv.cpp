#include <algorithm>
#include <atomic>
#include <cmath>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <string>

#include "base/diagnostic.hpp"
#include "base/parallel.hpp"
#include "bmi/output.hpp"
#include "output/figures.hpp"

namespace bmi {
namespace {

constexpr std::size_t index_columns = 3;
constexpr std::size_t cells_per_chunk = 4096;  // Its text stays in cache, and repays starting a thread.
constexpr std::size_t fewest_rows = 8;         // One cache line of each column.

std::string header_cell(std::string_view name) {
  const bool is_formula = name.find_first_of("=+-@\t\r") == 0;
  if (!is_formula && name.find_first_of("\",;\t\r\n #'") == std::string_view::npos) return std::string(name);
  std::string cell = is_formula ? "\"'" : "\"";
  for (const char byte : name) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

std::string header(const Draws& draws) {
  std::string line = ".chain,.iteration,.draw";
  for (const Draws::Column& column : draws.columns) line += ',' + header_cell(column.name);
  return line + '\n';
}

/// What is not finite is spelt as both R and pandas read it.
char* write_cell(char* out, double value) {
  if (std::isfinite(value)) return output::write_exact(out, value);
  const std::string_view word = std::isnan(value) ? "NaN" : value > 0 ? "Inf" : "-Inf";
  return std::ranges::copy(word, out).out;
}

char* write_row(char* out, const Draws& draws, std::size_t row) {
  for (const std::size_t index : {row / draws.per_chain, row % draws.per_chain, row}) {
    out = output::write_exact(out, static_cast<double>(index + 1));
    *out++ = ',';
  }
  for (const Draws::Column& column : draws.columns) {
    out = write_cell(out, column.values[row]);
    *out++ = ',';
  }
  out[-1] = '\n';
  return out;
}

/// Passes numbered chunks from several threads to a sink, in order.
class OrderedSink {
 public:
  explicit OrderedSink(const Sink& sink) : sink_(sink) {}

  /// Waits until every earlier chunk has been sent.
  void send(std::size_t chunk, std::string_view text) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return sent_ == chunk || abandoned_; });
    if (abandoned_) return;
    sink_(text);
    ++sent_;
    changed_.notify_all();
  }

  /// Releases the threads that wait, and drops their chunks.
  void abandon() {
    const std::lock_guard lock(mutex_);
    abandoned_ = true;
    changed_.notify_all();
  }

  bool is_abandoned() const { return abandoned_; }

 private:
  const Sink& sink_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t sent_ = 0;
  std::atomic<bool> abandoned_ = false;
};

}  // namespace

void write_csv(const Draws& draws, const Sink& sink, int threads) {
  const std::size_t rows = draws.chains * draws.per_chain;
  for (const Draws::Column& column : draws.columns) {
    ensure(column.values.size() == rows, "every column has a value for every draw");
  }
  sink(header(draws));

  const std::size_t cells_per_row = index_columns + draws.columns.size();
  const std::size_t rows_per_chunk = std::max(fewest_rows, cells_per_chunk / cells_per_row);
  const std::size_t chunks = (rows + rows_per_chunk - 1) / rows_per_chunk;

  // Writing overlaps formatting, and only one chunk a thread is in memory. Tasks start in order, so the
  // chunk that others wait for is always under way.
  OrderedSink ordered(sink);
  parallel_for(chunks, threads, [&](std::size_t chunk) {
    if (ordered.is_abandoned()) return;
    try {
      const std::size_t first = chunk * rows_per_chunk;
      const std::size_t last = std::min(first + rows_per_chunk, rows);
      const auto text = std::make_unique_for_overwrite<char[]>((last - first) * cells_per_row *
                                                               (output::longest_exact + 1));
      char* end = text.get();
      for (std::size_t row = first; row < last; ++row) end = write_row(end, draws, row);
      ordered.send(chunk, {text.get(), end});
    } catch (...) {
      ordered.abandon();
      throw;
    }
  });
}

}  // namespace bmi
