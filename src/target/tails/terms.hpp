#pragma once

#include <string>

#include "model/model.hpp"
#include "target/flat.hpp"

// What the proofs of an improper posterior share.

namespace bmi::target {

/// The terms of a log density, unsummed: one that is huge must not hide a change in the others.
class Terms {
 public:
  Terms(std::span<const graph::Expr> inputs, std::span<const graph::Expr> terms)
      : machine_(exec::Program(inputs, terms)), size_(total_size(terms)) {}

  /// The sites' densities, as functions of the values of the unknowns.
  explicit Terms(const model::Model& model) : Terms(model.unknowns(), log_densities_of(model)) {}

  Point at(std::span<const double> inputs) { return run_on(machine_, inputs, size_); }

  static std::vector<graph::Expr> log_densities_of(const model::Model& model);

 private:
  exec::Machine machine_;
  std::size_t size_;
};

/// Whether the terms are finite, and their sum falls by no more than `allowed` from `near` to `far`. It is
/// false where rounding leaves that in doubt.
bool holds_up(const Point& near, const Point& far, double allowed);

/// "a", "a and b", "a, b and c".
std::string names_of(std::span<const model::Site* const> sites);

/// Throws: the priors of these parameters have infinite mass in a tail that the data leave open.
[[noreturn]] void fail_open_tail(std::span<const model::Site* const> sites);

}  // namespace bmi::target
