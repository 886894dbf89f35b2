#include <string>
#include <vector>

#include "bmi/output.hpp"
#include "output/fit_json.hpp"
#include "output/names.hpp"
#include "output/text/figures.hpp"

namespace bmi {
namespace {

using namespace output::json;

std::string quantity_json(const Quantity& quantity, bool is_estimate) {
  Object object;
  object.add("name", quote(quantity.name))
      .add("variable", quote(quantity.variable))
      .add("index", array(quantity.index, inline_array, quote))
      .add("report", boolean(quantity.is_report))
      .add("condition", boolean(quantity.is_condition));
  if (is_estimate) {
    return object.add("estimate", number(quantity.estimate))
        .add("se", number(quantity.se))
        .add("lower", number(quantity.lower))
        .add("upper", number(quantity.upper))
        .close();
  }
  object.add("distribution", text_or_null(quantity.distribution))
      .add("mean", number(quantity.mean))
      .add("sd", number(quantity.sd))
      .add("mode", number(quantity.mode))
      .add("median", number(quantity.median))
      .add("lower", number(quantity.lower))
      .add("upper", number(quantity.upper))
      .add("mcse", number(quantity.mcse))
      .add("ess_bulk", number(quantity.ess_bulk))
      .add("ess_tail", number(quantity.ess_tail))
      .add("rhat", number(quantity.rhat));
  if (!quantity.probabilities.empty()) {
    Object by_value;
    for (const auto [value, p] : quantity.probabilities) by_value.add(output::exact(value), number(p));
    object.add("probabilities", by_value.close());
  }
  return object.close();
}

std::string element_json(const Evaluation::Element& element) {
  return Object()
      .add("name", quote(element.name))
      .add("value", number(element.value))
      .add("gradient", number(element.gradient))
      .close();
}

}  // namespace

Object output::json::fit_object(const Fit& fit) {
  const bool is_estimate = output::gives_point_estimates(fit.method);
  Object top = result();
  top.add("method", quote(to_string(fit.method)))
      .add("reason", quote(fit.reason))
      .add("trusted", boolean(fit.trusted))
      .add("prior_only", boolean(fit.prior_only))
      .add("warnings", array(fit.warnings, long_array, quote))
      .add("notes", array(fit.notes, long_array, quote))
      .add("log_evidence", number(fit.log_evidence))
      .add("log_evidence_error", number(fit.log_evidence_error));
  if (is_estimate) top.add("log_likelihood", number(fit.log_likelihood));
  top.add("seed", std::to_string(fit.seed))
      .add("chains", std::to_string(fit.draws.chains))
      .add("draws", std::to_string(fit.draws.per_chain))
      .add("warmup", std::to_string(fit.warmup))
      .add("divergences", std::to_string(fit.divergences))
      .add("interval", number(fit.interval))
      .add("hdi", boolean(fit.hdi))
      .add("inputs", array(fit.inputs, long_array, input_json))
      .add("quantities", array(fit.quantities, long_array, [&](const Quantity& quantity) {
             return quantity_json(quantity, is_estimate);
           }));
  return top;
}

std::string to_json(const Fit& fit) { return fit_object(fit).close(); }

std::string to_json(const Evaluation& evaluation) {
  return result()
      .add("log_density", number(evaluation.log_density))
      .add("notes", array(evaluation.notes, long_array, quote))
      .add("quantities", array(evaluation.quantities, long_array, element_json))
      .close();
}

}  // namespace bmi
