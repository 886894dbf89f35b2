#pragma once

#include "base/source.hpp"

namespace bmi::syntax {

/// What the grammar needed at the point where it could go no further.
enum class Expected {
  value,
  name,
  statement,
  statement_end,
  relation,
  function_body,
  parameters,
  in,
  block,
  group_end,
  arguments_end,
  list_end,
  text_end,
  escape,
};

/// Throws the error for the likeliest cause of a failure at `at`, which may lie earlier in the text.
[[noreturn]] void explain(Span at, Expected expected);

}  // namespace bmi::syntax
