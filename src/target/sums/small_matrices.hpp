#pragma once

#include "target/sums/strands.hpp"

namespace bmi::target {

/// A product, solve or factorisation of many small matrices, or of one with many vectors, or a scan along
/// many short rows, as arithmetic on strands that each hold one entry of them all. Empty for any other node.
graph::Expr by_entries(graph::Expr x, Strands& strands);

}  // namespace bmi::target
