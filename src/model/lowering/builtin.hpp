#pragma once

#include <limits>
#include <string_view>

#include "model/lowering/context.hpp"

namespace bmi::model {

/// The arguments of a call of a built-in function.
struct Arguments {
  const Scope& at;
  std::string_view function;
  std::vector<Value> values;
  std::vector<Span> spans;
  Span where;

  Value numeric(std::size_t which) const;

  /// A numeric argument that must have from `least` to `most` axes. `what` is "a matrix", for the message.
  Value array(std::size_t which, std::size_t least, std::size_t most, std::string_view what) const;
};

struct Builtin {
  static constexpr std::size_t any_number = std::numeric_limits<std::size_t>::max();

  std::string_view name;
  std::size_t least_arguments = 1;
  std::size_t most_arguments = 1;
  Value (*call)(const Arguments&) = nullptr;
};

// Each is defined in the file of its name, under functions/.
std::span<const Builtin> elementwise_functions();
std::span<const Builtin> summary_functions();
std::span<const Builtin> array_functions();
std::span<const Builtin> matrix_functions();
std::span<const Builtin> distribution_functions();

/// `a @ b`
Value matrix_product(const Scope& at, const Value& a, const Value& b, Span where);

}  // namespace bmi::model
