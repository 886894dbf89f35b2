#include "target/curvature.hpp"

#include <algorithm>
#include <cmath>

#include "graph/differentiate.hpp"
#include "graph/ops.hpp"

// Each layer's value gets a *nudge* that its children see and its own prior does not. The gradient in the
// nudge is then the children's pull, with lower layers following their parents as they do in sampling, which
// for normal layers is the same as integrating them out.

namespace bmi::target {
namespace {

/// Elements are probed this many apart, with random signs so that their effects on one another cancel.
constexpr std::size_t probe_stride = 16;

/// A probe's length in conditional standard deviations: long enough to feel a kink.
constexpr double probe_length = 0.5;

/// An estimate is kept within this many of its own standard deviations of where the children were asked.
constexpr double max_reach = 4;

/// A chain of elements is learnt by iteration, since each one's children include the next.
constexpr int passes_for_chains = 3;

/// Layers are learnt in turn, the lowest first. Each turn runs the whole model, so many layers share turns.
constexpr std::size_t most_turns = 8;

/// The estimates are taken relative to the location if they wander by more than so many of their variances,
/// and their distances from it by this many times less.
constexpr double wandering = 10;

/// An estimate that is out by so many of its variances was not made in equilibrium.
constexpr double straying = 100;

/// What the children say of each element at one point.
struct Reading {
  Point value;
  Point anchor;
  Point slope;
  Point curvature;
};

/// Reads the layers from `first` up to `end` as one, with their elements laid end to end.
Reading read_children(exec::Machine& machine, std::size_t first_nudge, std::size_t first, std::size_t end,
                      Rng& rng) {
  const auto copy_of = [&](std::size_t which) {
    Point all;
    for (std::size_t layer = first; layer < end; ++layer) {
      const std::span<const double> output = machine.output(4 * layer + which);
      all.insert(all.end(), output.begin(), output.end());
    }
    return all;
  };
  machine.run();
  Reading reading{.value = copy_of(1), .anchor = copy_of(3), .slope = copy_of(0)};
  Point steps = copy_of(2);
  for (double& step : steps) step *= rng.uniform() < 0.5 ? -probe_length : probe_length;

  const std::size_t size = steps.size();
  reading.curvature.resize(size);
  Point nudges(size);
  for (std::size_t probe = 0; probe < std::min(size, probe_stride); ++probe) {
    for (std::size_t i = probe; i < size; i += probe_stride) nudges[i] = steps[i];
    load(machine, nudges, first_nudge + first);
    machine.run();
    const Point slope = copy_of(0);
    for (std::size_t i = probe; i < size; i += probe_stride) {
      reading.curvature[i] = (reading.slope[i] - slope[i]) / steps[i];
      nudges[i] = 0;
    }
  }
  load(machine, nudges, first_nudge + first);
  return reading;
}

/// The median of what is finite, so that one chain that has yet to settle does no harm; NaN if nothing is.
template <typename Figure>
double median_of(std::span<const Reading> readings, Point& scratch, Figure figure) {
  scratch.clear();
  for (const Reading& reading : readings) {
    if (const double x = figure(reading); std::isfinite(x)) scratch.push_back(x);
  }
  if (scratch.empty()) return std::nan("");
  const auto middle = scratch.begin() + static_cast<std::ptrdiff_t>(scratch.size() / 2);
  std::nth_element(scratch.begin(), middle, scratch.end());
  return *middle;
}

struct Summary {
  Point settings;  ///< Precisions, estimates, and whether those are relative.
  double wander =
      0;  ///< The typical square of an estimate's error, in its own variances, summed over the elements.
};

/// Of the `size` elements from `first` on. Where children see a layer beside an uncentred predictor, what
/// they say of it moves with that predictor's slope, and the layer's location moves in step.
Summary summarise(std::span<const Reading> readings, std::size_t first, std::size_t size, bool is_relative) {
  Summary summary{Point(2 * size + 1)};
  summary.settings.back() = is_relative;
  Point scratch;
  for (std::size_t i = first; i < first + size; ++i) {
    const double precision = median_of(readings, scratch, [&](const Reading& r) { return r.curvature[i]; });
    const double reach = max_reach / std::sqrt(std::abs(precision));
    const auto estimate_in = [&](const Reading& r) {
      return r.value[i] - (is_relative ? r.anchor[i] : 0) +
             std::min(std::max(r.slope[i] / precision, -reach), reach);
    };
    const double estimate = median_of(readings, scratch, estimate_in);
    if (!(precision > 0 && std::isfinite(estimate))) continue;
    summary.settings[i - first] = precision;
    summary.settings[i - first + size] = estimate;
    summary.wander += precision * median_of(readings, scratch, [&](const Reading& r) {
                        return std::pow(estimate_in(r) - estimate, 2);
                      });
  }
  return summary;
}

/// Whether a site has a parent among the unknowns from `oldest` on.
bool follows(const model::Site& site, Expr oldest) {
  return std::ranges::any_of(site.distribution.args, [&](Expr arg) {
    const std::vector<Expr> parents = graph::inputs_of(arg);
    return !parents.empty() && parents.back()->id >= oldest->id;
  });
}

}  // namespace

CentringLearner::CentringLearner(Target& target) : target_(target) {
  graph::Graph& graph = *target.model().graph;
  // A mean of parents is there to follow their common drift. It must not pass on the nudge of one.
  std::vector<Expr> means;
  graph::Substitution steady;
  for (const Block& block : target.blocks()) {
    if (!block.centring || !block.centring->is_anchor_a_mean) continue;
    means.push_back(block.centring->anchor);
    steady.replace(means.back(), target.in_coordinates(means.back()));
  }

  std::vector<Expr> definitions;
  std::vector<Expr> nudges;
  for (const Block& block : target.blocks()) {
    Expr value = steady(block.transform.value);
    if (block.centring) {
      const Expr nudge = nudges.emplace_back(graph.input(value->shape));
      value = block.centring->of_log ? exp(log(value) + nudge) : value + nudge;
      layers_.push_back(&block);
    }
    definitions.push_back(value);
  }

  turn_size_ = (layers_.size() + most_turns - 1) / most_turns;
  for (std::size_t i = 0; i < layers_.size() && passes_ == 1; ++i) {
    if (follows(*layers_[i]->site, layers_[i - i % turn_size_]->site->value)) passes_ = passes_for_chains;
  }

  graph::Substitution nudged = target.substitution(definitions);
  for (const Expr mean : means) nudged.replace(mean, steady(mean));
  const std::vector<Expr> slopes = graph::gradient(target.log_density(nudged).smooth, nudges);
  std::vector<Expr> outputs;
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    const Centring& centring = *layers_[i]->centring;
    const Expr value = nudged(layers_[i]->site->value);
    outputs.insert(outputs.end(), {slopes[i], centring.of_log ? log(value) : value, nudged(centring.spread),
                                   broadcast(nudged(centring.anchor), value->shape)});
  }
  std::vector<Expr> inputs = target.inputs();
  first_nudge_ = inputs.size();
  inputs.insert(inputs.end(), nudges.begin(), nudges.end());
  probe_.emplace(inputs, outputs);
}

bool CentringLearner::learn(std::span<const Point> values, Rng& rng) {
  bool agree = true;
  for (int pass = 0; pass < passes_; ++pass) {
    agree = true;
    for (std::size_t end = layers_.size(); end > 0;) {
      const std::size_t first = (end - 1) / turn_size_ * turn_size_;
      agree &= learn_layers(first, end, values, rng);
      end = first;
    }
  }
  return agree;
}

bool CentringLearner::is_stale(std::span<const Point> values, Rng& rng) {
  const Point before = target_.settings();
  learn(values, rng);
  const Point after = target_.settings();
  target_.set_settings(before);
  return std::ranges::any_of(layers_, [&](const Block* block) {
    const std::size_t size = block->site->value->size;
    const std::size_t estimates = block->first_setting + size;
    double distance = 0;
    for (std::size_t i = estimates; i < estimates + size; ++i)
      distance += after[i - size] * std::pow(after[i] - before[i], 2);
    return after[estimates + size] != before[estimates + size] ||
           distance > straying * static_cast<double>(size);
  });
}

bool CentringLearner::learn_layers(std::size_t first, std::size_t end, std::span<const Point> values,
                                   Rng& rng) {
  exec::Machine machine = target_.machine(*probe_);
  for (std::size_t i = 0; i < layers_.size(); ++i) std::ranges::fill(machine.input(first_nudge_ + i), 0.0);
  std::vector<Reading> readings;
  for (const Point& point : values) {
    load(machine, target_.coordinates_of(point));
    readings.push_back(read_children(machine, first_nudge_, first, end, rng));
  }

  Point settings = target_.settings();
  std::size_t element = 0;
  bool agree = true;
  for (const Block* block : std::span(layers_).subspan(first, end - first)) {
    const std::size_t size = block->site->value->size;
    Summary layer = summarise(readings, element, size, false);
    if (block->centring->anchor->varies && layer.wander > wandering * static_cast<double>(size)) {
      Summary relative = summarise(readings, element, size, true);
      if (wandering * relative.wander < layer.wander) layer = std::move(relative);
    }
    std::ranges::copy(layer.settings, &settings[block->first_setting]);
    element += size;
    agree &= layer.wander < straying * static_cast<double>(size);
  }
  target_.set_settings(std::move(settings));
  return agree;
}

}  // namespace bmi::target
