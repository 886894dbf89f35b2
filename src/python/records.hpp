#pragma once

#include <nanobind/nanobind.h>

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "bmi/calibrate.hpp"
#include "bmi/compare.hpp"
#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/layout.hpp"
#include "bmi/options.hpp"

// The API's structs as plain Python values: a dict for each, by the names of its fields. Reading one skips
// the keys that it does not know and keeps the defaults of those that it lacks, so pickles outlive releases.

namespace bmi::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, as in the excerpt of a bad file, become U+FFFD.
nb::object text(std::string_view utf8);

/// A NumPy array that takes over the values.
nb::object array(std::vector<double> values);

/// Defined for the types that records.cpp lists.
template <class T>
nb::object record_of(const T& value);
template <class T>
T from_record(nb::handle record);

nb::object field_of(const Fit& fit, std::string_view name);

/// All but the values of the draws.
Fit figures_of(const Fit& fit);

}  // namespace bmi::python
