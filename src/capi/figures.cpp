// The numbers of each kind of result, by their names in its JSON.

#include "capi/result.hpp"

namespace bmi::capi {
namespace {

struct Figure {
  template <typename Number>
  Figure(std::string_view called, Number number) : name(called), value(static_cast<double>(number)) {}

  std::string_view name;
  double value;
};
using Figures = std::vector<Figure>;

Figures figures_of(const auto&) { return {}; }

Figures figures_of(const Fit& fit) {
  return {{"log_evidence", fit.log_evidence},     {"log_evidence_error", fit.log_evidence_error},
          {"log_likelihood", fit.log_likelihood}, {"chains", fit.draws.chains},
          {"draws", fit.draws.per_chain},         {"warmup", fit.warmup},
          {"divergences", fit.divergences},       {"interval", fit.interval}};
}

Figures figures_of(const Quantity& quantity) {
  return {{"mean", quantity.mean},         {"sd", quantity.sd},
          {"mode", quantity.mode},         {"median", quantity.median},
          {"estimate", quantity.estimate}, {"se", quantity.se},
          {"lower", quantity.lower},       {"upper", quantity.upper},
          {"mcse", quantity.mcse},         {"ess_bulk", quantity.ess_bulk},
          {"ess_tail", quantity.ess_tail}, {"rhat", quantity.rhat}};
}

Figures figures_of(const StoredDraws& stored) {
  return {{"chains", stored.draws.chains}, {"draws", stored.draws.per_chain}};
}

Figures figures_of(const Comparison& comparison) {
  return {{"log_bayes_factor", comparison.log_bayes_factor},
          {"log_bayes_factor_error", comparison.log_bayes_factor_error}};
}

Figures figures_of(const Comparison::Entry& model) {
  return {{"log_evidence", model.log_evidence},     {"log_evidence_error", model.log_evidence_error},
          {"probability", model.probability},       {"elpd_loo", model.loo.elpd},
          {"elpd_loo_se", model.loo.elpd_se},       {"elpd_diff", model.loo.elpd_diff},
          {"elpd_diff_se", model.loo.elpd_diff_se}, {"p_loo", model.loo.effective_parameters}};
}

Figures figures_of(const Calibration& calibration) {
  return {{"replicates", calibration.replicates}, {"level", calibration.level}};
}

Figures figures_of(const Calibration::Test& test) {
  return {{"bias", test.bias}, {"width", test.width}, {"coverage", test.coverage}, {"p_value", test.p_value}};
}

Figures figures_of(const Evaluation& evaluation) { return {{"log_density", evaluation.log_density}}; }

Figures figures_of(const Evaluation::Element& element) {
  return {{"value", element.value}, {"gradient", element.gradient}};
}

Figures figures_of(const SimulatedData::Value& truth) { return {{"value", truth.value}}; }

}  // namespace
}  // namespace bmi::capi

using namespace bmi::capi;

double bmi_result_figure(const bmi_result* result, const char* quantity, const char* figure,
                         bmi_error** error) {
  return attempt(error, [&] {
    const Figures figures = require(result, "result").visit_summary([&](const auto& content) {
      if (!quantity) return figures_of(content);
      return figures_of(result->quantities.find(quantities_of(content), "quantity", quantity));
    });
    return choose(figures, "figure", require_text(figure, "figure")).value;
  });
}
