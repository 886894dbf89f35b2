#pragma once

#include <functional>

#include "base/numbering.hpp"
#include "data/cell.hpp"
#include "data/column.hpp"

namespace bmi::data {

/// A column's cells by how they are spelt, so that each spelling need be understood only once.
struct Spellings {
  Numbering distinct;
  Positions codes;  ///< Each cell's number in `distinct`.
};

/// The cell that a spelling stands for. Its text may point into `scratch`.
using Meaning = std::function<Cell(std::string_view spelling, std::string& scratch)>;

Labels labels_from(Spellings spellings, const Meaning& meaning, char decimal_mark);

enum class Order { sorted, kept };

/// The labels of some cells, given as `codes` of `all`, had they been the only cells.
Labels labels_among(const Labels& all, Positions codes, Order order);

}  // namespace bmi::data
