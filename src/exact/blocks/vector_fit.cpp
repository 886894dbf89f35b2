#include "exact/blocks/vector_fit.hpp"

#include <algorithm>

namespace bmi::exact {
namespace {

using Places = std::map<Column, VectorFit::Place>;

/// Groups the unknowns into vectors: those that stand in the same place in the rows of one residual.
std::optional<Places> places_in(const LinearRows& rows, std::size_t size) {
  Places places;
  for (std::size_t start = 0; start < rows.size(); start += size) {
    const std::span<const Entry> design = rows.entries(start);
    for (std::size_t component = 0; component < size; ++component) {
      if (!std::ranges::equal(design, rows.entries(start + component), {}, &Entry::coefficient,
                              &Entry::coefficient))
        return std::nullopt;
    }
    for (std::size_t k = 0; k < design.size(); ++k) {
      const auto known = places.find(design[k].column);
      const bool is_new = known == places.end();
      const std::size_t vector = is_new ? places.size() / size : known->second.vector;
      for (std::size_t component = 0; component < size; ++component) {
        const VectorFit::Place place{vector, component};
        const auto [found, was_added] = places.try_emplace(rows.entries(start + component)[k].column, place);
        if (was_added != is_new || found->second != place) return std::nullopt;
      }
    }
  }
  return places;
}

std::optional<LeastSquares> fit_component(const VectorSquares& squares, const Places& places,
                                          std::size_t size, std::size_t component) {
  LinearRows rows;
  std::vector<double> weights;
  std::vector<Entry> entries;
  for (std::size_t row = component; row < squares.rows.size(); row += size) {
    entries.clear();
    for (const auto [column, coefficient] : squares.rows.entries(row))
      entries.push_back({places.at(column).vector, coefficient});
    if (entries.empty()) continue;
    rows.add(squares.rows.offset(row), entries);
    weights.push_back(squares.precisions[row / size]);
  }
  return LeastSquares::solve(rows, weights, places.size() / size);
}

std::vector<double> scatter_about(const VectorFit& fit, const VectorSquares& squares, std::size_t size) {
  std::vector<double> scatter(size * size);
  std::vector<double> residual(size);
  for (std::size_t term = 0; term < squares.precisions.size(); ++term) {
    for (std::size_t i = 0; i < size; ++i) {
      residual[i] = squares.rows.offset(term * size + i);
      for (const auto [column, coefficient] : squares.rows.entries(term * size + i))
        residual[i] += coefficient * fit.solution(fit.places.at(column));
    }
    for (std::size_t i = 0; i < scatter.size(); ++i)
      scatter[i] += squares.precisions[term] * (residual[i / size] * residual[i % size]);
  }
  return scatter;
}

}  // namespace

std::optional<VectorFit> fit_vectors(const VectorSquares& squares, std::size_t size) {
  std::optional<Places> places = places_in(squares.rows, size);
  if (!places) return std::nullopt;
  VectorFit fit{.places = std::move(*places)};
  for (std::size_t component = 0; component < size && !fit.places.empty(); ++component) {
    std::optional<LeastSquares> own = fit_component(squares, fit.places, size, component);
    if (!own || own->undetermined()) return std::nullopt;
    fit.components.push_back(std::move(*own));
  }
  fit.scatter = scatter_about(fit, squares, size);
  return fit;
}

}  // namespace bmi::exact
