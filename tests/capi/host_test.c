// Progress, stopping, limits and threads.

#include <pthread.h>

#include "check.h"

typedef struct Watch {
  bmi_stop* stop;
  pthread_t caller;
  int calls;
  bool left_the_caller;
} Watch;

static void* request_stop(void* stop) {
  bmi_stop_request(stop);
  return NULL;
}

static void stop_from_another_thread(void* context, const char* stage, size_t done, size_t total) {
  Watch* watch = context;
  watch->calls += stage[0] != '\0' && (total == 0 || done <= total);
  watch->left_the_caller |= !pthread_equal(watch->caller, pthread_self());
  pthread_t thread;
  if (pthread_create(&thread, NULL, request_stop, watch->stop) == 0) pthread_join(thread, NULL);
}

static void work_stops_on_request(const bmi_model* model, const bmi_data* data) {
  Watch watch = {bmi_stop_new(&raised), pthread_self(), 0, false};
  bmi_options* options = options_with("method", "nuts");
  bmi_options_set(options, "threads", "1", &raised);
  bmi_options_set_stop(options, watch.stop, &raised);
  bmi_options_set_progress(options, stop_from_another_thread, &watch, &raised);
  CHECK(!bmi_run(model, data, options, &raised) && took_error(BMI_ERROR_INPUT, "stopped before"));
  CHECK(watch.calls > 0 && !watch.left_the_caller);

  watch.calls = 0;
  bmi_options_set_stop(options, NULL, &raised);
  bmi_options_set_progress(options, NULL, NULL, &raised);
  bmi_options_set(options, "draws", "20", &raised);
  bmi_result* fit = bmi_run(model, data, options, &raised);
  CHECK(watch.calls == 0 && bmi_result_figure(fit, NULL, "draws", &raised) == 20);
  CHECK(!bmi_result_trusted(fit) && bmi_result_count(fit, "warnings", &raised) > 0);
  bmi_result_free(fit);
  bmi_stop_free(watch.stop);
  bmi_options_free(options);
}

static void memory_is_capped(const bmi_model* model, const bmi_data* data) {
  bmi_options* options = options_with("method", "nuts");
  bmi_options_set_number(options, "draws", 1e6, &raised);
  bmi_options_set_number(options, "max_memory", 1e6, &raised);
  CHECK_REFUSED(bmi_run(model, data, options, &raised), "max_memory is 1 MB");
  bmi_options_set(options, "max_memory", "2MiB", &raised);
  CHECK_REFUSED(bmi_run(model, data, options, &raised), "max_memory is 2.1 MB");
  CHECK_REFUSED(bmi_options_set(options, "max_memory", "-1GB", &raised), "a size such as");
  bmi_options_free(options);
}

static bool take_nothing(void* calls, const char* bytes, size_t size) {
  *(int*)calls += bytes && size > 0;
  return false;
}

static void a_writer_can_give_up(const bmi_model* model, const bmi_data* data) {
  bmi_options* options = options_with("keep_draws", "true");
  bmi_result* fit = bmi_run(model, data, options, &raised);
  int calls = 0;
  CHECK_REFUSED(bmi_result_write(fit, "csv", NULL, take_nothing, &calls, &raised), "callback");
  CHECK(calls == 1);
  bmi_result_free(fit);
  bmi_options_free(options);
}

typedef struct Job {
  const bmi_model* model;
  const bmi_data* data;
  const bmi_options* options;
  const bmi_result* shared;
  bool agrees;
} Job;

static void* fit_again(void* context) {
  Job* job = context;
  bmi_result* fit = bmi_run(job->model, job->data, job->options, NULL);
  job->agrees =
      bmi_result_figure(fit, "mu", "mean", NULL) == bmi_result_figure(job->shared, "mu", "mean", NULL);
  bmi_result_free(fit);
  return NULL;
}

static void threads_share_handles(const bmi_model* model, const bmi_data* data) {
  enum { count = 8 };
  bmi_options* options = options_with("method", "nuts");
  bmi_options_set(options, "draws", "200", &raised);
  bmi_result* shared = bmi_run(model, data, options, &raised);
  Job jobs[count];
  pthread_t threads[count];
  for (int i = 0; i < count; ++i) {
    jobs[i] = (Job){model, data, options, shared, false};
    CHECK(pthread_create(&threads[i], NULL, fit_again, &jobs[i]) == 0);
  }
  for (int i = 0; i < count; ++i) CHECK(pthread_join(threads[i], NULL) == 0 && jobs[i].agrees);
  bmi_result_free(shared);
  bmi_options_free(options);
}

void test_hosting(void) {
  bmi_model* model = bmi_model_new(NORMAL_MEAN, NULL, &raised);
  bmi_data* data = measurements();
  work_stops_on_request(model, data);
  memory_is_capped(model, data);
  a_writer_can_give_up(model, data);
  threads_share_handles(model, data);
  bmi_data_free(data);
  bmi_model_free(model);
}
