#pragma once

#include <span>
#include <string_view>

#include "model/lowering/context.hpp"

// Reading a value as numbers, as labels or as known constants, with the errors for when it is not.

namespace bmi::model {

/// Throws if `value` is a distribution.
void require_array(const Value& value, Span where);

/// `value` as numbers, for arithmetic.
Value numeric(const Scope& at, Value value, Span where);

/// A scalar, or a column of one row as a scalar. `what` is "a loop's bound", for the message.
Value scalar(Value value, Span where, std::string_view what);

/// Whether `x` waits for values that the loop being lowered carries between its passes.
bool is_carried(const Scope& at, Expr x);

/// The elements of `x`, which must depend on data alone and need no missing cell.
Values known(const Scope& at, Expr x, Span where, std::string_view what);

/// The same, for a condition that chooses statements or rows. Nothing that it compares may be NaN.
Values decided(const Scope& at, Expr x, Span where, std::string_view what);

/// Whether `x` is computed from data that have a distribution, whose cells may yet be drawn or left out.
bool reads_outcome(const Scope& at, Expr x);

/// As `known`, where each must be a whole number.
Values known_whole(const Scope& at, Expr x, Span where, std::string_view what);

/// The elements of a value as labels. Numbers from a file are the labels that were written there.
struct Coded {
  LevelsPtr levels;
  Positions codes;  ///< -1 where the cell is missing.
};
Coded coded(const Scope& at, const Value& value, Span where);

/// The labels that occur in some values, or all that the model lists for them.
LevelsPtr levels_in(const Scope& at, std::span<const Value> values, Span where);

enum class Missing { refused, allowed };

/// The place on a labelled axis of each label of `value`, or -1 where it is missing. Throws if one is not
/// there.
Positions places_on(const Scope& at, const Value& value, const Axis& axis, std::string_view array, Span where,
                    Missing missing = Missing::refused);

/// Makes `values` all numbers, or all codes of the same levels, so that they can share an array.
void make_alike(const Scope& at, std::span<Value> values, Span where);

/// a == b for elements that are labels, as two numeric values to compare instead.
std::pair<Value, Value> comparable_labels(const Scope& at, Value a, Value b, Span where);

/// Whether `==` must compare these as labels.
bool compare_as_labels(const Value& a, const Value& b);

}  // namespace bmi::model
