#include "capi/result.hpp"

#include <algorithm>

#include "capi/list.hpp"

namespace bmi::capi {
namespace {

template <typename Content>
auto columns_of(const Content& content) {
  if constexpr (requires { content.draws; }) {
    return std::span(content.draws.columns);
  } else {
    return std::span<const Draws::Column>();
  }
}
auto columns_of(const LogLikelihood& terms) { return std::span(terms.units); }

template <typename Content>
std::span<const std::string> warnings_of(const Content& content) {
  if constexpr (requires { content.warnings; }) return content.warnings;
  return {};
}

template <typename Content>
std::span<const std::string> notes_of(const Content& content) {
  if constexpr (requires { content.notes; }) return content.notes;
  return {};
}

template <typename Content>
bool is_trusted(const Content& content) {
  if constexpr (requires { content.trusted; }) return content.trusted;
  return true;
}
bool is_trusted(const Calibration& calibration) { return calibration.passed; }
bool is_trusted(const Batch& batch) {
  return std::ranges::all_of(batch.fits, [](const FitOrError& outcome) {
    const Fit* fit = std::get_if<Fit>(&outcome);
    return fit && fit->trusted;
  });
}

List list_of(const bmi_result* result, const char* name) {
  const Batch* batch = require(result, "result").get<Batch>();
  return result->visit_summary([&](const auto& content) {
    const List lists[] = {List("quantities", quantities_of(content)), List("columns", columns_of(content)),
                          List("warnings", warnings_of(content)), List("notes", notes_of(content)),
                          List("fits", batch ? batch->names : std::span<const std::string>())};
    return choose(lists, "list", require_text(name, "list"));
  });
}

const Batch& batch_of(const bmi_result* result) {
  const Batch* batch = require(result, "result").get<Batch>();
  if (!batch) refuse("this result does not come from bmi_run_many or bmi_run_by");
  return *batch;
}

[[noreturn]] void refuse_for_want_of_draws() {
  refuse("this result has no draws", "set the option keep_draws before the call that makes it");
}

}  // namespace

void NameIndex::add(std::string_view name, std::size_t place) const { places_.emplace(name, place); }

std::size_t NameIndex::place_of(std::string_view kind, std::string_view name) const {
  const std::size_t count = places_.count(name);
  if (count == 1) return places_.find(name)->second;
  refuse((count == 0 ? "this result has no " : "this result has more than one ") + std::string(kind) +
             " called '" + std::string(name) + "'",
         count == 0 ? "bmi_result_item lists their names" : "give each model its own name");
}

const Draws& require_draws(const Draws& draws) {
  if (draws.columns.empty()) refuse_for_want_of_draws();
  return draws;
}

Fit signed_copy(Fit fit, const Origin& origin) {
  require_draws(fit.draws);
  sign_draws(fit, origin.is_posterior ? fingerprint(origin.models.front(), origin.data.value) : not_a_fit);
  return fit;
}

}  // namespace bmi::capi

using namespace bmi;
using namespace bmi::capi;

void bmi_result_free(bmi_result* result) { delete result; }

bool bmi_result_trusted(const bmi_result* result) {
  return result && result->visit_summary([](const auto& content) { return is_trusted(content); });
}

const char* bmi_result_method(const bmi_result* result) {
  if (!result) return "";
  return result->visit_summary([](const auto& content) -> const char* {
    if constexpr (requires { content.method; }) return to_string(content.method).data();
    return "";
  });
}

size_t bmi_result_count(const bmi_result* result, const char* list, bmi_error** error) {
  return attempt(error, [&] { return list_of(result, list).size(); });
}

const char* bmi_result_item(const bmi_result* result, const char* list, size_t index, bmi_error** error) {
  return attempt(error, [&] { return list_of(result, list).at(index); });
}

const double* bmi_result_draws(const bmi_result* result, const char* column, size_t* count,
                               bmi_error** error) {
  if (count) *count = 0;
  return attempt(error, [&] {
    return require(result, "result").visit_summary([&](const auto& content) {
      const auto columns = columns_of(content);
      if (columns.empty()) refuse_for_want_of_draws();
      const auto& values = result->columns.find(columns, "column", require_text(column, "column")).values;
      if (count) *count = values.size();
      return values.data();
    });
  });
}

const bmi_result* bmi_result_fit(const bmi_result* result, size_t index, bmi_error** error) {
  return attempt(error, [&] {
    const Batch& batch = batch_of(result);
    const FitOrError& outcome = batch.fits[require_index(index, batch.fits.size(), "fits")];
    if (const Error* failure = std::get_if<Error>(&outcome)) throw *failure;
    return &batch.results[index];
  });
}

const char* bmi_result_label(const bmi_result* result, size_t index, size_t column, bmi_error** error) {
  return attempt(error, [&] {
    const auto& labels = batch_of(result).groups.labels;
    return List("columns", std::span(labels[require_index(index, labels.size(), "fits")])).at(column);
  });
}

const bmi_data* bmi_result_data(const bmi_result* result, bmi_error** error) {
  return attempt(error, [&] {
    if (!require(result, "result").get<SimulatedData>())
      refuse("this result does not come from bmi_simulate_data");
    return &result->origin.data;
  });
}
