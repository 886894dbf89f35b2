#include "check.h"

// With u = log(rate), the density is exp(2u - exp(u)), Jacobian and all.
void test_density(void) {
  bmi_model* model = bmi_model_new("rate ~ gamma(2, 1)\nreport wait = 1 / rate", NULL, &raised);
  bmi_density* first = bmi_density_new(model, NULL, &raised);
  bmi_density* density = bmi_density_copy(first, &raised);
  bmi_density_free(first);
  bmi_model_free(model);

  CHECK(bmi_density_count(density, "coordinates", &raised) == 1);
  CHECK_TEXT(bmi_density_item(density, "quantities", 1, &raised), "wait");

  double u = NAN;
  double slope = NAN;
  CHECK(bmi_density_start(density, 7, &u, 1, &raised));
  CHECK_NEAR(bmi_density_log(density, &u, NULL, 1, &raised), 2 * u - exp(u));

  bmi_data* point = bmi_data_new(&raised);
  bmi_data_set_number(point, "rate", 4, &raised);
  bmi_density_coordinates(density, point, &u, 1, &raised);
  CHECK_NEAR(bmi_density_log(density, &u, &slope, 1, &raised), 2 * log(4) - 4);
  CHECK_NEAR(slope, -2);

  double values[2] = {NAN, NAN};
  bmi_density_values(density, &u, 1, 1, values, 2, &raised);
  CHECK_NEAR(values[0], 4);
  CHECK_NEAR(values[1], 0.25);

  CHECK(bmi_density_log(density, (double[]){NAN}, NULL, 1, &raised) == -INFINITY);
  CHECK_REFUSED(!isnan(bmi_density_log(density, values, NULL, 2, &raised)), "2");
  CHECK_REFUSED(bmi_density_values(density, &u, 1, 1, values, 1, &raised), "a length of 2, not 1");
  CHECK_REFUSED(bmi_density_start(density, 7, NULL, 1, &raised), "NULL");
  bmi_data_free(point);
  bmi_density_free(density);
}
