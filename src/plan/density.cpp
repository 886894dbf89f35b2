#include "bmi/density.hpp"

#include <cmath>
#include <map>
#include <mutex>

#include "base/diagnostic.hpp"
#include "base/spare_threads.hpp"
#include "model/lower.hpp"
#include "model/stacking.hpp"
#include "plan/draws/draw_table.hpp"
#include "plan/given.hpp"
#include "plan/options.hpp"
#include "plan/reduction.hpp"
#include "target/start.hpp"

namespace bmi {
namespace {

using graph::Expr;

/// Only the rewrites that leave every continuous parameter its own coordinates.
Options keeping_coordinates() {
  return {.no_rewrite = {std::string(plan::rewrite::conjugating), std::string(plan::rewrite::integrating)}};
}

model::Model with_observations_stacked(model::Model model) {
  std::optional<model::Stacking> stacking = model::stack_like_observations(model);
  return std::move(stacking ? stacking->model : model);
}

const model::Model& require_continuous(const model::Model& model) {
  for (const model::Site& site : model.sites) {
    if (site.role != model::Site::Role::latent || !site.value->range.whole || site.value->size == 0) continue;
    fail(site.where, format("{} is discrete and is not summed out, so it has no coordinates", site.name),
         "a density needs some continuous parameter, and discrete ones with few values; infer takes any");
  }
  return model;
}

/// The name of each element of each unknown; empty if no parameter has it.
std::map<std::uint32_t, std::vector<std::string>> element_names(const model::Model& model) {
  std::vector<std::string> flat(target::total_size(model.unknowns()));
  const std::vector<Positions> places = plan::places_among_unknowns(model);
  for (std::size_t variable = 0; variable < places.size(); ++variable) {
    for (std::size_t i = 0; i < places[variable].size(); ++i) {
      if (places[variable][i] >= 0) flat[places[variable][i]] = model.variables[variable].element_name(i);
    }
  }
  std::map<std::uint32_t, std::vector<std::string>> by_unknown;
  auto next = flat.begin();
  for (const Expr unknown : model.unknowns()) {
    for (std::size_t i = 0; i < unknown->size; ++i) by_unknown[unknown->id].push_back(std::move(*next++));
  }
  return by_unknown;
}

std::vector<std::string> coordinate_names_of(const model::Model& model, const target::Target& target) {
  auto elements = element_names(model);
  std::map<std::string, std::size_t> numbered;
  std::vector<std::string> names;
  for (const target::Block& block : target.blocks()) {
    const model::Site& site = *block.site;
    const std::vector<std::string>& own = elements[site.value->id];
    const std::size_t size = block.transform.coordinates->size;
    for (std::size_t i = 0; i < size; ++i) {
      const bool is_element = size == own.size() && !own[i].empty();
      names.push_back(is_element ? own[i] : format("{}.{}", site.name, ++numbered[site.name]));
    }
  }
  return names;
}

/// What all the copies of a density share.
struct Compiled {
  Compiled(const Model& own_model, const Data& data)
      : source(own_model),
        lowered(with_observations_stacked(model::lower(source.program(), data.catalogue()))),
        reduction(plan::Problem{lowered, keeping_coordinates()}),
        target(require_continuous(reduction.model()), false, &lowered),
        coordinate_names(coordinate_names_of(lowered, target)),
        notes(lowered.notes) {
    const std::vector<const model::Variable*> variables = plan::kept_variables(lowered, {});
    for (const model::Variable* variable : variables) {
      for (std::size_t i = 0; i < variable->value->size; ++i) names.push_back(variable->element_name(i));
    }
    const discrete::Sum* summed = reduction.summed();
    if (summed) log_tables = target.compile({&summed->log_tables, 1});
    values =
        target.compile(plan::values_of(variables),
                       summed ? std::span<const Expr>(summed->variables.inputs) : std::span<const Expr>());
    reduction.add_notes(notes);
    std::ranges::copy(target.notes(), std::back_inserter(notes));

    // A density compiles its programs when they are first wanted, which adds to the graph.
    const target::Point origin(target.dimension());
    target::Point gradient(origin.size());
    target.density()->value(origin);
    target.density()->value_and_gradient(origin, gradient);
  }

  Model source;  ///< The spans of messages point into it.
  model::Model lowered;
  plan::Reduction reduction;
  target::Target target;
  std::mutex adding_to_graph;
  std::vector<std::string> coordinate_names;
  std::vector<std::string> names;
  std::vector<std::string> notes;
  std::optional<exec::Program> log_tables;
  std::optional<exec::Program> values;
};

void require_length(std::string_view name, std::size_t length, std::size_t dimension) {
  if (length == dimension) return;
  fail_usage(format("the density has {}, but {} has {}", count_of(dimension, "coordinate"), name,
                    count_of(length, "element")));
}

double finite_or_impossible(double log_density) {
  return std::isfinite(log_density) ? log_density : -graph::infinity;
}

}  // namespace

struct Density::Workspace {
  explicit Workspace(std::shared_ptr<Compiled> shared)
      : compiled(std::move(shared)), density(compiled->target.density()) {}

  /// Draws the summed parameters, into the last inputs of `values`.
  void draw_summed(const discrete::Sum& sum, std::span<const double> coordinates, std::uint64_t seed) {
    if (!log_tables) log_tables.emplace(*compiled->log_tables);
    if (!weights) weights.emplace(sum);
    target::load(*log_tables, coordinates);
    log_tables->run();
    if (!std::isfinite(weights->weigh(log_tables->output(0))))
      fail(Location{}, "the density is zero at this point, so the discrete parameters have no values");
    target::Point drawn(sum.variables.states.size());
    Rng rng(seed, "redraw");
    weights->draw(rng, drawn);
    target::load(*values, drawn, compiled->target.blocks().size());
  }

  std::shared_ptr<Compiled> compiled;
  std::unique_ptr<math::LogDensity> density;

  // Each is made when it is first wanted.
  std::optional<exec::Machine> values;
  std::optional<exec::Machine> log_tables;
  std::optional<discrete::Weights> weights;
};

Density::Density(const Model& model, const Data& data) {
  const ThreadLimit limit(1);
  workspace_ = std::make_unique<Workspace>(std::make_shared<Compiled>(model, data));
}

Density::Density(const Density& other)
    : workspace_(std::make_unique<Workspace>(other.workspace_->compiled)) {}
Density::Density(Density&& other) noexcept = default;
Density::~Density() = default;

Density& Density::operator=(Density other) noexcept {
  workspace_ = std::move(other.workspace_);
  return *this;
}

const std::vector<std::string>& Density::coordinate_names() const {
  return workspace_->compiled->coordinate_names;
}
const std::vector<std::string>& Density::names() const { return workspace_->compiled->names; }
const std::vector<std::string>& Density::notes() const { return workspace_->compiled->notes; }

double Density::log_density(std::span<const double> coordinates) {
  require_length("the point", coordinates.size(), dimension());
  return finite_or_impossible(workspace_->density->value(coordinates));
}

double Density::log_density(std::span<const double> coordinates, std::span<double> gradient) {
  require_length("the point", coordinates.size(), dimension());
  require_length("the gradient", gradient.size(), dimension());
  return finite_or_impossible(workspace_->density->value_and_gradient(coordinates, gradient));
}

std::vector<double> Density::start(std::uint64_t seed) {
  Compiled& compiled = *workspace_->compiled;
  const std::scoped_lock lock(compiled.adding_to_graph);
  Rng rng(seed, "start");
  return target::StartFinder(compiled.target, true).find(rng);
}

std::vector<double> Density::values(std::span<const double> coordinates, std::uint64_t seed) {
  require_length("the point", coordinates.size(), dimension());
  Workspace& own = *workspace_;
  if (!own.values) own.values.emplace(*own.compiled->values);
  if (const discrete::Sum* summed = own.compiled->reduction.summed())
    own.draw_summed(*summed, coordinates, seed);
  return target::run_on(*own.values, coordinates, names().size());
}

std::vector<double> Density::coordinates(const Data& point) {
  Compiled& compiled = *workspace_->compiled;
  const std::scoped_lock lock(compiled.adding_to_graph);
  const std::vector<Expr> unknowns = compiled.target.model().unknowns();
  const plan::GivenValues given(compiled.lowered, point);
  given.require(unknowns);
  given.require_possible();
  return compiled.target.coordinates_of(given.of(unknowns));
}

}  // namespace bmi
