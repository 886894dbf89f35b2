#include "check.h"

#define GROUP_MEANS "data g, y\nmu[g] ~ normal(0, 1)\ny ~ normal(mu[g], 1)\n"

static void count_call(void* calls) { ++*(int*)calls; }

static void files_are_read_with_the_options(void) {
  const char bytes[] = "y\n1\n?\n2\n3\nnot part of it";
  bmi_options* options = options_with("missing", "NA,?");
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_read(data, bytes, 10, "y.csv", options, &raised);
  CHECK_NEAR(mean_of("mu", NORMAL_MEAN, data), 1.5);
  bmi_data_free(data);
  bmi_options_free(options);
}

static void copies_are_independent(void) {
  bmi_data* data = measurements();
  bmi_data* copy = bmi_data_copy(data, &raised);
  bmi_data_set_number(copy, "y", 4, &raised);
  CHECK_NEAR(mean_of("mu", NORMAL_MEAN, copy), 2);
  bmi_data_assign(copy, "y=[3,6]", &raised);
  CHECK_NEAR(mean_of("mu", NORMAL_MEAN, copy), 3);
  CHECK_NEAR(mean_of("mu", NORMAL_MEAN, data), 1.5);
  bmi_data_free(copy);
  bmi_data_free(data);
}

static void arrays_are_row_major(void) {
  const double values[] = {1, 2, 3, 4, 5, 6};
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_set_array(data, "m", values, 6, (size_t[]){2, 3}, 2, &raised);
  CHECK_REFUSED(bmi_data_set_array(data, "m", values, 6, (size_t[]){2, 2}, 2, &raised), "shape");
  CHECK_REFUSED(bmi_data_set_vector(data, "m", NULL, 6, &raised), "`values` is NULL");
  CHECK_REFUSED(bmi_data_set_vector(data, "m", values, (size_t)-1, &raised), "too great");
  CHECK_NEAR(mean_of("x", "data m\nx ~ normal(m[2, 1], 1)", data), 4);
  bmi_data_free(data);
}

static void labels_name_the_levels(void) {
  bmi_data* data = measurements();
  bmi_data_set_labels(data, "g", (const char*[]){"b", "a", "b"}, 3, &raised);
  CHECK_NEAR(mean_of("mu[b]", GROUP_MEANS, data), 4.0 / 3);
  bmi_data_free(data);
}

static void a_frame_is_a_table(void) {
  const double y[] = {1, 2, 3};
  int releases = 0;
  bmi_frame* frame = bmi_frame_new("trial", &raised);
  bmi_frame_borrow(frame, "y", y, 3, count_call, &releases, &raised);
  bmi_frame_add_factor(frame, "g", (int32_t[]){1, 0, 1}, 3, (const char*[]){"z", "b"}, 2, true, &raised);
  bmi_frame_add_labels(frame, "remark", (const char*[]){"late", NULL, ""}, 3, &raised);
  bmi_frame_add_numbers(frame, "x", y, 3, &raised);
  bmi_data* data = bmi_data_new(&raised);
  CHECK(bmi_data_add_frame(data, frame, &raised));
  CHECK(!bmi_frame_add_numbers(frame, "short", y, 2, NULL));
  CHECK(!bmi_frame_add_factor(frame, "h", (int32_t[]){0, 0, 1}, 3, (const char*[]){"a"}, 1, false, NULL));
  bmi_frame_free(frame);
  CHECK_NEAR(mean_of("mu[b]", GROUP_MEANS, data), 4.0 / 3);
  bmi_model* model = bmi_model_new(GROUP_MEANS, NULL, &raised);
  bmi_result* fit = bmi_run(model, data, NULL, &raised);
  CHECK_TEXT(bmi_result_item(fit, "quantities", 0, &raised), "mu[z]");
  bmi_result_free(fit);
  bmi_model_free(model);
  CHECK(releases == 0);
  bmi_data_free(data);
  CHECK(releases == 1);
}

static void a_loan_ends_with_the_last_handle(void) {
  const double y[] = {1, 2, 3};
  int releases = 0;
  bmi_model* model = bmi_model_new(NORMAL_MEAN, NULL, &raised);
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_borrow(data, "y", y, 3, (size_t[]){3}, 1, count_call, &releases, &raised);
  bmi_result* fit = bmi_run(model, data, NULL, &raised);
  bmi_data_free(data);
  bmi_model_free(model);
  char* page = bmi_result_text(fit, "html", NULL, &raised);
  CHECK(page && strstr(page, "<svg") && releases == 0);
  bmi_text_free(page);
  bmi_result_free(fit);
  CHECK(releases == 1);
}

static void a_failed_loan_ends_at_once(void) {
  const double y[] = {1, 2, 3};
  int releases = 0;
  bmi_data* data = bmi_data_new(&raised);
  bmi_data_borrow(NULL, "y", y, 3, (size_t[]){3}, 1, count_call, &releases, NULL);
  bmi_data_borrow(data, "y", y, 3, (size_t[]){2}, 1, count_call, &releases, &raised);
  CHECK_REFUSED(bmi_data_borrow(data, "y", y, 3, (size_t[]){3}, 1, count_call, &releases, &raised), "shape");
  CHECK(releases == 3);
  bmi_data_free(data);
}

void test_data(void) {
  files_are_read_with_the_options();
  copies_are_independent();
  arrays_are_row_major();
  labels_name_the_levels();
  a_frame_is_a_table();
  a_loan_ends_with_the_last_handle();
  a_failed_loan_ends_at_once();
}
