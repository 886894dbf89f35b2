#include "sample/quadrature/integrate.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "sample/quadrature/mesh.hpp"

namespace bmi::sample::quadrature {
namespace {

/// A mesh that is refined as far as pays has most of its proposals accepted.
constexpr double least_acceptance = 0.2;

/// Arithmetic operations that repay starting a thread.
constexpr double work_for_threads = 2e6;

/// A peak counts as a mode if its mass seems within this many e-foldings of the greatest, and it is so many
/// widths from any taller one.
constexpr double mode_depth = 5;
constexpr double mode_spacing = 8;

/// A surface that keeps springing surprises has more peaks than will be found.
constexpr int most_searches = 2;

/// One chain's proposals. The *weight* of each is the density over the roof.
struct Run {
  std::vector<Spot> draws;
  std::optional<Spot> breach;
  std::size_t proposals = 0;
  double weights = 0;
  double squared_weights = 0;
};

/// Stops short at a breach, or when too few are accepted.
Run draw_by_rejection(math::LogDensity& density, const Mesh& mesh, std::size_t count, Rng rng,
                      const Deadline& deadline) {
  constexpr std::size_t between_checks = 64;
  Run run;
  run.draws.reserve(count);
  while (run.draws.size() < count) {
    if (++run.proposals % between_checks == 0) {
      const double expected = least_acceptance * static_cast<double>(run.proposals - between_checks);
      if (run.weights < expected || deadline.has_passed()) break;
    }
    const Spot roof = mesh.propose(rng);
    const Spot spot{roof.place, height_of(density, roof.place)};
    const double weight = std::exp(spot.height - roof.height);
    if (weight > 1) {
      run.breach = spot;
      break;
    }
    run.weights += weight;
    run.squared_weights += weight * weight;
    if (rng.uniform() >= weight) continue;
    run.draws.push_back(spot);
    deadline.advance();
  }
  return run;
}

/// Runs that all reach their length with no breach, under the mesh as it then stands.
std::vector<Run> draw_all(math::LogDensity& density, Surface& surface, Mesh& mesh, const Request& request) {
  const std::size_t length = std::max(request.draws, (fewest_draws + request.chains - 1) / request.chains);
  const std::size_t total = length * request.chains;
  const int threads = static_cast<double>(total) * density.cost() < work_for_threads ? 1 : request.threads;
  for (std::uint64_t attempt = 0;; ++attempt) {
    mesh.refine(total);
    const Deadline counted = request.deadline.in_stage("sampling", total);
    std::vector<Run> runs(request.chains);
    parallel_for(runs.size(), threads, [&](std::size_t chain) {
      const Rng rng(hash_mix(request.seed, attempt), "quadrature", chain);
      runs[chain] = draw_by_rejection(*density.clone(), mesh, length, rng, counted);
    });
    if (std::ranges::all_of(runs, [&](const Run& run) { return run.draws.size() == length; })) return runs;

    for (const Run& run : runs) {
      surface.spend(run.proposals);
      if (run.breach) {
        mesh.witness(*run.breach);
      } else if (run.draws.size() < length) {
        throw Doubt{"the density is too rough for a mesh to follow"};
      }
    }
  }
}

std::size_t count_modes(const std::vector<Peak>& peaks) {
  const auto log_mass = [](const Peak& peak) { return peak.top.height + peak.log_volume(); };
  const double least = log_mass(std::ranges::max(peaks, {}, log_mass)) - mode_depth;
  std::vector<Peak> modes;
  for (const Peak& peak : peaks) {
    const auto is_apart = [&](const Peak& mode) {
      const auto [along, across] = mode.standardised(peak.top.place);
      return std::hypot(along, across) > mode_spacing;
    };
    if (log_mass(peak) > least && std::ranges::all_of(modes, is_apart)) modes.push_back(peak);
  }
  return modes.size();
}

Integral integrate_or_throw(math::LogDensity& density, Surface& surface, const Place& start,
                            const Request& request) {
  const Findings found = search(surface, start, request.scatter);
  Mesh mesh(surface, found);
  std::vector<Run> runs = draw_all(density, surface, mesh, request);

  Integral integral{.modes = count_modes(found.peaks), .cells = mesh.cell_count()};
  double count = 0;
  double sum = 0;
  double squares = 0;
  for (Run& run : runs) {
    count += static_cast<double>(run.proposals);
    sum += run.weights;
    squares += run.squared_weights;
    run.draws.resize(request.draws);
    integral.draws.push_back(std::move(run.draws));
  }
  integral.log_mass = mesh.log_bound() + std::log(sum / count);
  integral.log_mass_error = std::sqrt(std::max(squares / (sum * sum) - 1 / count, 0.0));
  integral.heavy_tails = heavy_tails(surface, found.peaks.front(), integral.log_mass);
  return integral;
}

}  // namespace

std::variant<Integral, Doubt> integrate(math::LogDensity& density, const Request& request) {
  Surface surface(density, request.is_logarithm, request.allowance, request.deadline);
  Place start = request.start;
  for (int searches = 1;; ++searches) {
    try {
      return integrate_or_throw(density, surface, start, request);
    } catch (const Doubt& doubt) {
      if (!doubt.lead || searches == most_searches) return doubt;
      start = *doubt.lead;
    }
  }
}

}  // namespace bmi::sample::quadrature
