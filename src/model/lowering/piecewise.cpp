#include "model/lowering/piecewise.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <utility>

#include "base/diagnostic.hpp"
#include "graph/ops.hpp"

namespace bmi::model {
namespace {

Elements all_of(const Shape& extents) {
  Elements all{extents, Positions(size_of(extents)), size_of(extents)};
  std::iota(all.positions.begin(), all.positions.end(), 0);
  return all;
}

}  // namespace

Piecewise::Piecewise(std::string name, Axes axes)
    : name_(std::move(name)), axes_(std::move(axes)), capacity_(axes_.size(), 0) {
  for (Axis& axis : axes_) {
    closed_.push_back(!axis.is_plain());
    if (axis.is_plain()) axis.size = 0;
  }
}

std::vector<std::int64_t> Piecewise::slots(const Elements& elements) const {
  std::vector<std::int64_t> slots(elements.positions.begin(), elements.positions.end());
  if (elements.extents == capacity_) return slots;
  for (std::int64_t& slot : slots) {
    auto rest = static_cast<std::size_t>(std::exchange(slot, 0));
    for (std::size_t axis = capacity_.size(), stride = 1; axis-- > 0 && slot >= 0;
         stride *= capacity_[axis]) {
      const std::size_t coordinate = rest % elements.extents[axis];
      rest /= elements.extents[axis];
      slot = coordinate < capacity_[axis] ? slot + static_cast<std::int64_t>(coordinate * stride) : -1;
    }
  }
  return slots;
}

bool Piecewise::has(const Elements& elements) const {
  return std::ranges::all_of(slots(elements),
                             [&](std::int64_t slot) { return slot >= 0 && serials_[slot] >= 0; });
}

void Piecewise::grow(const Shape& extents, Span where) {
  Shape capacity = capacity_;
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    if (extents[axis] > axes_[axis].size && closed_[axis]) {
      fail(where, format("'{}' is made longer here, after the whole of it has been used", name_),
           "give all of its elements first");
    }
    axes_[axis].size = std::max(axes_[axis].size, extents[axis]);
    // Doubling keeps the work linear when the elements come one statement at a time.
    if (extents[axis] > capacity[axis]) capacity[axis] = std::max(extents[axis], 2 * capacity[axis]);
  }
  if (capacity == capacity_) return;
  check_size(shape_of(axes_), where);
  const Elements old = all_of(std::exchange(capacity_, capacity));
  const Positions serials = std::exchange(serials_, Positions(size_of(capacity), -1));
  const std::vector<std::int64_t> moved = slots(old);
  for (std::size_t i = 0; i < serials.size(); ++i) serials_[moved[i]] = serials[i];
}

std::size_t Piecewise::piece_holding(std::int32_t serial) const {
  return std::ranges::upper_bound(pieces_, serial, {}, &Piece::first) - pieces_.begin() - 1;
}

std::string Piecewise::element_name(const Elements& elements, std::size_t which) const {
  Variable variable{.name = name_};
  for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
    variable.axes.push_back({elements.extents[axis], axes_[axis].labels().labels});
  }
  return variable.element_name(elements.positions[which]);
}

void Piecewise::give(const Elements& elements, Expr values, const Moment& when, Span where) {
  grow(elements.extents, where);
  whole_.reset();
  const auto first =
      static_cast<std::int32_t>(pieces_.empty() ? 0 : pieces_.back().first + pieces_.back().values->size);
  pieces_.push_back({graph::flatten(values), first, elements.per_pass, when, where});
  std::int32_t serial = first;
  for (const std::int64_t slot : slots(elements)) {
    if (serials_[slot] >= 0) {
      const std::string message = format("'{}' is given twice", element_name(elements, serial - first));
      const Piece& earlier = pieces_[piece_holding(serials_[slot])];
      if (earlier.where.begin == where.begin)
        fail(where, message, "each pass of a loop must give elements of its own");
      fail(where, message, {}, {{earlier.where.locate(), "it is first given here"}});
    }
    serials_[slot] = serial++;
  }
}

Expr Piecewise::take(const Elements& elements, const Moment& when, Span where) const {
  std::vector<Expr> parts;
  std::map<std::size_t, std::int32_t> start_of_piece;
  std::int32_t joined = 0;
  Positions positions;
  for (const std::int64_t slot : slots(elements)) {
    const std::size_t which = positions.size();
    if (slot < 0 || serials_[slot] < 0) {
      fail(where, format("'{}' is needed here, but has not been given", element_name(elements, which)),
           "an array runs from 1 to its largest index with no gap, and each element is given before it is "
           "used");
    }
    const std::size_t holder = piece_holding(serials_[slot]);
    const Piece& piece = pieces_[holder];
    const std::int32_t offset = serials_[slot] - piece.first;
    if (piece.when.frame && !runs_before(piece.when, offset / static_cast<std::int32_t>(piece.per_pass), when,
                                         static_cast<std::int32_t>(which / elements.per_pass))) {
      fail(where, format("'{}' is used before it is given", element_name(elements, which)),
           "a pass of a loop may use only the elements that earlier statements and earlier passes gave");
    }
    const auto [start, is_new] = start_of_piece.try_emplace(holder, joined);
    if (is_new) {
      parts.push_back(piece.values);
      joined += static_cast<std::int32_t>(piece.values->size);
    }
    positions.push_back(start->second + offset);
  }
  if (parts.empty()) return graph::slice(pieces_[0].values, 0, {0});
  const Shape shape{positions.size()};
  return graph::gather(graph::concat(parts), std::move(positions), shape);
}

Value Piecewise::whole(const Moment& when, Span where) {
  if (whole_) return *whole_;
  closed_.assign(closed_.size(), true);
  const Shape shape = shape_of(axes_);
  Value value{graph::reshape(take(all_of(shape), when, where), shape), axes_};
  if (!when.frame || settled_ == pieces_.size()) whole_ = value;
  return value;
}

void Piecewise::settle(graph::Substitution& carried) {
  for (; settled_ < pieces_.size(); ++settled_) {
    Piece& piece = pieces_[settled_];
    if (piece.when.frame) piece.values = carried(piece.values);
    piece.when.frame = nullptr;
  }
}

}  // namespace bmi::model
