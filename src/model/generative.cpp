#include "model/generative.hpp"

#include "model/lowering/feedback.hpp"
#include "model/lowering/stages.hpp"

namespace bmi::model {

Model lower_without_reports(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  lower_statements(context);
  std::erase_if(context.model.variables, [](const Variable& variable) { return variable.is_report; });
  complete_posterior(context);
  return std::move(context.model);
}

Generative lower_for_prediction(const syntax::Program& program, const data::Catalogue& catalogue) {
  Context context{program, catalogue, {std::make_shared<graph::Graph>()}};
  context.draws_outcomes = true;
  lower_statements(context);
  return draw_outcomes(context, Feedback::missing);
}

}  // namespace bmi::model
