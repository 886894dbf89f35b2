#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "bmi/report.hpp"
#include "output/html/page.hpp"
#include "output/html/plots.hpp"
#include "output/names.hpp"
#include "output/prediction.hpp"
#include "output/table.hpp"
#include "output/text/figures.hpp"

// The reports of a fit and of a prediction.

namespace bmi {
namespace {

using namespace output::html;

std::string chain_figures(const Fit& fit) {
  double rhat = undefined;
  double ess = undefined;
  for (const Quantity& quantity : fit.quantities) {
    rhat = std::fmax(rhat, quantity.rhat);
    ess = std::fmin(ess, std::fmin(quantity.ess_bulk, quantity.ess_tail));
  }
  if (std::isnan(rhat) || std::isnan(ess)) return {};
  return format("The largest R-hat is {}, and the smallest effective sample size is {:.0f}.",
                output::rounded(rhat, -3), ess);
}

Verdict verdict_on_method(const Fit& fit) {
  using enum Verdict::Tone;
  switch (fit.method) {
    case Method::exact:
      return {good, "An exact result", "No Markov chain ran, so there is no convergence to doubt."};
    case Method::quadrature:
      return {good, "A result by numerical integration",
              "The draws are independent, so there is no convergence to doubt."};
    case Method::laplace: return {caution, "An approximate result"};
    case Method::map:
    case Method::mle:
      return {good, "Point estimates",
              "Each interval is an approximation from the curvature at the maximum."};
    default: return {good, "The sampler passed its checks", chain_figures(fit)};
  }
}

Verdict verdict_on(const Fit& fit, const Prediction* prediction) {
  Verdict verdict = verdict_on_method(fit);
  if (fit.prior_only) verdict.headline += ", for the prior: the model observes no data";
  const auto is_misfit = [](const PredictedOutcome& outcome) {
    return outcome.check && outcome.check->is_misfit;
  };
  if (prediction && std::ranges::any_of(prediction->outcomes, is_misfit))
    verdict.headline += ", but the model does not fit the data";
  verdict.weigh(fit.trusted, fit.warnings);
  if (prediction) verdict.weigh(true, prediction->fit.warnings);
  return verdict;
}

std::string subtitle(std::string_view what, const Fit& fit) {
  std::vector<std::string> files;
  for (std::size_t i = 1; i < fit.inputs.size(); ++i) files.push_back(file_name(fit.inputs[i].name));
  return files.empty() ? std::string(what) : format("{}, given {}", what, join(files));
}

Html tables(const Fit& fit, const TableOptions& options) {
  Html all;
  for (const output::Grid& grid : output::grids_of(fit, options)) all += table(grid);
  return all;
}

Page page_of(const Model& model, const Fit& fit, std::string_view what, const Prediction* prediction) {
  return {.title = name_of(model),
          .subtitle = subtitle(what, fit),
          .verdict = verdict_on(fit, prediction),
          .facts = {{"Method", output::method_line(fit)},
                    {"Why", fit.reason},
                    {"Log evidence", output::log_evidence_figure(fit)},
                    {"Log likelihood", output::log_likelihood_figure(fit)}},
          .body = section("Model", listing(model)),
          .notes = fit.notes,
          .inputs = fit.inputs};
}

Html plot_of(Plot plot, const Subject& subject, const Background& background) {
  switch (plot) {
    case Plot::posteriors: return posterior_plots(subject);
    case Plot::intervals: return interval_plots(subject);
    case Plot::chains: return chain_plots(subject);
    case Plot::pairs: return pair_plots(subject);
    case Plot::predictive: break;
  }
  return background.prediction ? predictive_plots(*background.prediction) : Html();
}

/// The predictions of what has not been seen: new rows, missing values and reports.
Html forecast_plots(const Prediction& prediction) {
  const Fit& fit = prediction.fit;
  Fit unseen{.method = fit.method, .interval = fit.interval, .hdi = fit.hdi};
  auto next = fit.quantities.begin();
  for (const PredictedOutcome& outcome : prediction.outcomes) {
    for (const double observed : outcome.observed) {
      if (std::isnan(observed) || !outcome.check) unseen.quantities.push_back(*next);
      ++next;
    }
  }
  unseen.quantities.insert(unseen.quantities.end(), next, fit.quantities.end());
  const Background none;
  const Subject subject(unseen, none);
  return interval_plots(subject) + posterior_plots(subject);
}

constexpr std::string_view check_title = "The data against the model";

}  // namespace

std::string to_html(const Model& model, const Fit& fit, const Background& background,
                    const TableOptions& options) {
  const bool is_estimate = output::gives_point_estimates(fit.method);
  Page page = page_of(model, fit,
                      is_estimate      ? "Estimates"
                      : fit.prior_only ? "The prior"
                                       : "The posterior",
                      background.prediction ? &*background.prediction : nullptr);
  const Subject subject(fit, background);
  const auto add = [&](std::string_view title, Plot plot) {
    page.body += section(title, plot_of(plot, subject, background));
  };
  page.body += section("Summary", tables(fit, options));
  add(fit.prior_only ? "Priors" : "Posteriors", Plot::posteriors);
  add(is_estimate ? "Intervals" : "Intervals by level", Plot::intervals);
  add("Chains", Plot::chains);
  add("Pairs", Plot::pairs);
  add(check_title, Plot::predictive);
  page.notes.insert(page.notes.end(), background.notes.begin(), background.notes.end());
  return document(page);
}

std::string to_html(const Model& model, const Prediction& prediction, const TableOptions& options) {
  Page page = page_of(model, prediction.fit, "Predictions", &prediction);
  page.body += section(check_title, predictive_plots(prediction));
  page.body += section("Predictions", tables(output::fit_to_show(prediction, options, page.notes), options) +
                                          forecast_plots(prediction));
  return document(page);
}

std::string plot_html(Plot plot, const Fit& fit, const Background& background,
                      std::span<const std::string> variables) {
  return fragment(plot_of(plot, Subject(fit, background, variables), background));
}

std::string plot_html(const Prediction& prediction) {
  return fragment(predictive_plots(prediction) + forecast_plots(prediction));
}

}  // namespace bmi
