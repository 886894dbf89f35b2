#include "sample/window.hpp"

#include <algorithm>
#include <cmath>

namespace bmi::sample {

void Window::add(const State& state, const Transition& transition) {
  if (states.empty() || states.back().position != state.position) states.push_back(state);
  transitions.push_back(transition);
}

double Window::mean_log_density() const {
  double mean = 0;
  for (const Transition& draw : transitions)
    mean += draw.log_density / static_cast<double>(transitions.size());
  return mean;
}

double Window::log_density_sd() const {
  const double mean = mean_log_density();
  double squares = 0;
  for (const Transition& draw : transitions) squares += (draw.log_density - mean) * (draw.log_density - mean);
  return std::sqrt(squares / static_cast<double>(transitions.size()));
}

bool Window::has_divergence() const { return std::ranges::any_of(transitions, &Transition::divergent); }

}  // namespace bmi::sample
