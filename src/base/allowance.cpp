#include "base/allowance.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <limits>

#include "base/deadline.hpp"
#include "base/format.hpp"
#include "bmi/options.hpp"

namespace bmi {
namespace {

// Each is set only within a scope, so no state passes from one call of the library to another.
thread_local const Allowance* in_force = nullptr;
thread_local const std::stop_token* heeded = nullptr;

std::string size_text(double bytes) {
  constexpr std::array units{"bytes", "kB", "MB", "GB", "TB"};
  std::size_t unit = 0;
  for (; bytes >= 999.5 && unit + 1 < units.size(); ++unit) bytes /= 1000;
  return format("{:.3g} {}", bytes, units[unit]);
}

/// Until it has seen a large block freed, glibc's malloc returns freed memory to the system so eagerly that
/// work on a series of buffers spends half its time on page faults. A host's own settings still prevail.
bool free_a_large_block() {
  void* volatile const block = std::malloc(std::size_t{8} << 20U);
  std::free(block);
  return true;
}

}  // namespace

/// The memory that is claimed under one cap.
struct Ledger {
  static const std::shared_ptr<Ledger>& current() {
    static const std::shared_ptr<Ledger> none;
    return in_force ? in_force->ledger_ : none;
  }

  void require(double bytes, double others, const MemoryUse& use, Span where) const {
    if (others + bytes <= cap) return;
    const std::string beside = bytes > cap ? "" : format(", beside the {} in use", size_text(others));
    throw Error(Error::Kind::usage, {.where = where.locate(),
                                     .message = format("max_memory is {}, but {} would need {}{}",
                                                       size_text(cap), use.what, size_text(bytes), beside),
                                     .hint = format("allow more, or {}", use.remedy)});
  }

  double cap = 0;
  std::atomic<double> claimed = 0;
};

Allowance::Allowance(const Options& options)
    : threads_(options.threads), stop_(options.stop), ledger_(Ledger::current()), use_(this) {
  [[maybe_unused]] static const bool once = free_a_large_block();
  if (ledger_ || options.max_memory == 0) return;
  ledger_ = std::make_shared<Ledger>();
  ledger_->cap = static_cast<double>(options.max_memory);
}

const Allowance* Allowance::current() { return in_force; }

Allowance::Use::Use(const Allowance* allowance) : before_(std::exchange(in_force, allowance)) {}
Allowance::Use::~Use() { in_force = before_; }

Interruptible::Interruptible() : before_(std::exchange(heeded, in_force ? &in_force->stop_ : nullptr)) {}
Interruptible::~Interruptible() { heeded = before_; }

void stop_if_asked() {
  if (heeded && heeded->stop_requested()) throw Stopped();
}

double memory_left() {
  const std::shared_ptr<Ledger>& ledger = Ledger::current();
  return ledger ? std::max(ledger->cap - ledger->claimed, 0.0) : std::numeric_limits<double>::infinity();
}

void require_memory(double bytes, const MemoryUse& use, Span where) {
  if (const std::shared_ptr<Ledger>& ledger = Ledger::current())
    ledger->require(bytes, ledger->claimed, use, where);
}

MemoryClaim claim_memory(double bytes, const MemoryUse& use) {
  const std::shared_ptr<Ledger>& ledger = Ledger::current();
  if (!ledger) return nullptr;
  const double others = ledger->claimed.fetch_add(bytes);
  MemoryClaim claim(ledger.get(), [ledger, bytes](const void*) { ledger->claimed -= bytes; });
  ledger->require(bytes, others, use, {});
  return claim;
}

}  // namespace bmi
