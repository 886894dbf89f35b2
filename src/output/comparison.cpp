#include "output/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "output/json_writer.hpp"
#include "output/names.hpp"
#include "output/text/figures.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using output::Grid;
using output::paragraph;
using Entry = Comparison::Entry;

/// A difference in elpd is told from none if it is this large, and so many of its standard errors (Sivula,
/// Magnusson, Matamoros and Vehtari 2020).
constexpr double least_elpd_difference = 4;
constexpr double least_standard_errors = 2;

/// A ratio that no double may hold.
std::string ratio(double log_ratio) {
  const double digits = log_ratio / std::numbers::ln10;
  return digits < 300 ? output::significant(std::exp(log_ratio), 3) : format("10^{:.0f}", digits);
}

/// The entries that have a figure, from the highest down.
template <typename Figure>
std::vector<const Entry*> ranked(const Comparison& comparison, Figure figure) {
  auto entries =
      output::those(comparison.models, [&](const Entry& entry) { return !std::isnan(figure(entry)); });
  std::ranges::stable_sort(entries, std::greater{}, [&](const Entry* entry) { return figure(*entry); });
  return entries;
}

std::string evidence_verdict(const Comparison& comparison) {
  const auto order = ranked(comparison, [](const Entry& entry) { return entry.log_evidence; });
  if (order.size() < 2) return {};
  const Entry& next = *order[1];
  return format(
      "The data favour {} over {} by a Bayes factor of {}, which is {}.", order[0]->name, next.name,
      ratio(-next.log_bayes_factor),
      next.strength == "bare mention" ? "worth no more than a bare mention" : next.strength + " evidence");
}

std::string prediction_verdict(const Comparison& comparison) {
  const auto order = ranked(comparison, [](const Entry& entry) { return entry.loo.elpd; });
  if (order.size() < 2) return {};
  const CrossValidation& next = order[1]->loo;
  if (-next.elpd_diff < std::max(least_elpd_difference, least_standard_errors * next.elpd_diff_se))
    return format("Cross-validation cannot tell {} from {}.", order[0]->name, order[1]->name);
  return format("In cross-validation, {} predicts better than {}.", order[0]->name, order[1]->name);
}

std::string entry_json(const Entry& entry) {
  using namespace output::json;
  const CrossValidation& loo = entry.loo;
  Object k;
  k.add("limit", number(loo.k_limit))
      .add("good", std::to_string(loo.good))
      .add("bad", std::to_string(loo.bad))
      .add("very_bad", std::to_string(loo.very_bad));
  return Object()
      .add("name", quote(entry.name))
      .add("method", quote(to_string(entry.method)))
      .add("log_evidence", number(entry.log_evidence))
      .add("log_evidence_error", number(entry.log_evidence_error))
      .add("prior_probability", number(entry.prior_probability))
      .add("probability", number(entry.probability))
      .add("elpd_loo", number(loo.elpd))
      .add("elpd_loo_se", number(loo.elpd_se))
      .add("elpd_diff", number(loo.elpd_diff))
      .add("elpd_diff_se", number(loo.elpd_diff_se))
      .add("p_loo", number(loo.effective_parameters))
      .add("pareto_k", std::isnan(loo.elpd) ? "null" : k.close())
      .add("refits", std::to_string(loo.refits))
      .close();
}

}  // namespace

std::vector<std::string> output::findings_of(const Comparison& comparison) {
  std::vector<std::string> findings{evidence_verdict(comparison), prediction_verdict(comparison)};
  std::erase(findings, "");
  return findings;
}

Grid output::evidence_grid(const Comparison& comparison) {
  const bool has_odds = std::ranges::any_of(comparison.models, [&](const Entry& entry) {
    return entry.prior_probability != comparison.models[0].prior_probability;
  });
  Grid grid({{"", Grid::Align::left},
             {"log evidence"},
             {"error"},
             {"prior"},
             {"probability"},
             {"against it"},
             {"", Grid::Align::left},
             {"method", Grid::Align::left}});
  if (std::ranges::all_of(comparison.models,
                          [](const Entry& entry) { return std::isnan(entry.log_evidence); }))
    return grid;
  for (const Entry& entry : comparison.models) {
    const double error = entry.log_evidence_error;
    const int place = error > 1e-4 ? output::leading_place(error) - 1 : -4;
    grid.add_row({entry.name, rounded(entry.log_evidence, std::max(place, -4)),
                  error > 1e-4 ? rounded(error, std::max(place, -4)) : "",
                  has_odds ? output::significant(entry.prior_probability, 3) : "",
                  std::isnan(entry.probability) ? "" : output::probability(entry.probability, 0.003),
                  entry.strength.empty() ? "" : ratio(-entry.log_bayes_factor), entry.strength,
                  std::string(output::title_of(entry.method))});
  }
  return grid;
}

Grid output::validation_grid(const Comparison& comparison) {
  const auto validated =
      output::those(comparison.models, [](const Entry& entry) { return !std::isnan(entry.loo.elpd); });
  Grid grid({{"", Grid::Align::left},
             {"elpd"},
             {"se"},
             {"difference"},
             {"se"},
             {"parameters"},
             {"high k"},
             {"refits"}});
  for (const Entry* entry : validated) {
    const CrossValidation& loo = entry->loo;
    const auto unless_best = [&](double figure) { return loo.elpd_diff < 0 ? rounded(figure, -1) : ""; };
    grid.add_row({entry->name, rounded(loo.elpd, -1), rounded(loo.elpd_se, -1), unless_best(loo.elpd_diff),
                  unless_best(loo.elpd_diff_se), rounded(std::max(loo.effective_parameters, 0.0), -1),
                  std::to_string(loo.bad + loo.very_bad), loo.refits > 0 ? std::to_string(loo.refits) : ""});
  }
  return grid;
}

std::string output::validation_line(const Comparison& comparison) {
  return format("Leaving out {} at a time, {} in all:", comparison.unit, comparison.units.size());
}

std::string to_table(const Comparison& comparison, const TableOptions& options) {
  std::string verdict;
  for (const std::string& sentence : output::findings_of(comparison)) verdict += paragraph(sentence);
  std::string validation = output::validation_grid(comparison).text(options.colour);
  if (!validation.empty()) validation.insert(0, paragraph(output::validation_line(comparison)));
  return output::sections(
      {output::distrust(comparison.trusted, comparison.warnings, options), verdict,
       output::evidence_grid(comparison).text(options.colour), validation,
       output::remarks(comparison.trusted, comparison.warnings, comparison.notes, options)});
}

std::string to_json(const Comparison& comparison) {
  using namespace output::json;
  return result()
      .add("trusted", boolean(comparison.trusted))
      .add("warnings", array(comparison.warnings, long_array, quote))
      .add("notes", array(comparison.notes, long_array, quote))
      .add("log_bayes_factor", number(comparison.log_bayes_factor))
      .add("log_bayes_factor_error", number(comparison.log_bayes_factor_error))
      .add("bayes_factor", number(std::exp(comparison.log_bayes_factor)))
      .add("strength", text_or_null(comparison.strength))
      .add("unit", text_or_null(comparison.unit))
      .add("units", std::to_string(comparison.units.size()))
      .add("seed", std::to_string(comparison.seed))
      .add("inputs", array(comparison.inputs, long_array, input_json))
      .add("models", array(comparison.models, long_array, entry_json))
      .close();
}

}  // namespace bmi
