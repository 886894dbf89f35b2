#include "output/html/subject.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

#include "base/format.hpp"
#include "output/text/figures.hpp"

namespace bmi::output::html {
namespace {

/// How near a quantity is to failing a check of its chains: 1 at an R-hat of 1.01 or an ESS of 400.
double trouble(const Quantity* quantity) {
  const double scarcity = 400 / std::fmin(quantity->ess_bulk, quantity->ess_tail);
  return std::fmax(std::fmax(100 * (quantity->rhat - 1), scarcity), 0);
}

}  // namespace

Subject::Subject(const Fit& fit, const Background& background, std::span<const std::string> variables)
    : fit_(fit), background_(background), draws_(fit.draws.columns.empty() ? background.draws : fit.draws) {
  for (const Quantity& quantity : fit.quantities) {
    if (!variables.empty() && std::ranges::find(variables, quantity.variable) == variables.end()) continue;
    if (variables_.empty() || variables_.back().front()->variable != quantity.variable)
      variables_.emplace_back();
    variables_.back().push_back(&quantity);
  }
}

std::span<const double> Subject::draws_of(std::string_view name) const {
  const auto found = std::ranges::find(draws_.columns, name, &Draws::Column::name);
  return found == draws_.columns.end() ? std::span<const double>() : found->values;
}

const Quantity* Subject::prior_of(const Quantity& quantity) const {
  if (!background_.priors) return nullptr;
  const auto found = std::ranges::find(*background_.priors, quantity.name, &Quantity::name);
  return found == background_.priors->end() ? nullptr : &*found;
}

Quantities Subject::choose(std::size_t room, Test wanted, bool worst_first) const {
  std::vector<Quantities> queues = variables_;
  for (Quantities& queue : queues) {
    std::erase_if(queue, [&](const Quantity* quantity) { return !wanted(*quantity); });
    if (worst_first) std::ranges::stable_sort(queue, std::greater{}, trouble);
  }
  std::erase_if(queues, [](const Quantities& queue) { return queue.empty(); });
  if (worst_first) {
    // Among those that pass, the model's own order is the more telling.
    std::ranges::stable_sort(queues, std::greater{},
                             [](const Quantities& queue) { return std::max(trouble(queue.front()), 1.0); });
  }
  Quantities chosen;
  for (std::size_t turn = 0; turn < room; ++turn) {
    for (const Quantities& queue : queues) {
      if (turn < queue.size() && chosen.size() < room) chosen.push_back(queue[turn]);
    }
  }
  std::ranges::sort(chosen);
  return chosen;
}

std::string Subject::shortfall(std::size_t shown, Test wanted) const {
  std::size_t count = 0;
  for (const Quantities& elements : variables_) {
    for (const Quantity* quantity : elements) count += wanted(*quantity) ? 1 : 0;
  }
  return shown < count ? format(" Of {} quantities, {} are shown.", count, shown) : "";
}

std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t room) {
  std::vector<std::size_t> places(std::min(count, room));
  for (std::size_t i = 1; i < places.size(); ++i) places[i] = i * (count - 1) / (places.size() - 1);
  return places;
}

std::string interval_name(const Fit& fit) {
  return format("{}% {}interval", plain(100 * fit.interval, 10), fit.hdi ? "highest-density " : "");
}

}  // namespace bmi::output::html
