#include "plan/prediction/fresh_reports.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "plan/options.hpp"
#include "plan/prediction/reports.hpp"
#include "syntax/essence.hpp"
#include "target/flat.hpp"

namespace bmi::plan {
namespace {

// As for any other figure of a closed form that must come from draws.
constexpr std::size_t most_draws = 100'000;
constexpr std::size_t storage_budget = 4'000'000;

void shorten(Draws& draws, std::size_t per_chain) {
  if (per_chain >= draws.per_chain) return;
  for (Draws::Column& column : draws.columns) {
    std::vector<double> values;
    for (std::size_t chain = 0; chain < draws.chains; ++chain)
      std::copy_n(column.values.data() + chain * draws.per_chain, per_chain, std::back_inserter(values));
    column.values = std::move(values);
  }
  draws.per_chain = per_chain;
}

}  // namespace

FreshReports::FreshReports(const Model& model, const Data& data, const model::Model& fitted,
                           const Options& options)
    : fitted_(fitted), asked_(options) {
  if (!syntax::calls(model.program(), "draw")) return;
  generative_ = model::lower_for_prediction(model.program(), data.catalogue());
  all_ = all_variables(fitted, generative_);
  kept_ = kept_variables(all_, options);
  std::ranges::copy_if(kept_, std::back_inserter(fresh_), [&](const model::Variable* variable) {
    return std::ranges::count(fitted.variables, variable->name, &model::Variable::name) == 0;
  });
  if (fresh_.empty()) return;
  fitting_ = options;
  fitting_->keep.clear();
  fitting_->draw_exact |= options.method != Method::map && options.method != Method::mle;
}

void FreshReports::expect(Method method) {
  if (!fitting_ || (method != Method::exact && method != Method::laplace)) return;
  std::size_t width = 1 + target::total_size(values_of(fresh_));
  for (const model::Variable& variable : fitted_.variables) width += variable.value->size;
  const auto affordable = static_cast<int>(std::min(most_draws, storage_budget / width)) / asked_.chains;
  fitting_->draws = std::max(affordable, asked_.draws.value_or(static_cast<int>(default_draws)));
}

void FreshReports::complete(Fit& fit) const {
  if (!fitting_) return;
  std::vector<std::string> names;
  for (const model::Variable* report : fresh_) names.push_back(report->name);
  if (fit.draws.per_chain == 0) {
    fit.warnings.push_back(format(
        "There are no draws from a posterior, so {} cannot be given: draw(…) needs them.", join(names)));
    return keep_only(kept_, fit);
  }

  extend_with_reports(generative_, fitted_, fresh_, asked_, fit);
  keep_only(kept_, fit);

  if (fit.method == Method::nuts || fit.method == Method::mh) return;
  fit.notes.push_back(format("The figures of {} come from {} independent draws.", join(names),
                             fit.draws.chains * fit.draws.per_chain));
  shorten(fit.draws, asked_.draws ? static_cast<std::size_t>(*asked_.draws) : default_draws);
  if (!asked_.draw_exact) fit.draws = {};
}

}  // namespace bmi::plan
