#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "bmi/report.hpp"
#include "output/comparison.hpp"
#include "output/html/chart.hpp"
#include "output/html/page.hpp"
#include "output/html/subject.hpp"

namespace bmi {
namespace {

using namespace output::html;
using Entry = Comparison::Entry;

constexpr std::size_t most_detailed = 6;  // Models with panels of their own.
constexpr std::size_t most_units = 400;
constexpr double row_height = 24;

struct Estimate {
  double value;
  double error;
};

/// A row for each model, with two standard errors on each side of its figure.
Chart model_chart(const Comparison& comparison, std::string title, Estimate (*estimate_of)(const Entry&)) {
  std::vector<std::string> names;
  std::vector<double> ends{0};
  std::vector<Point> centres;
  std::vector<Point> intervals;
  for (const Entry& entry : comparison.models) {
    const auto [value, error] = estimate_of(entry);
    const double y = -static_cast<double>(names.size());
    names.push_back(entry.name);
    ends.insert(ends.end(), {value, value - 2 * error, value + 2 * error});
    centres.push_back({value, y});
    intervals.insert(intervals.end(), {{value - 2 * error, y}, {value + 2 * error, y}});
  }
  Chart chart({window_around(ends), Axis::Kind::linear, std::move(title)}, rows_named(names),
              row_height * static_cast<double>(names.size()));
  chart.rule_at_x(0);
  chart.segments(intervals, "curve");
  chart.dots(centres, "dot");
  return chart;
}

Html probability_panel(const Comparison& comparison) {
  if (std::isnan(comparison.models.front().probability)) return {};
  std::vector<std::string> names;
  std::vector<Point> bars;
  std::vector<Point> priors;
  for (const Entry& entry : comparison.models) {
    const double y = -static_cast<double>(names.size());
    names.push_back(entry.name);
    bars.insert(bars.end(), {{0, y - 0.3}, {entry.probability, y + 0.3}});
    priors.insert(priors.end(), {{entry.prior_probability, y - 0.42}, {entry.prior_probability, y + 0.42}});
  }
  Chart chart({{0, 1}, Axis::Kind::linear, "probability"}, rows_named(names),
              row_height * static_cast<double>(names.size()));
  chart.boxes(bars, "fill-mid");
  chart.segments(priors, "prior");
  return panel("Probability of each model", "",
               chart.svg("The prior and posterior probability of each model"));
}

Html evidence_plots(const Comparison& comparison) {
  if (std::ranges::all_of(comparison.models,
                          [](const Entry& entry) { return std::isnan(entry.log_bayes_factor); }))
    return {};
  Chart chart = model_chart(comparison, "2 ln K against it", [](const Entry& entry) {
    return Estimate{-2 * entry.log_bayes_factor, 2 * entry.log_evidence_error};
  });
  for (const double step : {2, 6, 10}) chart.rule_at_x(step);
  return gallery(
      "The evidence is the probability of the data under a model, so it depends on the priors. Twice the log "
      "of a "
      "Bayes factor K is positive evidence from 2, strong from 6 and very strong from 10 (Kass and Raftery "
      "1995).",
      key_entry("fill-mid", "posterior") + key_entry("prior", "prior") +
          key_entry("curve", "two Monte Carlo errors"),
      probability_panel(comparison) +
          panel("Bayes factor", "against the favoured model", chart.svg("The evidence against each model")));
}

/// A dot for each unit, or of many, for the most extreme in each stretch. Those above `limit` stand out.
Html unit_panel(std::string_view title, std::string_view aside, std::span<const double> values,
                std::string y_title, double limit, double rule) {
  std::array<std::vector<Point>, 2> dots;
  std::vector<double> ends{rule};
  const std::size_t stretch = (values.size() + most_units / 2 - 1) / (most_units / 2);
  for (std::size_t first = 0; first < values.size(); first += stretch) {
    const auto part = values.subspan(first, std::min(stretch, values.size() - first));
    const auto [least, most] = std::ranges::minmax_element(part);
    for (const auto one : {least, most}) {
      ends.push_back(*one);
      dots[*one > limit ? 1 : 0].push_back({static_cast<double>(one - values.begin() + 1), *one});
    }
  }
  Chart chart({window_around({{1, static_cast<double>(values.size())}}, 0.03), Axis::Kind::whole, "unit"},
              {window_around(ends), Axis::Kind::linear, std::move(y_title)});
  chart.rule_at_y(rule);
  chart.dots(dots[0], "dot-small");
  chart.dots(dots[1], "dot-alarm");
  return panel(title, aside, chart.svg(format("{}: {}", title, aside)));
}

Html validation_plots(const Comparison& comparison) {
  const auto best =
      std::ranges::find(comparison.models, 0.0, [](const Entry& entry) { return entry.loo.elpd_diff; });
  if (best == comparison.models.end()) return {};
  const Chart chart = model_chart(comparison, "elpd, less the best", [](const Entry& entry) {
    return Estimate{entry.loo.elpd_diff, entry.loo.elpd_diff_se};
  });
  Html panels =
      panel("Predictive accuracy", "", chart.svg("The difference in elpd of each model from the best"));
  Html reliability;
  std::size_t count = 0;
  for (const Entry& entry : comparison.models) {
    const CrossValidation& loo = entry.loo;
    if (loo.pointwise.empty() || ++count > most_detailed) continue;
    const std::string& name = entry.name;
    if (std::ranges::any_of(loo.pareto_k, [](double k) { return std::isfinite(k); }))
      reliability += unit_panel(name, "reliability", loo.pareto_k, "Pareto k", loo.k_limit, loo.k_limit);
    if (&entry == &*best || loo.pointwise.size() != best->loo.pointwise.size()) continue;
    std::vector<double> differences = loo.pointwise;
    for (std::size_t i = 0; i < differences.size(); ++i) differences[i] -= best->loo.pointwise[i];
    panels += unit_panel(name, "less " + best->name, differences, "elpd", HUGE_VAL, 0);
  }
  return gallery(
      format("The elpd is the log density that a model gives to each unit when fitted to all the others.{}",
             comparison.units.size() > most_units / 2
                 ? " Of each stretch of units, the highest and the lowest are drawn."
                 : ""),
      key_entry("curve", "two standard errors") +
          key_entry("dot-alarm", "k too high for importance sampling"),
      panels + reliability);
}

}  // namespace

std::string to_html(std::span<const Model> models, const Comparison& comparison) {
  const std::vector<std::string> findings = output::findings_of(comparison);
  Page page{.title = format("A comparison of {}", count_of(comparison.models.size(), "model")),
            .verdict = {.headline = findings.empty() ? "These models cannot be compared" : findings.front(),
                        .detail = findings.size() > 1 ? findings.back() : ""},
            .notes = comparison.notes,
            .inputs = comparison.inputs};
  page.verdict.weigh(comparison.trusted, comparison.warnings);
  page.body += section("Evidence", table(output::evidence_grid(comparison)) + evidence_plots(comparison));
  if (const Html figures = table(output::validation_grid(comparison)); !figures.empty())
    page.body += section("Cross-validation", tag("p", output::validation_line(comparison)) + figures +
                                                 validation_plots(comparison));
  Html listings;
  for (std::size_t i = 0; i < std::min(models.size(), comparison.models.size()); ++i)
    listings += tag("h3", comparison.models[i].name) + listing(models[i]);
  page.body += section("Models", listings);
  return document(page);
}

std::string plot_html(const Comparison& comparison) {
  return fragment(evidence_plots(comparison) + validation_plots(comparison));
}

}  // namespace bmi
