#include "exact/algebra/terms.hpp"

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
  const std::vector<Form>& forms = forms_.of(node);
  for (std::size_t i = 0; i < forms.size(); ++i) {
    if (weights[i] == 0) continue;
    const Form form = use == Use::itself   ? forms[i]
                      : use == Use::square ? rules_.raised(forms[i], 2)
                                           : rules_.log_of_size(forms[i]);
    if (form.kind == Kind::other) return false;
    Kernel& kernel = statistics_.kernels[form.column];
    if (form.kind == Kind::power) kernel.add_power(-weights[i] * form.factor, form.exponent);
    if (form.kind == Kind::logarithm) {
      kernel.log += weights[i] * form.factor;
      kernel.log_complement += weights[i] * form.complement;
    }
  }
  return !forms.empty();
}

/// factor^exponent, if each element is a constant or a power of a positive unknown.
std::vector<Form> TermFiler::as_scale(Expr factor, double exponent) {
  std::vector<Form> forms = forms_.of(factor);
  for (Form& form : forms) {
    form = rules_.raised(form, exponent);
    if (form.kind == Kind::other) return {};
  }
  return forms;
}

bool TermFiler::file_squares(Expr node, const Weights& weights) {
  const bool is_ratio = node->op == graph::Op::elementwise && node->fn == Fn::divide;
  const bool is_product = node->op == graph::Op::elementwise && node->fn == Fn::multiply;
  if (!is_ratio && !is_product) return file_scaled_squares(node, std::array{FormRules::constant(1)}, weights);

  for (const std::size_t which : {1, 0}) {
    const Expr residual = node->args[1 - which];
    if (!residual->varies || (is_ratio && which == 0)) continue;
    const std::vector<Form> factors = as_scale(node->args[which], is_ratio ? -1 : 1);
    if (!factors.empty() && file_scaled_squares(broadcast(residual, node->shape), factors, weights))
      return true;
  }
  return false;
}

/// Adds weight × (factor × residual)², if the residuals are affine. The factors are one, or one for each.
bool TermFiler::file_scaled_squares(Expr residual, std::span<const Form> factors, const Weights& weights) {
  if (factors.size() == 1) {
    const Scale scale = scale_of(factors[0]);
    for (const Expr input : graph::inputs_of(residual)) {
      const auto prior = statistics_.prior_scales.find(input);
      if (prior != statistics_.prior_scales.end() && prior->second != scale) return false;
    }
  }
  if (std::ranges::any_of(weights, [](double weight) { return weight > 0; })) return false;
  const std::optional<LinearRows> rows = unknowns_.linear_rows(residual);
  if (!rows) return false;
  if (own_ && factors.size() == 1) statistics_.prior_scales.emplace(own_, scale_of(factors[0]));

  for (std::size_t i = 0; i < rows->size(); ++i) {
    if (weights[i] == 0) continue;
    const Form& factor = factors[factors.size() == 1 ? 0 : i];
    const Scale scale = scale_of(factor);
    const double multiple = factor.offset + factor.factor;
    const double precision = -2 * weights[i] * multiple * multiple;
    const double offset = rows->offset(i);
    const std::span<const Entry> entries = rows->entries(i);
    if (entries.empty()) {
      if (scale.exponent != 0)
        statistics_.kernels[scale.column].add_power(0.5 * precision * offset * offset, scale.exponent);
    } else if (entries.size() == 1 && scale.exponent == 0) {
      const auto [column, coefficient] = entries[0];
      statistics_.kernels[column].add_square(precision * coefficient * coefficient, -offset / coefficient);
    } else {
      statistics_.squares.rows.add(offset, entries);
      statistics_.squares.precisions.push_back(precision);
      statistics_.squares.scales.push_back(scale);
    }
  }
  return true;
}

}  // namespace bmi::exact
