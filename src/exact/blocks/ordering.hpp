#pragma once

#include "exact/algebra/unknowns.hpp"

namespace bmi::exact {

/// For each of the `count` columns of `rows`, its place in an order that keeps their triangular factor
/// sparse.
std::vector<std::size_t> elimination_ranks(const LinearRows& rows, std::size_t count);

}  // namespace bmi::exact
