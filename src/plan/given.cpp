#include "plan/given.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "base/diagnostic.hpp"
#include "base/spelling.hpp"
#include "bmi/quantity.hpp"
#include "data/catalogue.hpp"
#include "graph/traverse.hpp"

namespace bmi::plan {
namespace {

using graph::Expr;

std::string describe(const Shape& shape) {
  if (shape.size() <= 1) return count_of(size_of(shape), "value");
  std::vector<std::string> lengths;
  for (const std::size_t length : shape) lengths.push_back(std::to_string(length));
  return join(lengths, " by ") + " values";
}

std::string without_spacing(std::string name) {
  std::erase_if(name, [](char c) { return c == ' ' || c == '"'; });
  return name;
}

std::optional<std::size_t> find_element(const model::Variable& variable, const std::string& name) {
  std::optional<std::size_t> loose;
  for (std::size_t i = 0; i < variable.value->size; ++i) {
    const std::string candidate = variable.element_name(i);
    if (candidate == name) return i;
    if (without_spacing(candidate) == without_spacing(name)) loose = i;
  }
  return loose;
}

Location place_of(const data::Column& column) {
  return size_of(column.shape()) > 0 ? column.locate(0) : Location{.file = column.origin()};
}

}  // namespace

GivenValues::GivenValues(const model::Model& model, const Data& given)
    : model_(model),
      unknowns_(target::total_size(model.unknowns()), undefined),
      places_(places_among_unknowns(model)) {
  for (const data::ColumnPtr& column : given.catalogue().columns()) read(*column);
}

// A parameter may be assembled from several sites and from definitions, even inside a recurrence. Rather than
// follow all that, give each unknown element a value of its own and see where each one comes out.
std::vector<Positions> places_among_unknowns(const model::Model& model) {
  target::Point tags(target::total_size(model.unknowns()));
  const double spacing = 0.7390851332151607 / static_cast<double>(tags.size() + 1);  // Nothing round.
  for (std::size_t i = 0; i < tags.size(); ++i) tags[i] = spacing * static_cast<double>(i + 1);

  std::vector<Expr> parameters;
  for (const model::Variable& variable : model.variables) {
    if (!variable.is_report) parameters.push_back(variable.value);
  }
  exec::Machine machine(exec::Program(model.unknowns(), parameters));
  target::load(machine, tags);
  machine.run();

  std::vector<Positions> all;
  std::vector<bool> claimed(tags.size());
  for (std::size_t variable = 0; variable < parameters.size(); ++variable) {
    Positions& places = all.emplace_back();
    for (const double value : machine.output(variable)) {
      const auto place = static_cast<std::size_t>(std::ranges::lower_bound(tags, value) - tags.begin());
      const bool is_first_sight = place < tags.size() && tags[place] == value && !claimed[place];
      places.push_back(is_first_sight ? static_cast<std::int32_t>(place) : -1);
      if (is_first_sight) claimed[place] = true;
    }
  }
  return all;
}

std::optional<std::size_t> GivenValues::unknown_at(std::size_t variable, std::size_t element) const {
  if (variable >= places_.size() || places_[variable][element] < 0) return {};
  return places_[variable][element];
}

void GivenValues::read(const data::Column& column) {
  const std::string& header = column.header();
  const std::string name = header.substr(0, header.find('['));
  const auto parameters = std::span(model_.variables).first(places_.size());
  const auto found = std::ranges::find(parameters, name, &model::Variable::name);
  if (found == parameters.end()) {
    std::vector<std::string> names;
    for (const model::Variable& parameter : parameters) names.push_back(parameter.name);
    const std::string guess = did_you_mean(name, names);
    fail(place_of(column), format("a value is given for '{}', which is not a parameter of the model", name),
         guess.empty() && !names.empty() ? "its parameters are " + join(names) : guess);
  }
  const Values numbers = column.numbers();
  if (!numbers) throw Error(Error::Kind::input, column.why_not_numbers());

  const auto variable = static_cast<std::size_t>(found - parameters.begin());
  const Shape shape = name == header ? found->value->shape : Shape{};
  if (column.shape() != shape && !(numbers->size() == 1 && size_of(shape) == 1)) {
    fail(place_of(column),
         format("{} needs {}, but is given {}", header, describe(shape), describe(column.shape())));
  }
  if (name == header) {
    for (std::size_t i = 0; i < numbers->size(); ++i) assign(variable, i, (*numbers)[i], column);
  } else if (const std::optional<std::size_t> element = find_element(*found, header)) {
    assign(variable, *element, numbers->front(), column);
  } else {
    fail(place_of(column), format("{} is not an element of {}", header, name),
         found->value->size > 0 ? format("its first is {}", found->element_name(0)) : "");
  }
}

void GivenValues::assign(std::size_t variable, std::size_t element, double value,
                         const data::Column& column) {
  const std::optional<std::size_t> place = unknown_at(variable, element);
  if (!place || std::isnan(value)) return;
  const auto refuse = [&](std::string_view fault) {
    fail(place_of(column), format("{} {}", model_.variables[variable].element_name(element), fault));
  };
  if (!std::isnan(unknowns_[*place])) refuse("is given twice");
  if (std::isinf(value)) refuse("must be finite");
  unknowns_[*place] = value;
}

target::Point GivenValues::of(std::span<const graph::Expr> some) const {
  target::Point result;
  std::span<const double> rest = unknowns_;
  for (const graph::Expr unknown : model_.unknowns()) {
    if (!some.empty() && some.front() == unknown) {
      std::ranges::copy(rest.first(unknown->size), std::back_inserter(result));
      some = some.subspan(1);
    }
    rest = rest.subspan(unknown->size);
  }
  return result;
}

void GivenValues::require(std::span<const graph::Expr> some) const {
  const std::unordered_set<Expr> wanted(some.begin(), some.end());
  std::vector<bool> is_wanted;
  for (const Expr unknown : model_.unknowns())
    is_wanted.insert(is_wanted.end(), unknown->size, wanted.contains(unknown));
  for (std::size_t variable = 0; variable < places_.size(); ++variable) {
    const model::Variable& parameter = model_.variables[variable];
    for (std::size_t element = 0; element < places_[variable].size(); ++element) {
      const std::optional<std::size_t> place = unknown_at(variable, element);
      if (!place || !is_wanted[*place] || !std::isnan(unknowns_[*place])) continue;
      fail(parameter.where, format("no value is given for {}", parameter.element_name(element)),
           format("every parameter needs one, and {} has {}", parameter.name,
                  describe(parameter.value->shape)));
    }
  }
}

void GivenValues::require_possible() const {
  std::unordered_map<Expr, std::span<const double>> values;
  std::span<const double> rest = unknowns_;
  for (const Expr unknown : model_.unknowns()) {
    values[unknown] = rest.first(unknown->size);
    rest = rest.subspan(unknown->size);
  }
  graph::Substitution known;
  const auto literal = [&](Expr unknown) {
    return model_.graph->constant(unknown->shape, {values[unknown].begin(), values[unknown].end()});
  };
  for (const Expr unknown : model_.unknowns()) known.replace(unknown, literal(unknown));
  const auto is_given = [&](Expr unknown) {
    return std::ranges::none_of(values[unknown], [](double x) { return std::isnan(x); });
  };

  for (const model::Site& site : model_.sites) {
    if (site.role != model::Site::Role::latent || !is_given(site.value)) continue;
    // Of a literal, since the range of the site's own input would prove the very conditions to be tested.
    for (const dist::Requirement& need : dist::outcome_requirements(site.distribution, literal(site.value))) {
      if (!std::ranges::all_of(graph::inputs_of(need.holds), is_given)) continue;
      const Values holds = exec::evaluate(known(need.holds));
      if (std::ranges::find(*holds, 0.0) == holds->end()) continue;
      fail(site.where, format("the value given for {} is not one that its prior allows: {}", site.name,
                              need.description));
    }
  }
}

target::Point initial_values(const model::Model& model, const Options& options,
                             std::span<const graph::Expr> unknowns) {
  if (!options.init) return {};
  const GivenValues init(model, *options.init);
  init.require_possible();
  return init.of(unknowns);
}

}  // namespace bmi::plan
