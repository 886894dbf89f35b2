#include "model/alike.hpp"

#include <algorithm>
#include <bit>
#include <unordered_set>

#include "base/hash.hpp"
#include "exec/program.hpp"
#include "graph/build.hpp"

namespace bmi::model {
namespace {

using graph::Expr;
using graph::Op;

/// All that can tell one row from another: known numbers, and the positions of parameters.
struct Keys {
  std::vector<Values> numbers;
  std::vector<graph::SharedPositions> positions;

  /// Calls `visit` with the elements of each array.
  void for_each(auto visit) const {
    for (const auto& array : positions) visit(std::span<const std::int32_t>(*array));
    for (const Values& array : numbers) visit(std::span<const double>(*array));
  }
};

std::optional<Keys> keys_of(std::span<const Expr> arrays, std::size_t rows) {
  Keys keys;
  std::vector<Expr> known;
  std::unordered_set<Expr> seen;
  for (std::vector<Expr> waiting(arrays.begin(), arrays.end()); !waiting.empty();) {
    const Expr x = waiting.back();
    waiting.pop_back();
    if (x->size == 1 || x->op == Op::broadcast || !seen.insert(x).second) continue;
    if (!x->varies) {
      known.push_back(x);
    } else if (x->op == Op::gather) {
      keys.positions.push_back(x->positions);
    } else if (x->op == Op::elementwise || x->op == Op::reshape || x->op == Op::sum_last ||
               x->op == Op::max_last) {
      waiting.insert(waiting.end(), x->args.begin(), x->args.end());
    } else if (x->op == Op::matmul && x->shape.size() == 2 && !x->transpose_left && x->shape[0] % rows == 0) {
      waiting.push_back(x->args[0]);
    } else {
      return {};
    }
  }
  for (const Expr x : known) keys.numbers.push_back(exec::evaluate(x));
  return keys;
}

/// Whether there are plainly more than `most` classes, as there are with nearly any continuous predictor. It
/// counts those in a fixed share of the hashes, which fit in the cache. The first few columns are enough.
bool are_too_many(const Keys& keys, std::size_t rows, std::size_t most) {
  constexpr std::size_t one_in = 32;
  constexpr std::size_t enough_to_judge = 256;
  constexpr std::size_t columns_read = 4;
  if (most < enough_to_judge * one_in) return false;
  std::vector<std::uint64_t> sample;
  for (std::size_t row = 0; row < rows; ++row) {
    std::uint64_t hash = 0;
    keys.for_each([&](auto elements) {
      const std::size_t width = elements.size() / rows;
      for (const double key : elements.subspan(row * width, std::min(width, columns_read)))
        hash = hash_mix(hash, std::bit_cast<std::uint64_t>(key));
    });
    if (hash % one_in == 0) sample.push_back(hash);
  }
  std::ranges::sort(sample);
  return (sample.size() - std::ranges::unique(sample).size()) * one_in > most + most / 4;
}

Positions codes_of(Positions positions) { return positions; }
Positions codes_of(const std::vector<double>& numbers) { return distinct_numbers(numbers).class_of; }

/// Splits each class by one column of `elements`.
template <typename T>
Distinct split(const Distinct& classes, std::span<const T> elements, std::size_t column) {
  const std::size_t rows = classes.class_of.size();
  const std::size_t width = elements.size() / rows;
  std::vector<T> own(rows);
  for (std::size_t row = 0; row < rows; ++row) own[row] = elements[row * width + column];
  return refined(classes, codes_of(std::move(own)));
}

}  // namespace

std::optional<Distinct> alike_rows(std::span<const Expr> arrays, std::size_t rows, std::size_t most) {
  const std::optional<Keys> keys = keys_of(arrays, rows);
  if (!keys || are_too_many(*keys, rows, most)) return {};

  Distinct classes = one_class(rows);
  keys->for_each([&](auto elements) {
    for (std::size_t column = 0; column < elements.size() / rows && classes.firsts.size() <= most; ++column)
      classes = split(classes, elements, column);
  });
  if (classes.firsts.size() > most) return {};
  return classes;
}

}  // namespace bmi::model
