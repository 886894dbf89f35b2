#include "sample/quadrature/mesh.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "math/constants.hpp"

namespace bmi::sample::quadrature {
namespace {

/// The stretch is slight within so many widths of the peak.
constexpr double core = 4;
constexpr double reach = 64 * core;

/// In one and in two dimensions, the wasted proposals that repay halving a cell.
constexpr std::array<double, 2> waste_worth_a_cut{1, 12};

/// The share of the mass that a unit of the mesh may hold where it ends.
constexpr double negligible_tail = 1e-6;

constexpr double finest_cut = 1e-13;
constexpr std::size_t nowhere = SIZE_MAX;

void require_no_surprise(const Spot& spot, const Peak& tallest) {
  constexpr double most_surprise = 3;
  if (spot.height > tallest.top.height + most_surprise)
    throw Doubt{"the density is higher in places than at any peak that was found", spot.place};
}

}  // namespace

Mesh::Mesh(Surface& surface, const Findings& found)
    : surface_(surface), peak_(found.peaks.front()), remote_height_(-math::infinity) {
  add_leaf(Cell(surface.dimension(), reach));
  measure(0);
  for (const Spot& spot : found.seen) witness(spot);
}

Spot Mesh::unfolded(const Place& place) const {
  Place standard{};
  double stretch = 1;
  for (std::size_t axis = 0; axis < surface_.dimension(); ++axis) {
    const double growth = std::exp(place[axis] / core);
    standard[axis] = core * (growth - 1 / growth) / 2;
    stretch *= (growth + 1 / growth) / 2;
  }
  return {peak_.place_at(standard), std::log(stretch) - peak_.top.height};
}

void Mesh::witness(const Spot& spot) {
  require_no_surprise(spot, peak_);
  Place place = peak_.standardised(spot.place);
  for (double& x : place) x = core * std::asinh(x / core);
  if (std::max(std::abs(place[0]), std::abs(place[1])) <= reach) {
    show({place, spot.height + unfolded(place).height}, 0, nowhere);
  } else if (spot.height > peak_.top.height - reach) {
    throw Doubt{"the posterior spans too many orders of magnitude"};
  }
}

void Mesh::add_leaf(Cell cell) {
  leaves_.push_back(branches_.size());
  branches_.push_back({.cell = std::move(cell)});
}

void Mesh::measure(std::size_t leaf) {
  Cell& cell = *branches_[leaf].cell;
  for (std::size_t i = 0; i < cell.node_count(); ++i) {
    if (cell.is_known(i)) continue;
    const Place node = cell.node(i);
    const auto [place, gain] = unfolded(node);
    const double height = surface_.height(place);
    require_no_surprise({place, height}, peak_);
    cell.set_height(i, height + gain);
    if (std::max(std::abs(node[0]), std::abs(node[1])) == reach || surface_.is_remote(place))
      remote_height_ = std::max(remote_height_, height + gain);
    if (surface_.dimension() == 2 && i != cell.node_count() / 2 && std::isfinite(height))
      show({node, height + gain}, 0, leaf);
  }
}

void Mesh::show(const Spot& spot, std::size_t branch, std::size_t except) {
  Branch& here = branches_[branch];
  if (!here.cell) {
    if (spot.place[here.axis] <= here.cut) show(spot, here.lower, except);
    if (spot.place[here.axis] >= here.cut) show(spot, here.lower + 1, except);
  } else if (branch != except) {
    here.cell->witness(spot);
    here.is_fitted = false;
  }
}

void Mesh::split(std::size_t leaf) {
  const Cell whole = std::move(*branches_[leaf].cell);
  const std::size_t axis = whole.roughest_axis();
  if (whole.size(axis) < finest_cut * std::max(1.0, std::abs(whole.middle(axis))))
    throw Doubt{"the density has a spike too narrow to map"};
  const std::size_t lower = branches_.size();
  branches_[leaf] = {.axis = axis, .cut = whole.middle(axis), .lower = lower};
  for (const std::size_t side : {0, 1}) add_leaf(whole.half(axis, side));
  for (const std::size_t side : {0, 1}) measure(lower + side);
}

double Mesh::total_mass() {
  double total = 0;
  for (const std::size_t leaf : leaves_) {
    Branch& branch = branches_[leaf];
    if (!std::exchange(branch.is_fitted, true)) branch.cell->fit();
    total += branch.cell->mass();
  }
  return total;
}

void Mesh::refine(std::size_t draws) {
  for (;;) {
    const double total = total_mass();
    if (std::exp(remote_height_) > negligible_tail * total)
      throw Doubt{"the posterior's tails fall away too slowly, if at all"};
    const double mass_per_draw = total / static_cast<double>(draws);
    const double most_waste = waste_worth_a_cut[surface_.dimension() - 1] * mass_per_draw;
    const std::vector<std::size_t> before = std::exchange(leaves_, {});
    for (const std::size_t leaf : before) {
      if (branches_[leaf].cell->waste() > most_waste) {
        split(leaf);
      } else {
        leaves_.push_back(leaf);
      }
    }
    if (leaves_.size() == before.size()) return share_out(mass_per_draw);
  }
}

void Mesh::share_out(double mass_per_draw) {
  // A breach of a roof that is seldom tried comes late, and undoes many draws. So each roof is lifted by as
  // much as wastes one proposal.
  constexpr double most_lift = 1.5;
  shares_.clear();
  double total = 0;
  for (const std::size_t leaf : leaves_) {
    const double bound = branches_[leaf].cell->bound();
    const double lift = std::min(std::log1p(mass_per_draw / bound), most_lift);
    total += bound * std::exp(lift);
    shares_.push_back({total, lift});
  }
}

Spot Mesh::propose(Rng& rng) const {
  const auto share = std::ranges::lower_bound(shares_, rng.uniform() * shares_.back().running_total, {},
                                              &Share::running_total);
  const Spot roof = branches_[leaves_[static_cast<std::size_t>(share - shares_.begin())]].cell->propose(rng);
  const auto [place, gain] = unfolded(roof.place);
  return {place, roof.height + share->lift - gain};
}

double Mesh::log_bound() const {
  return std::log(shares_.back().running_total) + peak_.log_volume() + peak_.top.height;
}

}  // namespace bmi::sample::quadrature
