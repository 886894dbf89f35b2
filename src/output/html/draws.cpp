#include <algorithm>
#include <array>
#include <cmath>

#include "base/format.hpp"
#include "base/hash.hpp"
#include "output/html/chart.hpp"
#include "output/html/plots.hpp"
#include "output/text/figures.hpp"

// Plots of the draws themselves: along each chain, and two quantities at a time.

namespace bmi::output::html {
namespace {

constexpr std::size_t most_traced = 6;
constexpr std::size_t most_chains = 8;
constexpr std::size_t trace_points = 1200;   // Over all the chains.
constexpr std::size_t most_ranked = 20'000;  // Of each chain.
constexpr std::size_t rank_bins = 20;

constexpr std::size_t most_paired = 4;
constexpr std::size_t pair_points = 1000;
constexpr std::size_t most_divergences = 300;

/// Dots in one path do not darken where they overlap, so a cloud is drawn in so many layers.
constexpr std::size_t layers = 4;

bool was_chained(const Quantity& quantity) {
  return !std::isnan(quantity.rhat) && !(quantity.is_report && quantity.is_condition);
}

bool is_continuous_parameter(const Quantity& quantity) {
  return !quantity.is_report && quantity.sd != 0 && quantity.cdf && !is_whole(quantity);
}

std::vector<double> values_at(std::span<const double> draws, std::span<const std::size_t> places) {
  std::vector<double> values;
  for (const std::size_t place : places) values.push_back(draws[place]);
  return values;
}

/// It is logarithmic for positive values that span orders of magnitude, which is where a funnel shows.
Axis axis_for(std::vector<double> values) {
  std::erase_if(values, [](double x) { return !std::isfinite(x); });
  if (values.empty()) return {};
  std::ranges::sort(values);
  const double median = values[values.size() / 2];
  const bool is_skewed = values.back() - median > 2.5 * (median - values.front());
  if (!(values.front() > 1e-250 && values.back() > 100 * values.front() && values.back() < 1e250 &&
        is_skewed))
    return {window_around(values, 0.04)};
  const Window logs = window_around({{std::log(values.front()), std::log(values.back())}}, 0.04);
  return {{std::exp(logs.from), std::exp(logs.to)}, Axis::Kind::logarithmic};
}

std::vector<std::size_t> divergent_draws(const Subject& subject) {
  const std::span<const double> flags = subject.draws_of("divergent__");
  std::vector<std::size_t> all;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    if (flags[i] != 0) all.push_back(i);
  }
  std::vector<std::size_t> shown;
  for (const std::size_t place : evenly_spaced(all.size(), most_divergences)) shown.push_back(all[place]);
  return shown;
}

Html trace_chart(const Quantity& quantity, std::span<const double> draws, std::size_t length,
                 std::span<const std::size_t> divergent) {
  const std::size_t chains = draws.size() / length;
  std::vector<std::vector<Point>> traces(chains);
  std::vector<double> values;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    for (const std::size_t i : evenly_spaced(length, trace_points / chains))
      traces[chain].push_back({static_cast<double>(i + 1), values.emplace_back(draws[chain * length + i])});
  }
  std::vector<Point> faults;
  for (const std::size_t i : divergent) {
    if (i < draws.size())
      faults.push_back({static_cast<double>(i % length + 1), values.emplace_back(draws[i])});
  }
  Chart chart({{0, static_cast<double>(length)}, Axis::Kind::whole}, axis_for(values), 96);
  for (std::size_t chain = 0; chain < chains; ++chain) chart.line(traces[chain], format("trace c{}", chain));
  chart.dots(faults, "dot-alarm");
  return chart.svg("The draws of " + quantity.name + " along each chain");
}

/// Each chain's ranks among the draws of all (Vehtari, Gelman, Simpson, Carpenter and Bürkner 2021).
Html rank_chart(const Quantity& quantity, std::span<const double> draws, std::size_t length) {
  const std::size_t chains = draws.size() / length;
  const std::vector<std::size_t> places = evenly_spaced(length, most_ranked);
  std::vector<std::size_t> order;
  for (std::size_t chain = 0; chain < chains; ++chain) {
    for (const std::size_t i : places) order.push_back(chain * length + i);
  }
  // Ties are broken as if at random, or a discrete quantity would rank the first chain lowest.
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(draws[i], hash_mix(i, 0)); });
  std::vector<std::array<double, rank_bins>> heights(chains);  // 1 where the ranks are uniform.
  double tallest = 1.5;
  for (std::size_t rank = 0; rank < order.size(); ++rank) {
    double& height = heights[order[rank] / length][rank * rank_bins / order.size()];
    tallest = std::max(tallest, height += rank_bins / static_cast<double>(places.size()));
  }

  const auto rows = static_cast<double>(chains);
  Chart chart({{0, rank_bins}, Axis::Kind::named, "rank among all the draws"},
              {{1 - rows, 1}, Axis::Kind::named}, 19 * rows);
  for (std::size_t chain = 0; chain < chains; ++chain) {
    const double base = -static_cast<double>(chain);
    std::vector<Point> bars;
    for (std::size_t bin = 0; bin < rank_bins; ++bin) {
      const auto x = static_cast<double>(bin);
      bars.insert(bars.end(), {{x + 0.05, base}, {x + 0.95, base + 0.92 * heights[chain][bin] / tallest}});
    }
    chart.boxes(bars, format("fill-chain c{}", chain));
    chart.rule_at_y(base + 0.92 / tallest);
  }
  return chart.svg("The ranks of " + quantity.name + " in each chain");
}

Html pair_panel(const Subject& subject, const Quantity& first, const Quantity& second,
                std::span<const std::size_t> divergent) {
  const std::span<const double> all_x = subject.draws_of(first.name);
  std::vector<std::size_t> places = evenly_spaced(all_x.size(), pair_points);
  const std::size_t ordinary = places.size();
  places.insert(places.end(), divergent.begin(), divergent.end());
  const std::vector<double> xs = values_at(all_x, places);
  const std::vector<double> ys = values_at(subject.draws_of(second.name), places);
  Axis x = axis_for(xs);
  Axis y = axis_for(ys);
  x.title = first.name;
  y.title = second.name;

  std::array<std::vector<Point>, layers + 1> dots;
  for (std::size_t i = 0; i < places.size(); ++i)
    dots[i < ordinary ? i % layers : layers].push_back({xs[i], ys[i]});
  Chart chart(x, y, 180);
  for (std::size_t layer = 0; layer <= layers; ++layer)
    chart.dots(dots[layer], layer < layers ? "dot-draw" : "dot-alarm");
  return tag("figure", chart.svg(format("The draws of {} against {}", second.name, first.name)));
}

Html divergence_key(std::span<const std::size_t> divergent) {
  return divergent.empty() ? Html() : key_entry("dot-alarm", "divergent transition");
}

}  // namespace

Html chain_plots(const Subject& subject) {
  if (subject.fit().method != Method::nuts && subject.fit().method != Method::mh) return {};
  const std::size_t length = subject.draws().per_chain;
  const std::size_t chains = std::min(subject.draws().chains, most_chains);
  const Quantities chosen = subject.choose(most_traced, was_chained, true);
  const std::vector<std::size_t> divergent = divergent_draws(subject);
  Html panels;
  for (const Quantity* quantity : chosen) {
    std::span<const double> draws = subject.draws_of(quantity->name);
    if (draws.empty()) continue;
    draws = draws.first(chains * length);
    panels += panel(quantity->name,
                    format("R-hat {}, ESS {:.0f}", rounded(quantity->rhat, -3),
                           std::fmin(quantity->ess_bulk, quantity->ess_tail)),
                    trace_chart(*quantity, draws, length, divergent) +
                        (chains > 1 ? rank_chart(*quantity, draws, length) : Html()));
  }
  Html key;
  for (std::size_t chain = 0; chain < chains; ++chain)
    key += key_entry(format("fill-chain c{}", chain), format("chain {}", chain + 1));
  std::string words =
      "Chains that have mixed overlap without drifting, and the ranks of each are level with the dotted "
      "line.";
  if (chains * length > trace_points)
    words += format(" A trace shows {} of its {} draws.", trace_points / chains, length);
  if (chains < subject.draws().chains) words += format(" These are the first {} chains.", chains);
  const std::string fewer = subject.shortfall(chosen.size(), was_chained);
  return gallery(words + fewer + (fewer.empty() ? "" : " They are the worst mixed of their variables."),
                 key + divergence_key(divergent), panels);
}

Html pair_plots(const Subject& subject) {
  Quantities chosen = subject.choose(most_paired, is_continuous_parameter, true);
  std::erase_if(chosen, [&](const Quantity* quantity) { return subject.draws_of(quantity->name).empty(); });
  const std::vector<std::size_t> divergent = divergent_draws(subject);
  Html panels;
  for (std::size_t i = 0; i < chosen.size(); ++i) {
    for (std::size_t j = i + 1; j < chosen.size(); ++j)
      panels += pair_panel(subject, *chosen[i], *chosen[j], divergent);
  }
  const std::string_view advice =
      divergent.empty()
          ? ""
          : " Divergences that gather in one place mark a region that the chains cannot explore.";
  return gallery(format("A narrow cloud means that the data tell of a combination of two parameters better "
                        "than of either.{}{}",
                        advice, subject.shortfall(chosen.size(), is_continuous_parameter)),
                 key_entry("dot-draw", "draw") + divergence_key(divergent), panels);
}

}  // namespace bmi::output::html
