#include "bmi/log_likelihood.hpp"

#include "base/allowance.hpp"
#include "base/diagnostic.hpp"
#include "graph/build.hpp"
#include "plan/compare/pointwise.hpp"
#include "plan/compare/units.hpp"
#include "plan/options.hpp"

namespace bmi {

LogLikelihood log_likelihood(const Model& model, const Data& data, const Draws& draws,
                             const Options& options) {
  plan::validate(options);
  const Allowance allowance(options);
  const model::NamedModel named = model::lower_with_names(model.program(), data.catalogue());
  const plan::Terms terms = plan::terms_of(named.model, model.program());
  if (!terms.obstacle.empty()) {
    fail(Location{.file = model.program().source->name},
         "the likelihood has no term for each outcome, because " + terms.obstacle);
  }
  const plan::PosteriorDraws posterior(named.model, draws);
  if (posterior.size() == 0) fail_usage("there are no draws", "fit with the option draw_exact");
  posterior.require_all();

  const plan::Units::Cut cut{&terms, graph::tabulate(terms.term_of.size(), [](std::size_t i) { return i; })};
  const plan::Units units(named, {&cut, 1});
  const MemoryClaim claim =
      claim_memory(static_cast<double>(units.size() * posterior.size() * sizeof(double)),
                   {"the log likelihood of each unit at each draw", "give fewer draws"});
  LogLikelihood result{.unit = units.description(), .notes = terms.notes};
  for (std::size_t unit = 0; unit < units.size(); ++unit) {
    const model::Variable& variable = units.variable(unit);
    result.units.push_back({units.name(unit), variable.name, variable.index(units.place(unit))});
  }
  plan::stream_log_likelihood(
      named.model, terms, units.terms_by_unit(cut), posterior, options.threads, plan::deadline_of(options),
      [&](std::size_t unit, std::span<const double> values) {
        for (; !values.empty(); values = values.subspan(posterior.size()))
          result.units[unit++].values.assign(values.data(), values.data() + posterior.size());
      });
  return result;
}

}  // namespace bmi
