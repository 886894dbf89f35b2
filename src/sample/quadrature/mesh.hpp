#pragma once

#include <optional>
#include <vector>

#include "sample/quadrature/cell.hpp"
#include "sample/quadrature/search.hpp"

namespace bmi::sample::quadrature {

/// Cells that cover the line or the plane, halved wherever their roofs are far above the density.
///
/// They are laid out in the tallest peak's standard coordinates, stretched by sinh: so they reach 10^28
/// widths, and a tail that falls as a power falls in a straight line. A height that one cell finds on its
/// edge is shown to its neighbours, which leads the mesh along ridges that its nodes would miss.
class Mesh {
 public:
  Mesh(Surface& surface, const Findings& found);

  /// Halves cells for as long as that saves evaluations in making so many draws. Throws `Doubt` if the tails
  /// do not fall away, or it finds what the search should have.
  void refine(std::size_t draws);

  /// Raises the roofs above a point of the density.
  void witness(const Spot& spot);

  /// A place drawn from under the roofs, with their height there as a log density of the coordinates. It is
  /// safe on several threads.
  Spot propose(Rng& rng) const;

  /// The log of the mass under the roofs.
  double log_bound() const;

  std::size_t cell_count() const { return leaves_.size(); }

 private:
  /// A cell, or else a cut through one with the branches on either side.
  struct Branch {
    std::optional<Cell> cell;
    bool is_fitted = false;
    std::size_t axis = 0;
    double cut = 0;
    std::size_t lower = 0;  ///< The upper branch comes next.
  };

  /// A leaf's part in the proposals.
  struct Share {
    double running_total;
    double lift;  ///< Added to its roof.
  };

  /// The coordinates of a place in the mesh, with what a log density there gains in the mesh's terms.
  Spot unfolded(const Place& place) const;

  void add_leaf(Cell cell);
  void measure(std::size_t leaf);
  void show(const Spot& spot, std::size_t branch, std::size_t except);
  void split(std::size_t leaf);
  double total_mass();
  void share_out(double mass_per_draw);

  Surface& surface_;
  Peak peak_;
  std::vector<Branch> branches_;
  std::vector<std::size_t> leaves_;
  std::vector<Share> shares_;  ///< By leaf.
  double remote_height_;       ///< The greatest at the edge of the mesh, or of what arithmetic can reach.
};

}  // namespace bmi::sample::quadrature
