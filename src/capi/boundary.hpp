#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "bmi/bmi.h"

// What every function of the C API does: check its arguments, and let no exception out.

namespace bmi::capi {

/// Throws a usage error.
[[noreturn]] void refuse(std::string message, std::string hint = {});
[[noreturn]] void refuse_null(std::string_view argument);
[[noreturn]] void refuse_name(std::string_view kind, std::string_view name,
                              const std::vector<std::string_view>& choices);

/// The exception that is being handled.
bmi_error* current_error() noexcept;

/// The result of `work`, or true if it has none; else a value that means failure, with the cause in `error`.
template <typename Work>
auto attempt(bmi_error** error, Work work) noexcept {
  using Result = decltype(work());
  if constexpr (std::is_void_v<Result>) {
    return attempt(error, [&] {
      work();
      return true;
    });
  } else {
    try {
      if (!error || !*error) return work();
    } catch (...) {
      if (error) *error = current_error();
    }
    if constexpr (std::is_same_v<Result, double>) {
      return std::numeric_limits<double>::quiet_NaN();
    } else {
      return Result{};
    }
  }
}

template <typename T>
T& require(T* pointer, std::string_view argument) {
  if (!pointer) refuse_null(argument);
  return *pointer;
}

inline const char* require_text(const char* text, std::string_view argument) {
  return &require(text, argument);
}

/// An empty array may be null.
template <typename T>
std::span<T> require_array(T* first, std::size_t count, std::string_view argument) {
  if (count > std::vector<std::remove_const_t<T>>().max_size())
    refuse("the length of `" + std::string(argument) + "` is too great");
  return {count == 0 ? first : &require(first, argument), count};
}

/// The one of `choices` whose `name` this is. `kind` says what they are.
template <typename Choices>
auto choose(const Choices& choices, std::string_view kind, std::string_view name) {
  std::vector<std::string_view> names;
  for (const auto& choice : choices) {
    if (choice.name == name) return choice;
    names.push_back(choice.name);
  }
  refuse_name(kind, name, names);
}

/// Refuses an index that is not below `count`.
std::size_t require_index(std::size_t index, std::size_t count, std::string_view list);

}  // namespace bmi::capi
