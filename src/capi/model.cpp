#include "capi/inputs.hpp"

using namespace bmi;
using namespace bmi::capi;

const char* bmi_version() { return version().data(); }

bmi_model* bmi_model_new(const char* text, const char* name, bmi_error** error) {
  return attempt(error, [&] {
    return new bmi_model{Model::compile(require_text(text, "text"), name ? name : "model")};
  });
}

void bmi_model_free(bmi_model* model) { delete model; }
