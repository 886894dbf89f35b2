#include "check.h"

static void a_fault_in_a_model_has_its_span(void) {
  bmi_model* model = bmi_model_new("mu ~ normal(0, 1)\nx ~ nromal(mu, 1)\n", "m.bm", &raised);
  bmi_error* fault = NULL;
  CHECK(!bmi_run(model, NULL, NULL, &fault));
  CHECK(bmi_error_kind(fault) == BMI_ERROR_INPUT);
  const bmi_span* span = bmi_error_span(fault, 0);
  CHECK_TEXT(span->file, "m.bm");
  CHECK_TEXT(span->excerpt, "x ~ nromal(mu, 1)");
  CHECK(span->line == 2 && span->column == 5 && span->length == 6);
  CHECK(strstr(span->message, "nromal"));
  CHECK(strstr(bmi_error_hint(fault), "normal"));
  CHECK(strstr(bmi_error_text(fault), "m.bm:2:5: error: "));
  CHECK(!bmi_error_span(fault, 1));
  bmi_error_free(fault);
  bmi_model_free(model);
}

static void a_bad_value_has_spans_in_the_model_and_the_data(void) {
  bmi_model* model = bmi_model_new("data k\nrate ~ gamma(1, 1)\nk ~ poisson(rate)\n", "m.bm", &raised);
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_read(data, "k\n1\n-2\n", 7, "k.csv", NULL, &raised);
  bmi_error* fault = NULL;
  CHECK(!bmi_run(model, data, NULL, &fault));
  int places = 0;
  for (size_t i = 0; bmi_error_span(fault, i); ++i) {
    const bmi_span* span = bmi_error_span(fault, i);
    places += span->line == 3 && (is_text(span->file, "m.bm") || is_text(span->file, "k.csv"));
  }
  CHECK(places == 2);
  bmi_error_free(fault);
  bmi_data_free(data);
  bmi_model_free(model);
}

static void the_first_error_stops_the_calls_after_it(void) {
  bmi_model* model = bmi_model_new("mu ~ normal(0, 1)", NULL, &raised);
  bmi_options* options = options_with("sead", "7");
  const bmi_result* fit = bmi_run(model, NULL, options, &raised);
  const double mean = bmi_result_figure(fit, "mu", "mean", &raised);
  CHECK(took_error(BMI_ERROR_USAGE, "no option called 'sead'") && !fit && isnan(mean));
  CHECK(!bmi_model_new("~", NULL, NULL));
  bmi_options_free(options);
  bmi_model_free(model);
}

static void bad_options_are_refused(void) {
  bmi_options* options = bmi_options_new(&raised);
  CHECK_REFUSED(bmi_options_set(options, "seed", "-1", &raised), "seed takes a whole number from 0 up");
  CHECK_REFUSED(bmi_options_set(options, "draws", "", &raised), "draws takes a whole number");
  CHECK_REFUSED(bmi_options_set(options, "draws", "99999999999", &raised), "draws is out of range");
  CHECK_REFUSED(bmi_options_set(options, "hdi", "yes", &raised), "true or false");
  CHECK_REFUSED(bmi_options_set(options, "prior_odds", "1:", &raised), "prior_odds takes a number");
  CHECK_REFUSED(bmi_options_set(options, "method", "gibbs", &raised), "nuts");
  CHECK_REFUSED(bmi_options_set_number(options, "chains", 2.5, &raised), "not '2.5'");
  CHECK_REFUSED(bmi_options_set_number(options, "chains", NAN, &raised), "whole number");
  CHECK_REFUSED(bmi_options_set_number(options, "seed", 1.7e308, &raised), "out of range");
  CHECK(bmi_options_set_number(options, "draws", 1e5, &raised));

  bmi_model* model = bmi_model_new("mu ~ normal(0, 1)", NULL, &raised);
  bmi_options_set_number(options, "interval", 95, &raised);
  CHECK_REFUSED(bmi_run(model, NULL, options, &raised), "interval must be between 0 and 1");
  bmi_model_free(model);
  bmi_options_free(options);
}

static void bad_requests_of_a_result_are_refused(void) {
  bmi_model* model = bmi_model_new(NORMAL_MEAN, NULL, &raised);
  bmi_data* data = measurements();
  bmi_result* fit = bmi_run(model, data, NULL, &raised);
  CHECK_REFUSED(!isnan(bmi_result_figure(fit, "nu", "mean", &raised)), "no quantity called 'nu'");
  CHECK_REFUSED(!isnan(bmi_result_figure(fit, "mu", "average", &raised)), "choose from mean, sd");
  CHECK_REFUSED(bmi_result_count(fit, "rows", &raised), "no list called 'rows'");
  CHECK_REFUSED(bmi_result_item(fit, "quantities", 1, &raised), "past the end");
  CHECK_REFUSED(bmi_result_text(fit, "dot", NULL, &raised), "choose from table, json, csv, html");
  CHECK_REFUSED(bmi_result_text(fit, "csv", NULL, &raised), "keep_draws");
  CHECK_REFUSED(bmi_result_draws(fit, "mu", NULL, &raised), "keep_draws");
  CHECK_REFUSED(bmi_predict(model, data, fit, NULL, NULL, &raised), "keep_draws");
  CHECK_REFUSED(bmi_result_fit(fit, 0, &raised), "bmi_run_many");
  CHECK_REFUSED(bmi_result_data(fit, &raised), "bmi_simulate_data");
  CHECK_REFUSED(bmi_result_text(fit, NULL, NULL, &raised), "`format` is NULL");
  CHECK_REFUSED(bmi_result_write(fit, "json", NULL, NULL, NULL, &raised), "`write` is NULL");
  CHECK_REFUSED(bmi_run_by(model, data, (const char*[]){NULL}, 1, NULL, &raised), "NULL");
  bmi_result_free(fit);
  bmi_data_free(data);
  bmi_model_free(model);
}

static void null_is_an_error(void) {
  CHECK_REFUSED(bmi_model_new(NULL, NULL, &raised), "`text` is NULL");
  CHECK_REFUSED(bmi_options_set(NULL, "seed", "1", &raised), "NULL");
  CHECK_REFUSED(bmi_options_set_number(NULL, NULL, 1, &raised), "NULL");
  CHECK_REFUSED(bmi_options_set_progress(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_options_set_stop(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_options_set_init(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_data_read(NULL, NULL, 1, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_data_assign(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_data_set_number(NULL, "x", 1, &raised), "NULL");
  CHECK_REFUSED(bmi_data_set_labels(NULL, "x", NULL, 1, &raised), "NULL");
  CHECK_REFUSED(bmi_data_add_frame(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_frame_new(NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_frame_add_factor(NULL, "x", NULL, 1, NULL, 1, false, &raised), "NULL");
  CHECK_REFUSED(bmi_run(NULL, NULL, NULL, &raised), "`model` is NULL");
  CHECK_REFUSED(bmi_run_many(NULL, NULL, 1, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_run_by(NULL, NULL, NULL, 1, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_compare((bmi_model*[]){NULL, NULL}, 2, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_predict(NULL, NULL, NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_simulate(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_simulate_data(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_calibrate(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_explain(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_eval(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_read_draws(NULL, 1, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_summarise(NULL, NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_log_likelihood(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(!isnan(bmi_result_figure(NULL, NULL, NULL, &raised)), "NULL");
  CHECK_REFUSED(bmi_result_item(NULL, NULL, 0, &raised), "NULL");
  CHECK_REFUSED(bmi_result_draws(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_result_label(NULL, 0, 0, &raised), "NULL");
  CHECK_REFUSED(bmi_result_text(NULL, NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_density_new(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_density_copy(NULL, &raised), "NULL");
  CHECK_REFUSED(bmi_density_count(NULL, NULL, &raised), "NULL");
  CHECK_REFUSED(!isnan(bmi_density_log(NULL, NULL, NULL, 0, &raised)), "NULL");
  CHECK_REFUSED(bmi_density_start(NULL, 1, NULL, 0, &raised), "NULL");
  CHECK_REFUSED(bmi_density_coordinates(NULL, NULL, NULL, 0, &raised), "NULL");
  CHECK_REFUSED(bmi_density_values(NULL, NULL, 0, 1, NULL, 0, &raised), "NULL");
}

static void null_is_empty_where_nothing_can_fail(void) {
  bmi_error_free(NULL);
  bmi_model_free(NULL);
  bmi_options_free(NULL);
  bmi_stop_request(NULL);
  bmi_stop_free(NULL);
  bmi_data_free(NULL);
  bmi_frame_free(NULL);
  bmi_result_free(NULL);
  bmi_text_free(NULL);
  bmi_density_free(NULL);
  CHECK(bmi_error_kind(NULL) == 0 && !bmi_error_span(NULL, 0) && !bmi_result_trusted(NULL));
  CHECK_TEXT(bmi_error_text(NULL), "");
  CHECK_TEXT(bmi_error_hint(NULL), "");
  CHECK_TEXT(bmi_result_method(NULL), "");
}

void test_errors(void) {
  a_fault_in_a_model_has_its_span();
  a_bad_value_has_spans_in_the_model_and_the_data();
  the_first_error_stops_the_calls_after_it();
  bad_options_are_refused();
  bad_requests_of_a_result_are_refused();
  null_is_an_error();
  null_is_empty_where_nothing_can_fail();
}
