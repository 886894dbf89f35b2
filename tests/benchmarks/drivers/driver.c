// Times one command through the C API. Its arguments and output are those of driver.cpp.

#define _POSIX_C_SOURCE 200809L

#include <bmi/bmi.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Noreturn void fail(const char* reason, const char* detail) {
  fprintf(stderr, "%s%s\n", reason, detail);
  exit(1);
}

static char* contents_of(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (!file || fseek(file, 0, SEEK_END) != 0) fail("cannot read ", path);
  *size = (size_t)ftell(file);
  char* bytes = calloc(*size + 1, 1);
  if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size)
    fail("cannot read ", path);
  fclose(file);
  return bytes;
}

static bmi_model* model_in(const char* path, bmi_error** error) {
  size_t size = 0;
  char* text = contents_of(path, &size);
  bmi_model* model = bmi_model_new(text, path, error);
  free(text);
  return model;
}

static bmi_data* data_in(const char* path, bmi_error** error) {
  size_t size = 0;
  char* bytes = contents_of(path, &size);
  bmi_data* data = bmi_data_new(error);
  bmi_data_read(data, bytes, size, path, NULL, error);
  free(bytes);
  return data;
}

static bmi_result* result_of(const char* command, bmi_model* model, const bmi_data* data, const char* extra,
                             bmi_error** error) {
  if (strcmp(command, "run") == 0) return bmi_run(model, data, NULL, error);
  if (strcmp(command, "predict") == 0) return bmi_predict(model, data, NULL, NULL, NULL, error);
  if (strcmp(command, "simulate") == 0) return bmi_simulate(model, data, NULL, error);
  if (strcmp(command, "calibrate") == 0) return bmi_calibrate(model, data, NULL, error);
  if (strcmp(command, "explain") == 0) return bmi_explain(model, data, NULL, error);
  if (strcmp(command, "compare") == 0 && extra) {
    bmi_model* models[] = {model, model_in(extra, error)};
    bmi_result* result = bmi_compare(models, 2, data, NULL, error);
    bmi_model_free(models[1]);
    return result;
  }
  if (strcmp(command, "eval") == 0 && extra) {
    bmi_data* point = data_in(extra, error);
    bmi_result* result = bmi_eval(model, data, point, error);
    bmi_data_free(point);
    return result;
  }
  fail("there is no command with these files: ", command);
}

static char* answer(const char* command, char** files) {
  bmi_error* error = NULL;
  bmi_data* data = data_in(files[0], &error);
  bmi_model* model = model_in(files[1], &error);
  bmi_result* result = result_of(command, model, data, files[2], &error);
  char* json = bmi_result_text(result, "json", NULL, &error);
  if (error) fail(bmi_error_text(error), "");
  bmi_result_free(result);
  bmi_model_free(model);
  bmi_data_free(data);
  return json;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  if (argc < 5) fail("too few arguments", "");
  const double end = now() + strtod(argv[1], NULL);
  double least = INFINITY;
  char* json = NULL;
  for (int calls = 0; calls < 2 || now() < end; ++calls) {
    bmi_text_free(json);
    const double start = now();
    json = answer(argv[2], argv + 3);
    const double seconds = now() - start;
    if (seconds < least) least = seconds;
  }
  printf("%g\n%s", least, json);
  bmi_text_free(json);
  return 0;
}
