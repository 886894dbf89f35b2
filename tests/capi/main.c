#include <stdio.h>

#include "check.h"

bmi_error* raised = NULL;

static int checks = 0;
static int failures = 0;

void check(bool holds, const char* claim, const char* file, int line) {
  ++checks;
  if (holds && !raised) return;
  ++failures;
  fprintf(stderr, "%s:%d: failed: %s\n%s", file, line, claim, bmi_error_text(raised));
  bmi_error_free(raised);
  raised = NULL;
}

bool took_error(int kind, const char* words) {
  if (bmi_error_kind(raised) != kind || !strstr(bmi_error_text(raised), words)) return false;
  bmi_error_free(raised);
  raised = NULL;
  return true;
}

bool is_text(const char* text, const char* expected) { return text && strcmp(text, expected) == 0; }

bmi_data* measurements(void) {
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_set_vector(data, "y", (double[]){1, 2, 3}, 3, &raised);
  return data;
}

bmi_options* options_with(const char* name, const char* value) {
  bmi_options* options = bmi_options_new(&raised);
  bmi_options_set(options, name, value, &raised);
  return options;
}

double mean_of(const char* quantity, const char* model, const bmi_data* data) {
  bmi_model* parsed = bmi_model_new(model, NULL, &raised);
  bmi_result* fit = bmi_run(parsed, data, NULL, &raised);
  const double mean = bmi_result_figure(fit, quantity, "mean", &raised);
  bmi_result_free(fit);
  bmi_model_free(parsed);
  return mean;
}

int main(void) {
  test_errors();
  test_data();
  test_commands();
  test_density();
  test_hosting();
  printf("%d of %d checks failed\n", failures, checks);
  return failures > 0;
}
