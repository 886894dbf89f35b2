#pragma once

#include <optional>

#include "exec/code.hpp"
#include "exec/schedule.hpp"
#include "exec/unroll.hpp"

namespace bmi::exec {

/// Where the value of each task is. A value is put into the form that a user wants when the first one asks.
class Places {
 public:
  Places(Code& code, std::span<const Task> tasks) : code_(code), tasks_(tasks), places_(tasks.size()) {}

  void set(std::uint32_t task, Address address) { places_[task].address = address; }
  void set(std::uint32_t task, std::vector<Slot> slots);

  /// Makes `task` a run of the elements of `source`.
  void set_view(std::uint32_t task, std::uint32_t source, std::size_t first);

  /// As `size` neighbouring elements. A single number is repeated to make them up.
  Address array(std::uint32_t task, std::size_t size);

  /// As slots, for the tape.
  Elements elements(std::uint32_t task);

 private:
  struct Place {
    Address address;
    std::vector<Slot> scattered;  ///< If not empty, it replaces the address.
    std::optional<Slot> preset;   ///< A constant's copy in memory.
  };

  Code& code_;
  std::span<const Task> tasks_;
  std::vector<Place> places_;
};

}  // namespace bmi::exec
