#pragma once

#include <vector>

#include "base/rng.hpp"
#include "sample/quadrature/surface.hpp"

namespace bmi::sample::quadrature {

/// An interval or a rectangle, with the log density at its ends and middles, and a plane that should lie
/// above the log density throughout: its *roof*.
class Cell {
 public:
  /// From -`reach` to `reach` on each axis, with no heights yet.
  Cell(std::size_t dimension, double reach);

  /// The nodes are numbered by the first axis, and then by the second.
  std::size_t node_count() const { return dimension_ == 1 ? 3 : 9; }
  Place node(std::size_t which) const;
  bool is_known(std::size_t which) const;
  void set_height(std::size_t which, double height) { heights_[which] = height; }

  /// Records a height that was found somewhere else in the cell or on its edge.
  void witness(const Spot& spot) { witnesses_.push_back(spot); }

  /// Sets the roof and the figures below, once the heights are known.
  void fit();

  double mass() const { return mass_; }    ///< By Simpson's rule.
  double bound() const { return bound_; }  ///< The mass under the roof.
  double waste() const { return waste_; }  ///< About how much of that is above the density.

  /// The axis to halve, so that the roof fits better.
  std::size_t roughest_axis() const;
  double middle(std::size_t axis) const { return corner_[axis] + size_[axis] / 2; }
  double size(std::size_t axis) const { return size_[axis]; }

  /// The lower (0) or upper (1) half, whose nodes in the middle of `axis` are not known.
  Cell half(std::size_t axis, std::size_t side) const;

  /// A place drawn from under the roof, with the roof's height there.
  Spot propose(Rng& rng) const;

 private:
  Place fraction_of(const Place& place) const;
  double weight(std::size_t which) const;
  double rise_to(const Place& fraction) const;
  bool fit_plane();
  void fit_lid();
  bool has_stalled() const;

  std::size_t dimension_;
  Place corner_{};
  Place size_{1, 1};
  std::array<double, 9> heights_{};
  std::vector<Spot> witnesses_;

  double roof_ = 0;  ///< At the centre.
  Place rise_{};     ///< Of the roof, from one side to the other.
  double unevenness_ = 0;
  double inherited_unevenness_ = 0;
  double range_ = 0;  ///< Of the finite heights, under a flat roof.
  double inherited_range_ = 0;
  int stalls_ = 0;  ///< How many cuts in a row have failed to lessen the range.
  double mass_ = 0;
  double bound_ = 0;
  double waste_ = 0;
};

}  // namespace bmi::sample::quadrature
