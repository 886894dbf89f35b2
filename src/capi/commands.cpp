#include <utility>

#include "bmi/infer.hpp"
#include "capi/result.hpp"

namespace bmi::capi {
namespace {

/// The arguments that most commands share.
struct Call {
  Call(const bmi_model* of, const bmi_data* given, const bmi_options* asked)
      : model(model_of(of)), data(data_of(given)), all(or_defaults(asked)), options(all.fitting) {}

  const Model& model;
  const Data data;
  const bmi_options& all;
  const Options& options;
};

Origin origin_of(std::vector<Model> models, Data data, Options options, bool is_posterior = false) {
  options.stop = {};
  options.on_progress = nullptr;
  return {std::move(models), {std::move(data)}, std::move(options), is_posterior};
}

template <typename Content>
bmi_result* result_of(Content content, Origin origin = {}) {
  auto owner = std::make_shared<const Content>(std::move(content));
  return new bmi_result{owner.get(), std::move(owner), std::move(origin)};
}

bmi_result* posterior_of(Fit fit, const Call& call) {
  return result_of(std::move(fit), origin_of({call.model}, call.data, call.options, true));
}

const Fit& require_posterior(const bmi_result& result) {
  if (!result.origin.is_posterior)
    refuse("this result is not a fit", "pass one from bmi_run or bmi_summarise");
  return *result.get<Fit>();
}

/// A fit's draws are signed too, so that they are refused with any other model or data.
StoredDraws draws_of(const bmi_result& posterior) {
  if (const auto* stored = posterior.get<StoredDraws>()) return *stored;
  return {"the fit", signed_copy(require_posterior(posterior), posterior.origin).draws};
}

/// Drops the draws of each of many fits, unless they are wanted.
FitVisitor lightener(const Options& options) {
  if (options.draw_exact) return {};
  return [](std::size_t, Fit& fit) { fit.draws.columns.clear(); };
}

bmi_result* batch_of(std::vector<FitOrError> fits, const Model& model, GroupedData grouped,
                     const Options& options) {
  const std::size_t count = fits.size();
  Batch batch{.fits = std::move(fits), .results = std::vector<bmi_result>(count)};
  for (std::size_t k = 0; k < count; ++k) {
    const Fit* fit = std::get_if<Fit>(&batch.fits[k]);
    batch.results[k].content = fit;
    batch.results[k].origin = origin_of({model}, std::move(grouped.data_sets[k]), options, true);
    if (fit) batch.results[k].origin.options.seed = fit->seed;
    batch.names.push_back(name_of(grouped, k));
  }
  batch.groups = {std::move(grouped.columns), std::move(grouped.labels)};
  return result_of(std::move(batch), origin_of({}, {}, options));
}

}  // namespace
}  // namespace bmi::capi

using namespace bmi;
using namespace bmi::capi;

bmi_result* bmi_run(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                    bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    return posterior_of(infer(call.model, call.data, call.options), call);
  });
}

bmi_result* bmi_run_many(const bmi_model* model, bmi_data* const* data_sets, size_t count,
                         const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    GroupedData numbered;
    numbered.columns = {"data_set"};
    for (const bmi_data* data : require_array(data_sets, count, "data_sets")) {
      numbered.data_sets.push_back(data_of(data));
      numbered.labels.push_back({std::to_string(numbered.data_sets.size())});
    }
    const Options& asked = or_defaults(options).fitting;
    std::vector<FitOrError> fits = infer_many(model_of(model), numbered.data_sets, asked, lightener(asked));
    return batch_of(std::move(fits), model_of(model), std::move(numbered), asked);
  });
}

bmi_result* bmi_run_by(const bmi_model* model, const bmi_data* data, const char* const* columns, size_t count,
                       const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    std::vector<std::string> names;
    for (const char* name : require_array(columns, count, "columns")) {
      names.emplace_back(require_text(name, "columns[i]"));
    }
    GroupedData groups = split_by(call.data, names);
    std::vector<FitOrError> fits = infer_groups(call.model, groups, call.options, lightener(call.options));
    return batch_of(std::move(fits), call.model, std::move(groups), call.options);
  });
}

bmi_result* bmi_compare(bmi_model* const* models, size_t count, const bmi_data* data,
                        const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    Origin origin;
    for (const bmi_model* model : require_array(models, count, "models"))
      origin.models.push_back(model_of(model));
    const bmi_options& all = or_defaults(options);
    Comparison comparison = compare(origin.models, data_of(data), all.fitting, all.comparing);
    return result_of(std::move(comparison), std::move(origin));
  });
}

bmi_result* bmi_predict(const bmi_model* model, const bmi_data* data, const bmi_result* posterior,
                        const bmi_data* new_rows, const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    PredictOptions what{.keep_draws = call.options.draw_exact};
    if (new_rows) what.on = new_rows->value;
    return result_of(
        posterior ? posterior_predictive(call.model, call.data, draws_of(*posterior), what, call.options)
                  : posterior_predictive(call.model, call.data, what, call.options),
        origin_of({call.model}, {}, call.options));
  });
}

bmi_result* bmi_simulate(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                         bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    return result_of(simulate(call.model, call.data, call.options, call.all.calibration.simulation),
                     origin_of({}, {}, call.options));
  });
}

bmi_result* bmi_simulate_data(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                              bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    SimulatedData simulated =
        simulate_data(call.model, call.data, call.options, call.all.calibration.simulation);
    Origin origin{.data = {simulated.data}};
    return result_of(std::move(simulated), std::move(origin));
  });
}

bmi_result* bmi_calibrate(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                          bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    return result_of(calibrate(call.model, call.data, call.options, call.all.calibration));
  });
}

bmi_result* bmi_explain(const bmi_model* model, const bmi_data* data, const bmi_options* options,
                        bmi_error** error) {
  return attempt(error, [&] {
    return result_of(explain(model_of(model), data_of(data), or_defaults(options).fitting));
  });
}

bmi_result* bmi_eval(const bmi_model* model, const bmi_data* data, const bmi_data* point, bmi_error** error) {
  return attempt(error, [&] { return result_of(evaluate(model_of(model), data_of(data), data_of(point))); });
}

bmi_result* bmi_read_draws(const char* bytes, size_t size, const char* name, const bmi_options* options,
                           bmi_error** error) {
  return attempt(error, [&] {
    const Options& asked = or_defaults(options).fitting;
    return result_of(read_draws(bytes_of(bytes, size), require_text(name, "name"), asked.threads),
                     origin_of({}, {}, asked));
  });
}

bmi_result* bmi_summarise(const bmi_model* model, const bmi_data* data, const bmi_result* posterior,
                          const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    const Call call(model, data, options);
    return posterior_of(
        summarise(call.model, call.data, draws_of(require(posterior, "posterior")), call.options), call);
  });
}

bmi_result* bmi_log_likelihood(const bmi_result* fit, const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    const Draws& draws = require_draws(require_posterior(require(fit, "fit")).draws);
    const Origin& origin = fit->origin;
    return result_of(
        log_likelihood(origin.models.front(), origin.data.value, draws, or_defaults(options).fitting));
  });
}
