#pragma once

#include <bmi/bmi.h>
#include <math.h>
#include <string.h>

// With `measurements()`, the posterior of mu is normal(1.5, 0.5).
#define NORMAL_MEAN "data y\nmu ~ normal(0, 1)\ny ~ normal(mu, 1)\n"

// The log density of y = (1, 2, 3) under normal(0, I + 11'), whose determinant is 4.
#define LOG_TWO_PI 1.8378770664093453
#define LOG_EVIDENCE (-1.5 * LOG_TWO_PI - 0.5 * log(4) - 0.5 * (14 - 36.0 / 4))

/// The tests' error. A check fails if it is set, unless it is the check for an error.
extern bmi_error* raised;

void check(bool holds, const char* claim, const char* file, int line);

/// Whether the error is of this kind and has these words. It is cleared.
bool took_error(int kind, const char* words);

#define CHECK(claim) check(claim, #claim, __FILE__, __LINE__)
#define CHECK_NEAR(value, expected) CHECK(fabs((value) - (expected)) < 1e-9)
#define CHECK_TEXT(text, expected) CHECK(is_text(text, expected))
#define CHECK_REFUSED(call, words) CHECK(!(call) && took_error(BMI_ERROR_USAGE, words))

bool is_text(const char* text, const char* expected);

/// y = (1, 2, 3).
bmi_data* measurements(void);

bmi_options* options_with(const char* name, const char* value);

/// The posterior mean of one quantity of a model.
double mean_of(const char* quantity, const char* model, const bmi_data* data);

void test_commands(void);
void test_data(void);
void test_density(void);
void test_errors(void);
void test_hosting(void);
