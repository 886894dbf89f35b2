#include "plan/maximum/maximum.hpp"

#include <algorithm>
#include <cmath>

#include "base/diagnostic.hpp"
#include "math/function.hpp"
#include "plan/draws/rounding.hpp"
#include "target/jumps.hpp"
#include "target/start.hpp"

namespace bmi::plan {
namespace {

using Kind = sample::Summit::Kind;
using target::Criterion;

/// The information is a dense matrix, whose factorisation takes time as the cube of this.
constexpr std::size_t most_parameters = 4000;
constexpr std::uint64_t dispersed_starts = 4;

constexpr std::string_view sample_instead = "leave the method to bmi, and it will give the whole posterior";

void require_fixed_prior(const model::Model& model, const model::Site& site) {
  // These state ignorance over a range, and so are no part of the likelihood, as a hierarchy's prior is.
  if (site.distribution.family->name == "flat" || site.distribution.family->name == "jeffreys") return;
  for (const graph::Expr input : graph::inputs_of(site.log_density)) {
    if (input == site.value) continue;
    const auto parent = std::ranges::find(model.sites, input, &model::Site::value);
    fail(site.where,
         format("the method 'mle' ignores priors, but that of {} depends on the parameter {}", site.name,
                parent->name),
         format("give {} a prior with fixed arguments, or {}", site.name, sample_instead));
  }
}

}  // namespace

void require_maximisable(const model::Model& model, Criterion criterion) {
  std::size_t count = 0;
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent) continue;
    const dist::Support support = dist::support(*model.graph, site.distribution);
    if (support.kind == dist::Support::Kind::integer || support.kind == dist::Support::Kind::counts ||
        support.has_atoms) {
      fail(site.where, format("{} is a discrete parameter, and this method needs continuous ones", site.name),
           format("sum over its values with mixture(…), or {}", sample_instead));
    }
    if ((count += site.value->size) > most_parameters) {
      fail(site.where,
           format("this method takes at most {} parameters, and {} passes that", most_parameters, site.name),
           std::string(sample_instead));
    }
    if (criterion != Criterion::likelihood) continue;
    if (!model.has_likelihood()) {
      fail(site.where, "the model observes no data, so it has no likelihood to maximise",
           "declare what was observed with 'data', or use the method 'map'");
    }
    require_fixed_prior(model, site);
  }
  if (const model::Site* site = target::find_jump(model)) {
    fail(site->where, "this density jumps as a parameter moves, so no gradient leads to its maximum",
         format("if it is continuous, write it with abs, min or max; if not, {}", sample_instead));
  }
}

Maximum::Maximum(const Problem& problem, Criterion criterion)
    : problem_(problem),
      is_likelihood_(criterion == Criterion::likelihood),
      target_(problem.model, false),
      objective_(target_, criterion),
      places_(problem.model, Data()) {
  target_.heed(problem.deadline);
  search();
}

bool Maximum::confirm(Fit& fit) {
  const bool is_doubtful = summit().kind != Kind::peak || is_rough_at(target_, objective_, summit().position);
  if (is_doubtful && search_.is_complete && refit_with_saddles(problem_, fit)) return false;
  if (summit().kind != Kind::peak) refuse();
  fit.notes.insert(fit.notes.end(), target_.notes().begin(), target_.notes().end());
  remark_on_others(fit);
  return true;
}

void Maximum::search() {
  const Options& options = problem_.options;
  target::StartFinder finder(target_, true,
                             initial_values(problem_.model, options, problem_.model.unknowns()));
  Rng rng(options.seed, "maximum");
  std::vector<target::Point> starts{finder.find(rng)};
  while (starts.size() < dispersed_starts && !objective_.is_concave()) starts.push_back(finder.find(rng));

  std::vector<std::size_t> scalars;
  for (const target::Block& block : target_.blocks()) {
    if (block.transform.coordinates->size == 1) scalars.push_back(block.first_coordinate);
  }
  search_ = sample::maximise(objective_, starts, scalars, rng, problem_.deadline.in_stage("maximising"));
}

std::optional<std::size_t> Maximum::unknown_at(const model::Variable& variable, std::size_t element) const {
  return places_.unknown_at(static_cast<std::size_t>(&variable - problem_.model.variables.data()), element);
}

const target::Block& Maximum::block_of(std::size_t coordinate) const {
  return *std::ranges::find_if(target_.blocks(), [&](const target::Block& block) {
    return coordinate < block.first_coordinate + block.transform.coordinates->size;
  });
}

std::string Maximum::name_of(std::size_t coordinate) const {
  const target::Block& block = block_of(coordinate);
  if (block.transform.coordinates->size != block.site->value->size) return block.site->name;
  const std::size_t unknown = block.first_value + coordinate - block.first_coordinate;
  for (const model::Variable& variable : problem_.model.variables) {
    for (std::size_t i = 0; i < variable.value->size && !variable.is_report; ++i) {
      if (unknown_at(variable, i) == unknown) return variable.element_name(i);
    }
  }
  return block.site->name;
}

void Maximum::refuse() {
  problem_.deadline.throw_if_cancelled();
  std::vector<std::string> names;
  for (const std::size_t coordinate : summit().culprits) names.push_back(name_of(coordinate));
  names.erase(std::unique(names.begin(), names.end()), names.end());
  const bool is_one = names.size() == 1;
  const std::string who = some_of(std::move(names));
  const Span where = block_of(summit().culprits.front()).site->where;
  const std::string_view what = is_likelihood_ ? "likelihood" : "posterior density";
  const std::string firmer =
      format("put a firmer prior on {}{}", who, is_likelihood_ ? " and use the method 'map'" : "");

  if (!search_.is_complete) {
    fail(where,
         format("no maximum was found within the time limit of {} seconds", problem_.options.max_seconds),
         "allow more");
  }
  if (summit().kind == Kind::runaway) {
    fail(where,
         format("the {} has no maximum: it keeps rising as {} run{} off to the end of {} range", what, who,
                is_one ? "s" : "", is_one ? "its" : "their"),
         format("this happens when a predictor separates the outcomes, or a simpler model fits as well; {}",
                firmer));
  }
  if (summit().kind == Kind::ridge) {
    fail(where,
         format("the {} has no single maximum: it stays level as {} move{}", what, who,
                is_one ? "s" : " together"),
         format("remove a parameter that the data say nothing of or that others can offset, or {}", firmer));
  }
  if (summit().kind == Kind::infinite) {
    fail(where,
         format("the {} has no maximum: it grows without limit as {} nears the end of its range", what, who),
         format("this happens when a scale can shrink onto values that are fitted exactly, or a prior is "
                "infinite "
                "there; keep {} away from that end, or {}",
                who, sample_instead));
  }
  fail(where,
       format("no maximum of the {} was found: the search stopped while it still rose with {}", what, who),
       format("if it rises up to a constraint, state that as the range of a prior; or {}", sample_instead));
}

void Maximum::remark_on_others(Fit& fit) const {
  const sample::Summit& best = summit();
  double runner_up = -HUGE_VAL;
  for (const sample::Summit& other : search_.others) {
    if (other.kind == Kind::infinite) {
      fit.warnings.push_back(format(
          "This maximum may be only a local one: another search was still rising as {} neared the end of "
          "its range.",
          name_of(other.culprits.front())));
      break;
    }
  }
  for (const sample::Summit& other : search_.others) {
    if (other.kind != Kind::peak) continue;
    if (!are_tied(other, best)) {
      runner_up = std::max(runner_up, other.height);
      continue;
    }
    std::vector<std::string> names;
    for (std::size_t i = 0; i < best.position.size(); ++i) {
      if (std::abs(other.position[i] - best.position[i]) > 0.1 * best.widths[i]) names.push_back(name_of(i));
    }
    if (names.empty()) continue;
    fit.warnings.push_back(
        format("The maximum is not unique: another, as high, differs in {}.", some_of(std::move(names))));
  }
  if (std::isfinite(runner_up)) {
    fit.notes.push_back(format(
        "There are several local maxima. This is the highest that {} starts found, by {:.3g} in log density.",
        search_.starts, best.height - runner_up));
  }
  if (!search_.is_complete && !problem_.deadline.is_cancelled()) {
    fit.trusted = false;
    fit.warnings.emplace_back("The time limit cut short the search for a higher maximum; allow more.");
  }
}

double normal_half_width(const Options& options) {
  return -math::function(math::Fn::probit).apply((1 - options.interval) / 2, 0, 0);
}

std::string some_of(std::vector<std::string> names) {
  constexpr std::size_t most_named = 4;
  if (names.size() > most_named + 1) {
    names[most_named] = format("{} more", names.size() - most_named);
    names.resize(most_named + 1);
  }
  if (names.size() < 2) return join(names);
  return join(std::span(names).first(names.size() - 1)) + " and " + names.back();
}

}  // namespace bmi::plan
