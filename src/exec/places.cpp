#include "exec/places.hpp"

#include <algorithm>

namespace bmi::exec {

void Places::set(std::uint32_t task, std::vector<Slot> slots) {
  if (std::ranges::adjacent_find(slots, [](Slot a, Slot b) { return b != a + 1; }) == slots.end()) {
    places_[task].address = {slots.front()};
  } else {
    places_[task].scattered = std::move(slots);
  }
}

void Places::set_view(std::uint32_t task, std::uint32_t source, std::size_t first) {
  const Place& place = places_[source];
  if (place.scattered.empty()) {
    set(task, place.address + first);
  } else {
    const auto run = std::span(place.scattered).subspan(first, tasks_[task].size);
    set(task, std::vector<Slot>(run.begin(), run.end()));
  }
}

Address Places::array(std::uint32_t task, std::size_t size) {
  Place& place = places_[task];
  if (!place.scattered.empty()) {
    Slot next = code_.reserve(place.scattered.size());
    place.address = {next};
    for (const Slot slot : place.scattered) {
      if (slot != zero_slot) code_.tape.push_back({.out = next, .a = slot});
      ++next;
    }
    place.scattered.clear();
  }
  if (tasks_[task].size == size) return place.address;
  const Slot repeated = code_.reserve_array(size);
  code_.append(
      [=, from = place.address, copy = code_.kernels.elementwise(math::Fn::frozen, 1)](double* memory) {
        const double* value = from.in(memory);
        copy(memory + repeated, value, value, value, {0, static_cast<std::uint32_t>(size)}, {});
      });
  return {repeated};
}

Elements Places::elements(std::uint32_t task) {
  Place& place = places_[task];
  const std::size_t size = tasks_[task].size;
  const double* constant = place.address.constant;
  if (constant && !place.preset) place.preset = code_.preset({constant, size});
  return {place.preset.value_or(place.address.slot), size == 1 ? 0U : 1U, place.scattered, constant};
}

}  // namespace bmi::exec
