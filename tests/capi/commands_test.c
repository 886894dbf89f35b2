#include "check.h"

// Four standard errors of a mean of 4000 independent draws.
#define CHECK_MEAN(mean, expected, sd) CHECK(fabs((mean) - (expected)) < 4 * (sd) / sqrt(4000))

static double mean_of_draws(const bmi_result* result, const char* column) {
  size_t count = 0;
  const double* draws = bmi_result_draws(result, column, &count, &raised);
  CHECK(count == 4000);
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += draws[i];
  return sum / (double)count;
}

static void a_fit_has_figures_and_draws(const bmi_result* fit) {
  CHECK(bmi_result_trusted(fit));
  CHECK_TEXT(bmi_result_method(fit), "exact");
  CHECK(bmi_result_count(fit, "quantities", &raised) == 1 && bmi_result_count(fit, "warnings", &raised) == 0);
  CHECK_TEXT(bmi_result_item(fit, "quantities", 0, &raised), "mu");
  CHECK_TEXT(bmi_result_item(fit, "columns", 0, &raised), "mu");
  CHECK_NEAR(bmi_result_figure(fit, "mu", "mean", &raised), 1.5);
  CHECK_NEAR(bmi_result_figure(fit, "mu", "sd", &raised), 0.5);
  CHECK(isnan(bmi_result_figure(fit, "mu", "rhat", &raised)));
  CHECK_NEAR(bmi_result_figure(fit, NULL, "log_evidence", &raised), LOG_EVIDENCE);
  CHECK_NEAR(bmi_result_figure(fit, NULL, "chains", &raised), 4);
  CHECK_MEAN(mean_of_draws(fit, "mu"), 1.5, 0.5);
}

static void draws_stand_for_their_fit_alone(const bmi_model* model, const bmi_data* data,
                                            const bmi_result* fit) {
  char* csv = bmi_result_text(fit, "csv", NULL, &raised);
  bmi_result* stored = bmi_read_draws(csv, csv ? strlen(csv) : 0, "draws.csv", NULL, &raised);
  bmi_model* reporting = bmi_model_new(NORMAL_MEAN "report twice = 2 * mu", NULL, &raised);
  bmi_result* summary = bmi_summarise(reporting, data, stored, NULL, &raised);
  CHECK_NEAR(bmi_result_figure(summary, "twice", "mean", &raised), 2 * mean_of_draws(fit, "mu"));

  bmi_data* other = bmi_data_new(&raised);
  bmi_data_assign(other, "y=[1,2,4]", &raised);
  CHECK(!bmi_predict(model, other, stored, NULL, NULL, &raised) && took_error(BMI_ERROR_INPUT, "different"));
  CHECK(!bmi_predict(model, other, fit, NULL, NULL, &raised) && took_error(BMI_ERROR_INPUT, "different"));
  bmi_data_free(other);
  bmi_result_free(summary);
  bmi_model_free(reporting);
  bmi_result_free(stored);
  bmi_text_free(csv);
}

static void a_fit_predicts(const bmi_model* model, const bmi_data* data, const bmi_result* fit,
                           const bmi_options* keeping) {
  bmi_result* prediction = bmi_predict(model, data, fit, NULL, keeping, &raised);
  CHECK(bmi_result_count(prediction, "quantities", &raised) == 3);
  CHECK_MEAN(mean_of_draws(prediction, "y[2]"), 1.5, sqrt(1.25));
  CHECK_REFUSED(bmi_summarise(model, data, prediction, NULL, &raised), "not a fit");
  bmi_result_free(prediction);
}

static void each_unit_has_a_log_likelihood(const bmi_result* fit) {
  bmi_result* terms = bmi_log_likelihood(fit, NULL, &raised);
  const double* mu = bmi_result_draws(fit, "mu", NULL, &raised);
  const double* third = bmi_result_draws(terms, "y[3]", NULL, &raised);
  CHECK(third && fabs(third[9] + 0.5 * LOG_TWO_PI + 0.5 * pow(3 - mu[9], 2)) < 1e-12);
  bmi_result_free(terms);
}

static void models_are_compared(bmi_model* model, const bmi_data* data) {
  bmi_model* models[] = {model, bmi_model_new("data y\ny ~ normal(0, 1)", "null", &raised), model};
  bmi_result* comparison = bmi_compare(models, 2, data, NULL, &raised);
  CHECK_NEAR(bmi_result_figure(comparison, "null", "log_evidence", &raised), -1.5 * LOG_TWO_PI - 7);
  CHECK_NEAR(bmi_result_figure(comparison, NULL, "log_bayes_factor", &raised), 4.5 - log(2));
  bmi_result_free(comparison);

  comparison = bmi_compare(models, 3, data, NULL, &raised);
  CHECK_REFUSED(!isnan(bmi_result_figure(comparison, "model", "probability", &raised)), "more than one");
  bmi_result_free(comparison);
  bmi_model_free(models[1]);
}

static void the_prior_is_simulated(const bmi_model* model, const bmi_data* data, const bmi_options* keeping) {
  bmi_result* prior = bmi_simulate(model, data, keeping, &raised);
  CHECK_MEAN(mean_of_draws(prior, "y[1]"), 0, sqrt(2));
  CHECK_REFUSED(bmi_predict(model, data, prior, NULL, NULL, &raised), "not a fit");
  bmi_result_free(prior);

  bmi_options* options = options_with("rows", "4000");
  bmi_result* simulated = bmi_simulate_data(model, NULL, options, &raised);
  const double truth = bmi_result_figure(simulated, "mu", "value", &raised);
  CHECK_MEAN(mean_of("mu", NORMAL_MEAN, bmi_result_data(simulated, &raised)), truth, 1);
  bmi_result_free(simulated);
  bmi_options_free(options);
}

static void a_point_is_evaluated(const bmi_model* model, const bmi_data* data) {
  bmi_data* point = bmi_data_new(&raised);
  bmi_data_set_number(point, "mu", 1, &raised);
  bmi_result* evaluation = bmi_eval(model, data, point, &raised);
  CHECK_NEAR(bmi_result_figure(evaluation, NULL, "log_density", &raised), -2 * LOG_TWO_PI - 3);
  CHECK_NEAR(bmi_result_figure(evaluation, "mu", "gradient", &raised), 2);
  bmi_result_free(evaluation);
  bmi_data_free(point);
}

static void one_bad_data_set_fails_alone(const bmi_model* model, bmi_data* data) {
  bmi_result* batch = bmi_run_many(model, (bmi_data*[]){data, NULL, data}, 3, NULL, &raised);
  CHECK(bmi_result_count(batch, "fits", &raised) == 3 && !bmi_result_trusted(batch));
  CHECK(!bmi_result_fit(batch, 1, &raised) && took_error(BMI_ERROR_INPUT, "data y"));
  CHECK_NEAR(bmi_result_figure(bmi_result_fit(batch, 2, &raised), "mu", "mean", &raised), 1.5);
  CHECK_REFUSED(bmi_result_fit(batch, 3, &raised), "past the end");
  bmi_result_free(batch);
}

static void groups_are_fitted_apart(const bmi_model* model, const bmi_options* keeping) {
  const char csv[] = "shop,y\nb,1\na,4\nb,2\nb,3\n";
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_read(data, csv, strlen(csv), "sales.csv", NULL, &raised);
  bmi_result* batch = bmi_run_by(model, data, (const char*[]){"shop"}, 1, keeping, &raised);
  CHECK(bmi_result_trusted(batch));
  CHECK_TEXT(bmi_result_item(batch, "fits", 0, &raised), "shop = a");
  CHECK_TEXT(bmi_result_label(batch, 1, 0, &raised), "b");
  CHECK_REFUSED(bmi_result_label(batch, 1, 1, &raised), "past the end");
  CHECK_NEAR(bmi_result_figure(bmi_result_fit(batch, 0, &raised), "mu", "mean", &raised), 2);
  a_fit_has_figures_and_draws(bmi_result_fit(batch, 1, &raised));
  each_unit_has_a_log_likelihood(bmi_result_fit(batch, 1, &raised));
  bmi_result_free(batch);
  bmi_data_free(data);
}

void test_commands(void) {
  bmi_model* model = bmi_model_new(NORMAL_MEAN, NULL, &raised);
  bmi_data* data = measurements();
  bmi_options* keeping = options_with("keep_draws", "true");
  bmi_result* fit = bmi_run(model, data, keeping, &raised);

  a_fit_has_figures_and_draws(fit);
  draws_stand_for_their_fit_alone(model, data, fit);
  a_fit_predicts(model, data, fit, keeping);
  each_unit_has_a_log_likelihood(fit);
  models_are_compared(model, data);
  the_prior_is_simulated(model, data, keeping);
  a_point_is_evaluated(model, data);
  one_bad_data_set_fails_alone(model, data);
  groups_are_fitted_apart(model, keeping);

  bmi_result_free(fit);
  bmi_options_free(keeping);
  bmi_data_free(data);
  bmi_model_free(model);
}
