#include "plan/prediction/stored.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "model/fingerprint.hpp"
#include "plan/backend.hpp"
#include "plan/draws/posterior_draws.hpp"
#include "plan/markov/checks.hpp"
#include "plan/options.hpp"
#include "plan/prediction/reports.hpp"

namespace bmi {
namespace {

constexpr std::string_view fingerprint_column = "fingerprint__";
constexpr std::string_view approximation_column = "approximation__";
constexpr std::string_view untrusted_column = "untrusted__";

/// The methods that the sampler's columns do not reveal. Files hold their places here, from 1.
constexpr std::array approximations{Method::laplace, Method::quadrature};

const std::vector<double>* find_column(const Draws& draws, std::string_view name) {
  const auto found = std::ranges::find(draws.columns, name, &Draws::Column::name);
  return found == draws.columns.end() ? nullptr : &found->values;
}

Method method_behind(const Draws& draws) {
  if (const std::vector<double>* code = find_column(draws, approximation_column))
    return approximations[code->front() == 1 ? 0 : 1];
  if (find_column(draws, "divergent__")) return Method::nuts;
  return find_column(draws, "lp__") ? Method::mh : Method::exact;
}

void verify(const Model& model, const Data& data, const StoredDraws& stored, Fit& fit) {
  const std::vector<double>* signature = find_column(stored.draws, fingerprint_column);
  if (!signature) {
    fit.notes.push_back(format(
        "{} has no fingerprint, so it cannot be verified that its draws come from this model and data.",
        stored.name));
    return;
  }
  if (signature->front() == not_a_fit) {
    fail(Location{.file = stored.name}, "these are draws from a prior or a prediction, and not from a fit",
         "write the posterior's with bmi run --out");
  }
  const double own = fingerprint(model, data);
  if (std::ranges::any_of(*signature, [own](double x) { return x != own; })) {
    fail(Location{.file = stored.name},
         "these draws come from a different model or different data: their fingerprint does not match",
         "only the reports may differ; after any change to a prior, the likelihood or the data, fit again "
         "without --fit");
  }
}

void judge(Fit& fit) {
  if (fit.method == Method::nuts || fit.method == Method::mh) {
    const plan::Mixing mixing(fit.quantities);
    fit.warnings = mixing.warnings();
    if (const std::vector<double>* divergent = find_column(fit.draws, "divergent__"))
      fit.divergences = static_cast<std::size_t>(std::ranges::count(*divergent, 1));
    const std::size_t count = fit.draws.chains * fit.draws.per_chain;
    if (mixing.divergences_matter(fit.divergences, count))
      fit.warnings.push_back(format("{} of {} transitions diverged, so part of the posterior may be missing.",
                                    fit.divergences, count));
    if (fit.warnings.empty() && static_cast<double>(count) < plan::min_ess)
      fit.warnings.emplace_back("The chains are too short to be checked.");
  }
  if (fit.warnings.empty() && find_column(fit.draws, untrusted_column))
    fit.warnings.emplace_back(
        "The fit that made these draws failed its checks, and its own output says why.");
  fit.trusted = fit.warnings.empty();
  if (fit.method == Method::laplace)
    fit.warnings.emplace_back(
        "Every figure is approximate: the draws come from a normal approximation to the posterior.");
}

}  // namespace

double fingerprint(const Model& model, const Data& data) {
  return model::fingerprint(model.program(), data.catalogue());
}

void sign_draws(Fit& fit, double fingerprint) {
  for (const Quantity& quantity : fit.quantities) {
    const std::string& name = quantity.name;
    if (name == fingerprint_column || name == approximation_column || name == untrusted_column)
      fail_usage(format("a file of draws needs the name {} for a column of its own", name),
                 "rename it in the model");
  }
  const auto add = [&](std::string_view name, double value) {
    std::erase_if(fit.draws.columns, [&](const Draws::Column& column) { return column.name == name; });
    fit.draws.columns.push_back(
        {std::string(name), std::vector(fit.draws.chains * fit.draws.per_chain, value)});
  };
  if (const auto* found = std::ranges::find(approximations, fit.method); found != approximations.end())
    add(approximation_column, static_cast<double>(found - approximations.begin() + 1));
  if (!fit.trusted) add(untrusted_column, 1);
  add(fingerprint_column, fingerprint);
}

Fit plan::restore(const Model& model, const Data& data, const model::Model& fitted, StoredDraws stored,
                  const Options& options) {
  const std::size_t count = stored.draws.chains * stored.draws.per_chain;
  if (count == 0 || std::ranges::any_of(stored.draws.columns, [&](const Draws::Column& column) {
        return column.values.size() != count;
      }))
    fail_usage(format("{} must have some draws, and a value of each in every column", stored.name));
  Fit fit{.method = method_behind(stored.draws),
          .reason = format("The draws are read from {}.", stored.name),
          .prior_only = !fitted.has_likelihood(),
          .notes = fitted.notes,
          .draws = {stored.draws.chains, stored.draws.per_chain},
          .seed = options.seed,
          .interval = options.interval,
          .hdi = options.hdi,
          .inputs = inputs_of(model, data)};
  verify(model, data, stored, fit);

  std::unordered_map<std::string, std::vector<double>*> by_name;
  for (Draws::Column& column : stored.draws.columns) by_name.emplace(column.name, &column.values);
  const ColumnSummariser summarise(fit, options);
  for (const model::Variable& variable : fitted.variables) {
    std::vector<std::size_t> elements;
    Columns columns;
    for (std::size_t i = 0; i < variable.value->size && !variable.is_report; ++i) {
      const auto found = by_name.find(variable.element_name(i));
      if (found == by_name.end()) continue;
      if (std::ranges::any_of(*found->second, [](double x) { return std::isnan(x); }))
        fail(Location{.file = stored.name}, format("some draws of {} are missing", found->first),
             "fit again with --out");
      elements.push_back(i);
      columns.push_back(std::move(*found->second));
    }
    std::vector<Quantity> quantities = summarise(columns, variable.value->range);
    for (std::size_t i = 0; i < elements.size(); ++i) {
      name_quantity(quantities[i], variable, elements[i]);
      fit.draws.columns.push_back({quantities[i].name, std::move(columns[i])});
      fit.quantities.push_back(std::move(quantities[i]));
    }
  }
  for (Draws::Column& column : stored.draws.columns) {
    if (column.name.ends_with("__") && !column.values.empty()) fit.draws.columns.push_back(std::move(column));
  }
  judge(fit);
  return fit;
}

Fit summarise(const Model& model, const Data& data, StoredDraws stored, const Options& options) {
  plan::validate(options);
  const Allowance allowance(options);
  const model::Model fitted = model::lower_without_reports(model.program(), data.catalogue());
  Fit fit = plan::restore(model, data, fitted, std::move(stored), options);
  const model::Generative generative = model::lower_for_prediction(model.program(), data.catalogue());
  const model::Model all = plan::all_variables(fitted, generative);
  const std::vector<const model::Variable*> kept = plan::kept_variables(all, options);
  std::vector<const model::Variable*> reports;
  for (const model::Variable* variable : kept) {
    if (variable->is_report) {
      reports.push_back(variable);
    } else {
      plan::require_columns(*variable, fit.draws);
    }
  }
  plan::extend_with_reports(generative, fitted, reports, options, fit);
  plan::keep_only(kept, fit);
  return fit;
}

}  // namespace bmi
