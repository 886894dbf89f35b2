#include <nanobind/stl/string.h>

#include "bmi/bmi.hpp"
#include "python/module.hpp"
#include "python/records.hpp"
#include "python/waiting.hpp"

namespace bmi::python {
namespace {

template <class Work>
auto shared_result(const nb::dict& keywords, const Work& work) {
  auto result = watched(keywords, work);
  return std::make_shared<const decltype(result)>(std::move(result));
}

SharedFit run(const Model& model, const Data& data, const nb::dict& keywords) {
  return SharedFit(watched(keywords, [&](const Options& options) { return infer(model, data, options); }));
}

SharedFit from_draws(const Model& model, const Data& data, const nb::dict& keywords, const nb::bytes& csv,
                     const std::string& name) {
  const std::string_view bytes(csv.c_str(), csv.size());
  return SharedFit(watched(keywords, [&](const Options& options) {
    return summarise(model, data, read_draws(std::string(bytes), name, options.threads), options);
  }));
}

nb::tuple predict(const Model& model, const Data& data, const nb::dict& keywords, const SharedFit& posterior,
                  const Data* on, bool keep_draws) {
  PredictOptions what{.keep_draws = keep_draws};
  if (on) what.on = *on;
  const auto prediction = shared_result(keywords, [&](const Options& options) {
    return posterior_predictive(model, data, *posterior.fit, what, options);
  });
  Texts texts = texts_of(prediction);
  texts.forms["html"] = [=] { return to_html(model, *prediction); };
  texts.forms["html_all"] = [=] { return to_html(model, *prediction, {.all = true}); };
  texts.forms["plot"] = [=] { return plot_html(*prediction); };
  return nb::make_tuple(SharedFit({prediction, &prediction->fit}), std::move(texts));
}

nb::tuple compare_models(const nb::list& list, const Data& data, const nb::dict& keywords) {
  std::vector<Model> models;
  for (const nb::handle model : list) models.push_back(nb::cast<const Model&>(model));
  const auto own = from_record<CompareOptions>(keywords);
  const auto comparison =
      shared_result(keywords, [&](const Options& options) { return compare(models, data, options, own); });
  Texts texts = texts_of(comparison);
  texts.forms["html"] = [=] { return to_html(models, *comparison); };
  texts.forms["plot"] = [=] { return plot_html(*comparison); };
  nb::list elpd;
  nb::list pareto_k;
  for (const Comparison::Entry& entry : comparison->models) {
    elpd.append(array(entry.loo.pointwise));
    pareto_k.append(array(entry.loo.pareto_k));
  }
  return nb::make_tuple(std::move(texts), record_of(comparison->units), elpd, pareto_k);
}

SharedFit simulate_prior(const Model& model, const Data& data, const nb::dict& keywords) {
  const auto own = from_record<SimulateOptions>(keywords);
  return SharedFit(
      watched(keywords, [&](const Options& options) { return simulate(model, data, options, own); }));
}

nb::tuple simulate_data_set(const Model& model, const Data& data, const nb::dict& keywords) {
  const auto own = from_record<SimulateOptions>(keywords);
  const auto simulated = shared_result(
      keywords, [&](const Options& options) { return simulate_data(model, data, options, own); });
  nb::dict truth;
  for (const SimulatedData::Value& value : simulated->truth) truth[text(value.name)] = value.value;
  nb::list columns;
  for (const SimulatedData::Column& column : simulated->columns) {
    nb::list shape;
    for (const std::size_t length : column.shape) shape.append(length);
    columns.append(nb::make_tuple(text(column.header), shape,
                                  column.labels.empty() ? array(column.numbers) : record_of(column.labels)));
  }
  return nb::make_tuple(texts_of(simulated), truth, columns);
}

Texts explain_model(const Model& model, const Data& data, const nb::dict& keywords) {
  const auto explanation =
      shared_result(keywords, [&](const Options& options) { return explain(model, data, options); });
  Texts texts = texts_of(explanation);
  texts.forms["dot"] = [=] { return to_dot(*explanation); };
  return texts;
}

nb::tuple evaluate_at(const Model& model, const Data& data, const Data& point) {
  const auto evaluation =
      std::make_shared<const Evaluation>(unlocked([&] { return evaluate(model, data, point); }));
  return nb::make_tuple(texts_of(evaluation), record_of(*evaluation));
}

}  // namespace

void bind_commands(nb::module_& module) {
  module.def("infer", run);
  module.def("summarise", from_draws);
  module.def("predict", predict, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  module.def("compare", compare_models);
  module.def("simulate", simulate_prior);
  module.def("simulate_data", simulate_data_set);
  module.def("explain", explain_model);
  module.def("evaluate", evaluate_at);
}

}  // namespace bmi::python
