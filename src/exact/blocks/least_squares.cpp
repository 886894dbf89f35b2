#include "exact/blocks/least_squares.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "exact/blocks/ordering.hpp"
#include "math/constants.hpp"

namespace bmi::exact {
namespace {

/// Limits on the entries of R, and on the multiplications that make it.
constexpr std::size_t max_entries = 20'000'000;
constexpr std::size_t max_work = 4'000'000'000;

/// Up to this many columns, each variance is found by its own substitution, which cannot cancel.
constexpr std::size_t few_columns = 100;

constexpr MemoryUse memory_for_factor{"part of the closed form", "choose the method nuts"};

}  // namespace

std::optional<LeastSquares> LeastSquares::solve(const LinearRows& rows, std::span<const double> weights,
                                                std::size_t count, std::size_t compressed_rows) {
  std::size_t least_work = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t pairs = rows.entries(row).size() * rows.entries(row).size() / 2;
    least_work += pairs;
    if (pairs > max_entries || least_work > max_work) return std::nullopt;
  }

  LeastSquares result;
  result.ranks_ = elimination_ranks(rows, count);
  std::vector<std::vector<std::size_t>> rows_from(count);  // By the rank of their first entry.
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::size_t first = count;
    for (const Entry& entry : rows.entries(row)) first = std::min(first, result.ranks_[entry.column]);
    rows_from[first].push_back(row);
  }
  if (!result.find_pattern(rows, rows_from) || !result.rotate(rows, weights, rows_from)) return std::nullopt;
  result.find_undetermined(rows, weights, rows.size() + compressed_rows);
  if (result.undetermined_) return result;
  result.solve_upper(result.solution_);
  result.refine(rows, weights);
  if (count > few_columns) result.invert_on_pattern();
  return result;
}

// A row of R has the places of the rows that start there, and of the rows of R whose next place it is.
bool LeastSquares::find_pattern(const LinearRows& rows,
                                const std::vector<std::vector<std::size_t>>& rows_from) {
  std::vector<std::vector<std::size_t>> children(count());
  std::vector<std::size_t> last_seen_in(count(), count());
  for (std::size_t rank = 0; rank < count(); ++rank) {
    const auto include = [&](std::size_t place) {
      if (std::exchange(last_seen_in[place], rank) != rank) places_.push_back(place);
    };
    include(rank);
    for (const std::size_t row : rows_from[rank]) {
      for (const Entry& entry : rows.entries(row)) include(ranks_[entry.column]);
    }
    for (const std::size_t child : children[rank]) {
      for (std::size_t k = starts_[child] + 1; k < starts_[child + 1]; ++k) include(places_[k]);
    }
    std::ranges::sort(std::span(places_).subspan(starts_[rank]));
    starts_.push_back(places_.size());
    if (places_.size() > max_entries) return false;
    require_memory(static_cast<double>(places_.size() * sizeof(std::size_t)), memory_for_factor);
    if (places_.back() != rank) children[places_[starts_[rank] + 1]].push_back(rank);
  }
  constexpr std::size_t bytes_per_entry = sizeof(std::size_t) + 2 * sizeof(double);  // With the inverse.
  claim_ = claim_memory(static_cast<double>(places_.size() * bytes_per_entry), memory_for_factor);
  return true;
}

// Leaves the rotated right-hand side in `solution_`.
bool LeastSquares::rotate(const LinearRows& rows, std::span<const double> weights,
                          const std::vector<std::vector<std::size_t>>& rows_from) {
  values_.assign(places_.size(), 0);
  solution_.assign(count(), 0);
  std::vector<double> incoming(count());
  std::size_t work = 0;
  for (std::size_t first = 0; first < count(); ++first) {
    for (const std::size_t row : rows_from[first]) {
      const double root = std::sqrt(weights[row]);
      for (const Entry& entry : rows.entries(row)) incoming[ranks_[entry.column]] = root * entry.coefficient;
      double target = -root * rows.offset(row);
      for (std::size_t rank = first; rank < count();) {
        const std::size_t start = starts_[rank];
        const std::size_t end = starts_[rank + 1];
        const double length = std::sqrt(values_[start] * values_[start] + incoming[rank] * incoming[rank]);
        const double cosine = length == 0 ? 1 : values_[start] / length;
        const double sine = length == 0 ? 0 : incoming[rank] / length;
        const auto turn = [&](double& kept, double& passed) {
          kept = cosine * kept + sine * std::exchange(passed, cosine * passed - sine * kept);
        };
        values_[start] = length;
        incoming[rank] = 0;
        turn(solution_[rank], target);
        rank = count();
        for (std::size_t k = end - 1; k > start; --k) {
          turn(values_[k], incoming[places_[k]]);
          if (incoming[places_[k]] != 0) rank = places_[k];
        }
        work += end - start;
      }
      if (work > max_work) return false;
    }
  }
  return true;
}

void LeastSquares::find_undetermined(const LinearRows& rows, std::span<const double> weights,
                                     std::size_t roundings) {
  std::vector<double> squared_lengths(count());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const auto [column, coefficient] : rows.entries(row))
      squared_lengths[column] += weights[row] * coefficient * coefficient;
  }
  for (Column column = 0; column < count(); ++column) {
    const double rounding =
        8 * math::epsilon * std::sqrt(static_cast<double>(roundings) * squared_lengths[column]);
    if (!(diagonal(ranks_[column]) > rounding)) undetermined_ = column;
  }
}

// One Newton step from residuals with spare digits removes the rounding of many rotations.
void LeastSquares::refine(const LinearRows& rows, std::span<const double> weights) {
  std::vector<long double> slope(count());
  long double squares = 0;
  long double magnitude = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    long double residual = rows.offset(row);
    magnitude += weights[row] * residual * residual;
    for (const auto [column, coefficient] : rows.entries(row))
      residual += coefficient * static_cast<long double>(solution(column));
    for (const auto [column, coefficient] : rows.entries(row))
      slope[ranks_[column]] += weights[row] * residual * coefficient;
    squares += weights[row] * residual * residual;
  }
  std::vector<double> step(slope.begin(), slope.end());
  for (std::size_t rank = 0; rank < count(); ++rank) {
    step[rank] /= diagonal(rank);
    for (std::size_t k = starts_[rank] + 1; k < starts_[rank + 1]; ++k)
      step[places_[k]] -= values_[k] * step[rank];
    squares -= step[rank] * step[rank];
  }
  solve_upper(step);
  for (std::size_t rank = 0; rank < count(); ++rank) solution_[rank] -= step[rank];
  const bool fits_exactly = squares <= math::epsilon * math::epsilon * magnitude;
  sum_of_squares_ = fits_exactly ? 0 : static_cast<double>(squares);
}

// Takahashi's recurrence, Sᵢⱼ = δᵢⱼ / Rᵢᵢ² - Σₖ Rᵢₖ Sₖⱼ / Rᵢᵢ, which needs no entry of S outside the pattern.
void LeastSquares::invert_on_pattern() {
  inverse_.assign(values_.size(), 0);
  for (std::size_t rank = count(); rank-- > 0;) {
    const std::size_t start = starts_[rank];
    const std::size_t end = starts_[rank + 1];
    for (std::size_t k = start + 1; k < end; ++k) {
      std::size_t later = starts_[places_[k]];
      for (std::size_t j = k; j < end; ++j) {
        while (places_[later] != places_[j]) ++later;
        inverse_[j] -= values_[k] * inverse_[later];
        if (j != k) inverse_[k] -= values_[j] * inverse_[later];
      }
    }
    double own = 1 / diagonal(rank);
    for (std::size_t k = start + 1; k < end; ++k) own -= values_[k] * (inverse_[k] /= diagonal(rank));
    inverse_[start] = own / diagonal(rank);
  }
}

void LeastSquares::solve_upper(std::span<double> x) const {
  for (std::size_t rank = count(); rank-- > 0;) {
    for (std::size_t k = starts_[rank] + 1; k < starts_[rank + 1]; ++k) x[rank] -= values_[k] * x[places_[k]];
    x[rank] /= diagonal(rank);
  }
}

double LeastSquares::log_determinant() const {
  double total = 0;
  for (std::size_t rank = 0; rank < count(); ++rank) total += std::log(diagonal(rank));
  return total;
}

double LeastSquares::variance(std::span<const Entry> entries) const {
  if (entries.size() == 1 && !inverse_.empty()) {
    return std::pow(entries[0].coefficient, 2) * inverse_[starts_[ranks_[entries[0].column]]];
  }
  std::map<std::size_t, double> rest;
  for (const auto [column, coefficient] : entries) rest[ranks_[column]] = coefficient;
  double total = 0;
  for (const auto& [rank, value] : rest) {
    const double z = value / diagonal(rank);
    total += z * z;
    for (std::size_t k = starts_[rank] + 1; k < starts_[rank + 1]; ++k) rest[places_[k]] -= values_[k] * z;
  }
  return total;
}

std::vector<double> LeastSquares::deviation(std::vector<double> z) const {
  solve_upper(z);
  std::vector<double> by_column(count());
  for (Column column = 0; column < count(); ++column) by_column[column] = z[ranks_[column]];
  return by_column;
}

}  // namespace bmi::exact
