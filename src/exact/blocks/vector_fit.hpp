#pragma once

#include "exact/algebra/statistics.hpp"
#include "exact/blocks/least_squares.hpp"

namespace bmi::exact {

/// Least squares for unknown vectors whose components share one design, as in a multivariate regression. The
/// solution is then the same whatever the covariance between components.
struct VectorFit {
  struct Place {
    std::size_t vector;
    std::size_t component;

    bool operator==(const Place&) const = default;
  };

  std::map<Column, Place> places;
  std::vector<LeastSquares> components;  ///< Each has a column for each vector.
  std::vector<double> scatter;           ///< Σ precision × rrᵀ at the solution.

  std::size_t vector_count() const { return places.empty() ? 0 : places.size() / components.size(); }
  double solution(Place place) const { return components[place.component].solution(place.vector); }
};

/// For vectors of `size` components. Nothing if their designs differ, or leave a vector free.
std::optional<VectorFit> fit_vectors(const VectorSquares& squares, std::size_t size);

}  // namespace bmi::exact
