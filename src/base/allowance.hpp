#pragma once

#include <cstddef>
#include <memory>
#include <stop_token>
#include <string_view>
#include <utility>

#include "base/source.hpp"
#include "base/spare_threads.hpp"

namespace bmi {

struct Ledger;
struct Options;

/// What one call of the library may use: its threads, its memory, and its time until a request to stop. It
/// holds, while it lives, for the thread that made it and for the tasks that this shares out. One that is
/// made within another draws on the same threads and memory.
class Allowance {
 public:
  explicit Allowance(const Options& options);

  /// Null outside any.
  static const Allowance* current();

  /// Puts a thread under an allowance for a while.
  class Use {
   public:
    explicit Use(const Allowance* allowance);
    ~Use();
    Use(const Use&) = delete;
    Use& operator=(const Use&) = delete;

   private:
    const Allowance* before_;
  };

 private:
  friend class Interruptible;
  friend struct Ledger;

  ThreadLimit threads_;
  std::stop_token stop_;
  std::shared_ptr<Ledger> ledger_;  ///< Null if there is no cap.
  Use use_;
};

/// While this lives, `stop_if_asked` heeds the allowance's request to stop. It is for work that has no
/// partial result: after a request, graphs must still be built to show what has been drawn.
class Interruptible {
 public:
  Interruptible();
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

 private:
  const std::stop_token* before_;
};

/// Throws `Stopped` within an `Interruptible`, once that is asked for.
void stop_if_asked();

/// What memory is wanted for, and how a user could do with less.
struct MemoryUse {
  std::string_view what;
  std::string_view remedy;
};

inline constexpr MemoryUse memory_for_arrays{"an array of the model", "use less data"};
inline constexpr MemoryUse memory_for_draws{"the draws",
                                            "keep only the variables that you need, or ask for fewer draws"};

/// The bytes that `Options::max_memory` has left; infinite if there is no cap.
double memory_left();

/// Throws a usage `Error` if there are not so many.
void require_memory(double bytes, const MemoryUse& use, Span where = {});

/// Memory that counts against the cap for as long as it is held. It is null if there is no cap.
using MemoryClaim = std::shared_ptr<const void>;

/// Throws as `require_memory` does, so claim memory before taking it.
MemoryClaim claim_memory(double bytes, const MemoryUse& use);

/// `object`, as a pointer that holds `claim` too.
template <typename Object>
std::shared_ptr<Object> holding(MemoryClaim claim, std::shared_ptr<Object> object) {
  if (!claim) return object;
  const auto both = std::make_shared<std::pair<MemoryClaim, std::shared_ptr<Object>>>(claim, object);
  return {both, object.get()};
}

}  // namespace bmi
