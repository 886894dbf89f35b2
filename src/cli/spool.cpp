#include "cli/spool.hpp"

#include <cerrno>
#include <span>
#include <utility>

#include "cli/failure.hpp"

namespace bmi::cli {
namespace {

/// Moves all of `bytes` by `pread` or `pwrite`, and advances `place` past them.
template <typename Transfer>
void transfer_all(Transfer transfer, int file, std::span<std::byte> bytes, std::size_t& place,
                  const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = transfer(file, bytes.data(), bytes.size(), static_cast<off_t>(place));
    if (count <= 0) cannot("hold the draws for " + name, count < 0 ? errno : EIO);
    bytes = bytes.subspan(count);
    place += count;
  }
}

}  // namespace

Spool::Spool(const OutputFile& out, std::size_t fits) : out_(out), file_(out.scratch()), entries_(fits) {}

void Spool::put(std::size_t fit, Draws draws) {
  const std::size_t start =
      end_.fetch_add(draws.columns.size() * draws.chains * draws.per_chain * sizeof(double));
  std::size_t place = start;
  for (Draws::Column& column : draws.columns) {
    std::vector<double> values = std::exchange(column.values, {});
    transfer_all(::pwrite, file_.number(), std::as_writable_bytes(std::span(values)), place, out_.name());
  }
  entries_[fit] = {std::move(draws), start};
}

Draws Spool::get(std::size_t fit) const {
  auto [draws, place] = entries_[fit];
  for (Draws::Column& column : draws.columns) {
    column.values.resize(draws.chains * draws.per_chain);
    transfer_all(::pread, file_.number(), std::as_writable_bytes(std::span(column.values)), place,
                 out_.name());
  }
  return draws;
}

}  // namespace bmi::cli
