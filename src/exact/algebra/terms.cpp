#include "exact/algebra/terms.hpp"

#include <bit>

#include "base/numbering.hpp"
#include "exact/algebra/obstacle.hpp"
#include "graph/ops.hpp"
#include "graph/traverse.hpp"

namespace bmi::exact {
namespace {

using Kind = Form::Kind;
using math::Fn;

Scale scale_of(const Form& factor) {
  return factor.kind == Kind::constant ? Scale() : Scale{factor.column, 2 * factor.exponent};
}

}  // namespace

void TermFiler::file(Expr node, Use use, const Weights& weights) {
  const bool filed = file_matrix_term(node, use, weights, unknowns_, statistics_) ||
                     (use == Use::square && file_squares(node, weights)) || file_forms(node, use, weights);
  if (!filed) throw Obstacle{node};
}

bool TermFiler::file_forms(Expr node, Use use, const Weights& weights) {
  return forms_.all_of(node, [&](std::size_t i, const Form& element) {
    if (weights[i] == 0) return true;
    const Form form = use == Use::itself   ? element
                      : use == Use::square ? rules_.raised(element, 2)
                                           : rules_.log_of_size(element);
    if (form.kind == Kind::other) return false;
    Kernel& kernel = statistics_.kernels[form.column];
    if (form.kind == Kind::power) kernel.add_power(-weights[i] * form.factor, form.exponent);
    if (form.kind == Kind::logarithm) {
      kernel.log += weights[i] * form.factor;
      kernel.log_complement += weights[i] * form.complement;
    }
    return true;
  });
}

/// factor^exponent, if each element is a constant or a power of a positive unknown.
std::optional<Factors> TermFiler::as_scale(Expr factor, double exponent) {
  Factors factors;
  Numbering kinds;
  factors.multiples.reserve(factor->size);
  factors.kinds.reserve(factor->size);
  const bool is_scale = forms_.all_of(factor, [&](std::size_t, const Form& element) {
    const Form form = rules_.raised(element, exponent);
    const Scale scale = scale_of(form);
    factors.multiples.push_back(form.offset + form.factor);
    factors.kinds.push_back(kinds.number_of(std::bit_cast<std::array<std::int32_t, 4>>(scale)));
    if (kinds.size() > factors.scales.size()) factors.scales.push_back(scale);
    return form.kind != Kind::other;
  });
  return is_scale ? std::optional(std::move(factors)) : std::nullopt;
}

bool TermFiler::file_squares(Expr node, const Weights& weights) {
  const bool is_ratio = node->op == graph::Op::elementwise && node->fn == Fn::divide;
  const bool is_product = node->op == graph::Op::elementwise && node->fn == Fn::multiply;
  if (!is_ratio && !is_product) return file_scaled_squares(node, {{1}, {0}, {Scale()}}, weights);

  for (const std::size_t which : {1, 0}) {
    const Expr residual = node->args[1 - which];
    if (!residual->varies || (is_ratio && which == 0)) continue;
    const std::optional<Factors> factors = as_scale(node->args[which], is_ratio ? -1 : 1);
    if (factors && file_scaled_squares(broadcast(residual, node->shape), *factors, weights)) return true;
  }
  return false;
}

/// Adds weight × (factor × residual)², if the residuals are affine.
bool TermFiler::file_scaled_squares(Expr residual, const Factors& factors, const Weights& weights) {
  const bool has_one_factor = factors.multiples.size() == 1;
  if (has_one_factor) {
    for (const Expr input : graph::inputs_of(residual)) {
      const auto prior = statistics_.prior_scales.find(input);
      if (prior != statistics_.prior_scales.end() && prior->second != factors.scales[0]) return false;
    }
  }
  if (std::ranges::any_of(weights, [](double weight) { return weight > 0; })) return false;
  if (!add_squares(residual, factors, weights, unknowns_, statistics_)) return false;
  if (own_ && has_one_factor) statistics_.prior_scales.emplace(own_, factors.scales[0]);
  return true;
}

}  // namespace bmi::exact
