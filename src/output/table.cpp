#include "output/table.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <vector>

#include "base/format.hpp"
#include "bmi/output.hpp"
#include "output/histogram.hpp"
#include "output/names.hpp"
#include "output/text/figures.hpp"
#include "output/text/grid.hpp"
#include "output/text/layout.hpp"

namespace bmi {
namespace {

using output::add_shortened;
using output::Grid;
using output::Ink;
using output::paragraph;
using output::plain;
using output::sections;
using output::significant;
using output::those;

constexpr std::size_t most_values = 10;  // Of a discrete quantity.

std::string cautions(const Fit& fit, const TableOptions& options) {
  return output::distrust(fit.trusted, fit.warnings, options) +
         (fit.prior_only ? "This is the prior: the model observes no data.\n" : "");
}

std::string method(const Fit& fit, const TableOptions& options) {
  return paragraph(output::method_line(fit), "Method: ", Ink::heading, options.colour) +
         (fit.reason.empty() ? "" : paragraph(fit.reason, "Why:    ", Ink::heading, options.colour));
}

bool is_spread(double value) { return value > 0 && std::isfinite(value); }

/// One figure of `quantity`, to the precision that suits a distribution of that `spread`.
std::string figure(double value, const Quantity& quantity, double spread) {
  if (!std::isfinite(value) || !is_spread(spread)) return plain(value, 10);
  int place = output::meaningful_place(spread, quantity.mcse);
  // A quantity that keeps to one side of zero can be orders of magnitude nearer to it than its spread.
  const bool one_sided = quantity.lower > 0 || quantity.upper < 0;
  if (one_sided && value != 0) place = std::min(place, output::leading_place(value) - 1);
  return output::rounded(value, place);
}

/// Blank when `value` does not apply.
std::string if_defined(double value, std::string text) { return std::isnan(value) ? "" : std::move(text); }

/// The cells under `with_checks`' headings.
void add_checks(std::vector<std::string>& cells, const Quantity& quantity) {
  const double ess = std::fmin(quantity.ess_bulk, quantity.ess_tail);
  cells.push_back(quantity.mcse > 0 ? significant(quantity.mcse, 2) : "");
  cells.push_back(if_defined(ess, format("{:.0f}", ess)));
  cells.push_back(if_defined(quantity.rhat, output::rounded(quantity.rhat, -3)));
}

std::vector<Grid::Column> with_checks(std::vector<Grid::Column> columns, Grid::Column last) {
  columns.insert(columns.end(), {{"mcse"}, {"ess"}, {"r-hat"}, std::move(last)});
  return columns;
}

std::vector<std::string> summary_row(const Quantity& quantity) {
  const double width = quantity.upper - quantity.lower;
  // With heavy tails the sd is missing, or far wider than the bulk of the distribution.
  const double bulk = is_spread(width) ? std::fmin(width, quantity.sd) : quantity.sd;
  const auto moment = [&](double value) {
    return figure(value, quantity, is_spread(quantity.sd) ? quantity.sd : bulk);
  };
  const auto point = [&](double value) {
    return quantity.probabilities.empty() ? figure(value, quantity, bulk) : plain(value, 10);
  };
  std::vector<std::string> cells{quantity.name,          moment(quantity.mean),
                                 moment(quantity.sd),    if_defined(quantity.mode, point(quantity.mode)),
                                 point(quantity.median), point(quantity.lower),
                                 point(quantity.upper),  output::sparkline(quantity)};
  add_checks(cells, quantity);
  cells.push_back(quantity.distribution);
  return cells;
}

std::string percent(double share) { return plain(100 * share, 10) + "%"; }

Grid estimates(const Fit& fit, const TableOptions& options) {
  const double tail = (1 - fit.interval) / 2;
  Grid grid({{"", Grid::Align::left}, {"estimate"}, {"se"}, {percent(tail)}, {percent(1 - tail)}});
  add_shortened(grid, those(fit.quantities, [](const Quantity&) { return true; }), options,
                [&](const Quantity* quantity) {
                  const auto cell = [&](double value) { return figure(value, *quantity, quantity->se); };
                  grid.add_row({quantity->name, cell(quantity->estimate), cell(quantity->se),
                                cell(quantity->lower), cell(quantity->upper)});
                });
  return grid;
}

Grid summaries(const Fit& fit, const TableOptions& options) {
  const double tail = (1 - fit.interval) / 2;
  Grid grid(with_checks({{"", Grid::Align::left},
                         {"mean"},
                         {"sd"},
                         {"mode"},
                         {"median"},
                         {fit.hdi ? percent(fit.interval) + " HDI" : percent(tail)},
                         {fit.hdi ? "to" : percent(1 - tail)},
                         {"", Grid::Align::left, Ink::picture}},
                        {"distribution", Grid::Align::left}));
  add_shortened(grid, those(fit.quantities, [](const Quantity& q) { return !q.is_condition; }), options,
                [&](const Quantity* quantity) { grid.add_row(summary_row(*quantity)); });
  return grid;
}

std::string bar(double probability) {
  constexpr int longest = 20;
  std::string text;
  for (int i = 0; i + 0.5 <= probability * longest; ++i) text += "■";
  return text;
}

/// The likeliest values, in their own order.
std::vector<Probability> likeliest(std::vector<Probability> values) {
  std::ranges::stable_sort(values, std::greater{}, &Probability::probability);
  values.resize(std::min(values.size(), most_values));
  std::ranges::sort(values, {}, &Probability::value);
  return values;
}

void add_condition(Grid& grid, const Quantity& quantity) {
  std::vector<std::string> cells{quantity.name, output::probability(quantity.mean, quantity.mcse)};
  add_checks(cells, quantity);
  cells.push_back(bar(quantity.mean));
  grid.add_row(std::move(cells));
}

void add_values(Grid& grid, const Quantity& quantity, const TableOptions& options) {
  const std::vector<Probability> shown =
      options.all ? quantity.probabilities : likeliest(quantity.probabilities);
  // The mcse of a mean is its sd over the root of an effective sample size, which the values share.
  const double relative_error = quantity.mcse / quantity.sd;
  for (const auto [value, p] : shown) {
    grid.add_row({format("{} = {}", quantity.name, plain(value, 10)),
                  output::probability(p, relative_error * std::sqrt(p * (1 - p))), "", "", "", bar(p)});
  }
  if (const std::size_t hidden = quantity.probabilities.size() - shown.size(); hidden > 0) {
    grid.add_remark(format("  … {} of {}; --all shows them", count_of(hidden, "rarer value"), quantity.name));
  }
}

/// The arrays, such as one of ranks, whose elements have so many values that a row for each would swamp the
/// rest.
std::set<std::string_view> many_valued(const Fit& fit) {
  constexpr std::size_t most_elements = 2;
  std::map<std::string_view, std::size_t> counts;
  std::set<std::string_view> variables;
  for (const Quantity& quantity : fit.quantities) {
    const std::string_view variable = output::variable_of(quantity.name);
    if (quantity.probabilities.size() > most_values && ++counts[variable] > most_elements)
      variables.insert(variable);
  }
  return variables;
}

Grid probabilities(const Fit& fit, const TableOptions& options) {
  Grid grid(with_checks({{"", Grid::Align::left}, {"probability"}}, {"", Grid::Align::left, Ink::picture}));
  const std::set<std::string_view> left_out = options.all ? std::set<std::string_view>() : many_valued(fit);
  const auto is_discrete = [&](const Quantity& q) {
    return q.is_condition || (q.probabilities.size() > 1 && !left_out.contains(output::variable_of(q.name)));
  };
  add_shortened(grid, those(fit.quantities, is_discrete), options, [&](const Quantity* quantity) {
    if (quantity->is_condition) {
      add_condition(grid, *quantity);
    } else {
      add_values(grid, *quantity, options);
    }
  });
  for (const std::string_view variable : left_out)
    grid.add_remark(format("  … the probability of each value of {}; --all shows them", variable));
  return grid;
}

std::string labelled(std::string_view label, const std::string& figure) {
  return figure.empty() ? "" : format("{}: {}\n", label, figure);
}

}  // namespace

std::string output::method_line(const Fit& fit) {
  std::string line(title_of(fit.method));
  if (fit.method == Method::nuts || fit.method == Method::mh) {
    line += format(", {} of {}{}, seed {}", count_of(fit.draws.chains, "chain"),
                   count_of(fit.draws.per_chain, "draw"),
                   fit.warmup > 0 ? format(" after {} of warm-up", fit.warmup) : "", fit.seed);
    if (fit.divergences > 0) line += ", " + count_of(fit.divergences, "divergence");
  } else if (fit.method == Method::quadrature) {
    line += format(", {}, seed {}", count_of(fit.draws.chains * fit.draws.per_chain, "independent draw"),
                   fit.seed);
  }
  return line;
}

std::vector<Grid> output::grids_of(const Fit& fit, const TableOptions& options) {
  if (gives_point_estimates(fit.method)) return {estimates(fit, options)};
  return {summaries(fit, options), probabilities(fit, options)};
}

std::string output::log_evidence_figure(const Fit& fit) {
  if (std::isnan(fit.log_evidence)) return {};
  if (!is_spread(fit.log_evidence_error))
    return rounded(fit.log_evidence, -4) + (fit.method == Method::laplace ? " (approximate)" : "");
  const int place = leading_place(fit.log_evidence_error) - 1;
  return format("{} ± {}", rounded(fit.log_evidence, place), rounded(fit.log_evidence_error, place));
}

std::string output::log_likelihood_figure(const Fit& fit) {
  return gives_point_estimates(fit.method) && !fit.prior_only ? rounded(fit.log_likelihood, -4) : "";
}

std::string to_table(const Fit& fit, const TableOptions& options) {
  std::vector<std::string> parts{cautions(fit, options), method(fit, options)};
  for (const Grid& grid : output::grids_of(fit, options)) parts.push_back(grid.text(options.colour));
  parts.push_back(labelled("Log likelihood", output::log_likelihood_figure(fit)));
  parts.push_back(labelled("Log evidence", output::log_evidence_figure(fit)));
  parts.push_back(output::remarks(fit.trusted, fit.warnings, fit.notes, options));
  return sections(std::move(parts));
}

std::string to_table(const Evaluation& evaluation, const TableOptions& options) {
  using Element = Evaluation::Element;
  Grid grid({{"", Grid::Align::left}, {"value"}, {"gradient"}});
  add_shortened(grid, those(evaluation.quantities, [](const Element&) { return true; }), options,
                [&](const Element* element) {
                  grid.add_row({element->name, plain(element->value, 12),
                                if_defined(element->gradient, plain(element->gradient, 12))});
                });
  return sections({format("Log density: {}\n", plain(evaluation.log_density, 12)), grid.text(options.colour),
                   output::remarks(true, {}, evaluation.notes, options)});
}

}  // namespace bmi
