#include "bmi/density.hpp"

#include <algorithm>

#include "capi/inputs.hpp"
#include "capi/list.hpp"

struct bmi_density {
  bmi::Density value;
};

namespace bmi::capi {
namespace {

Density& density_of(bmi_density* density) { return require(density, "density").value; }

List list_of(const bmi_density* handle, const char* name) {
  const Density& density = require(handle, "density").value;
  const List lists[] = {List("coordinates", std::span(density.coordinate_names())),
                        List("quantities", std::span(density.names())),
                        List("notes", std::span(density.notes()))};
  return choose(lists, "list", require_text(name, "list"));
}

void hand_over(const std::vector<double>& numbers, double* first, std::size_t count,
               std::string_view argument) {
  if (count != numbers.size()) {
    refuse("`" + std::string(argument) + "` must have a length of " + std::to_string(numbers.size()) +
           ", not " + std::to_string(count));
  }
  std::ranges::copy(numbers, require_array(first, count, argument).begin());
}

}  // namespace
}  // namespace bmi::capi

using namespace bmi;
using namespace bmi::capi;

bmi_density* bmi_density_new(const bmi_model* model, const bmi_data* data, bmi_error** error) {
  return attempt(error, [&] { return new bmi_density{Density(model_of(model), data_of(data))}; });
}

void bmi_density_free(bmi_density* density) { delete density; }

bmi_density* bmi_density_copy(const bmi_density* density, bmi_error** error) {
  return attempt(error, [&] { return new bmi_density(require(density, "density")); });
}

size_t bmi_density_count(const bmi_density* density, const char* list, bmi_error** error) {
  return attempt(error, [&] { return list_of(density, list).size(); });
}

const char* bmi_density_item(const bmi_density* density, const char* list, size_t index, bmi_error** error) {
  return attempt(error, [&] { return list_of(density, list).at(index); });
}

double bmi_density_log(bmi_density* density, const double* coordinates, double* gradient, size_t dimension,
                       bmi_error** error) {
  return attempt(error, [&] {
    const std::span point = require_array(coordinates, dimension, "coordinates");
    return gradient ? density_of(density).log_density(point, {gradient, dimension})
                    : density_of(density).log_density(point);
  });
}

bool bmi_density_start(bmi_density* density, uint64_t seed, double* coordinates, size_t dimension,
                       bmi_error** error) {
  return attempt(error,
                 [&] { hand_over(density_of(density).start(seed), coordinates, dimension, "coordinates"); });
}

bool bmi_density_coordinates(bmi_density* density, const bmi_data* point, double* coordinates,
                             size_t dimension, bmi_error** error) {
  return attempt(error, [&] {
    hand_over(density_of(density).coordinates(data_of(point)), coordinates, dimension, "coordinates");
  });
}

bool bmi_density_values(bmi_density* density, const double* coordinates, size_t dimension, uint64_t seed,
                        double* values, size_t count, bmi_error** error) {
  return attempt(error, [&] {
    const std::span point = require_array(coordinates, dimension, "coordinates");
    hand_over(density_of(density).values(point, seed), values, count, "values");
  });
}
