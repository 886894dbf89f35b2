#pragma once

#include "bmi/calibrate.hpp"
#include "bmi/compare.hpp"
#include "bmi/data.hpp"
#include "bmi/memory.hpp"
#include "bmi/model.hpp"
#include "bmi/options.hpp"
#include "bmi/output.hpp"
#include "capi/boundary.hpp"

// The handles that commands take.

struct bmi_model {
  bmi::Model value;
};

struct bmi_data {
  bmi::Data value;
};

/// The options of every command. Each reads those that apply to it.
struct bmi_options {
  bmi::Options fitting;
  bmi::ReadOptions reading;
  bmi::TableOptions table;
  bmi::CompareOptions comparing;
  bmi::CalibrateOptions calibration;  ///< Its `simulation` is for simulating, too.
};

namespace bmi::capi {

inline const Model& model_of(const bmi_model* model) { return require(model, "model").value; }

inline Data data_of(const bmi_data* data) { return data ? data->value : Data(); }

inline std::string bytes_of(const char* bytes, std::size_t size) {
  const std::span<const char> given = require_array(bytes, size, "bytes");
  std::string copy;
  reserve_large(copy, size);
  copy.append(given.data(), size);
  return copy;
}

const bmi_options& or_defaults(const bmi_options* options);

}  // namespace bmi::capi
