#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "bmi/error.hpp"
#include "bmi/fit.hpp"
#include "bmi/output.hpp"

// The extension `bmi._core`, whose types are in bmi/_core.pyi. The package's Python code gives it its
// manners.

namespace bmi::python {

namespace nb = nanobind;

struct SharedFit {
  explicit SharedFit(Fit own) : fit(std::make_shared<const Fit>(std::move(own))) {}
  explicit SharedFit(std::shared_ptr<const Fit> shared) : fit(std::move(shared)) {}

  std::shared_ptr<const Fit> fit;
};

/// The texts of one result, by the name of each form. None is made until it is asked for.
struct Texts {
  std::map<std::string, std::function<std::string()>> forms;
};

/// With the forms that every result has.
template <class Result>
Texts texts_of(std::shared_ptr<Result> result) {
  return {{{"table", [result] { return to_table(*result); }},
           {"table_all", [result] { return to_table(*result, {.all = true}); }},
           {"json", [result] { return to_json(*result); }}}};
}

/// Writes to a file descriptor from any thread, and throws `std::system_error`.
Sink sink_to(int descriptor);

/// A `bmi.Error`.
nb::object exception_of(const Error& error);

void bind_commands(nb::module_& module);
void bind_data(nb::module_& module);
void bind_density(nb::module_& module);
void bind_fit(nb::module_& module);
void bind_many(nb::module_& module);

}  // namespace bmi::python
