#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "graph/expr.hpp"

namespace bmi::dist {

using graph::Expr;
using graph::Graph;

/// The values that an argument may take.
enum class Domain {
  real,
  bound,  ///< Real or infinite.
  positive,
  non_negative,
  probability,
  integer,
  count,
  size,  ///< A constant that sets the shape of an outcome.
  real_vector,
  positive_vector,
  simplex,
  ascending,
  positive_definite,
  cholesky_factor,
};

/// How many axes one value has: 0, 1 or 2.
std::size_t rank_of(Domain domain);

struct Parameter {
  std::string_view name;
  Domain domain = Domain::real;
  bool by_name_only = false;
  std::optional<double> otherwise;  ///< Its value when it is left out.
  bool is_angle = false;            ///< The distribution repeats with each 2π of it.
};

class Law;
struct Arguments;
struct Distribution;

/// One parameterisation of a kind of distribution.
struct Family {
  std::string_view name;
  std::vector<Parameter> parameters;

  /// Makes the formulas for some arguments; see `law.hpp`.
  std::unique_ptr<Law> (*law)(const Arguments&) = nullptr;

  /// How many arguments are themselves distributions. They come by position, after the parameters that do.
  std::size_t min_parts = 0;
  std::size_t max_parts = 0;

  /// How many axes one outcome has. They are those of the first argument of that rank, if there is one.
  /// A mixture's are those of its parts, which `event_shape` knows.
  std::size_t event_rank = 0;

  /// Set in place of `law` when the arguments are constraints: the distribution that meets them, or why
  /// there is none.
  std::variant<Distribution, std::string> (*solve)(const Distribution&) = nullptr;
};

/// The parameterisations that have this name, the positional one first; none if there is no such name.
std::span<const Family* const> families_named(std::string_view name);

/// Every parameterisation of every distribution.
std::span<const Family* const> all_families();

}  // namespace bmi::dist
