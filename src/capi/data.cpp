#include <memory>
#include <utility>

#include "capi/inputs.hpp"

struct bmi_frame {
  bmi::DataFrame value;
};

namespace bmi::capi {
namespace {

Data& target(bmi_data* data) { return require(data, "data").value; }
DataFrame& target(bmi_frame* frame) { return require(frame, "frame").value; }

template <typename T>
std::vector<T> copy_of(const T* first, std::size_t count, std::string_view argument) {
  const std::span<const T> items = require_array(first, count, argument);
  return {items.begin(), items.end()};
}

std::vector<std::string> labels_of(const char* const* first, std::size_t count, std::string_view argument) {
  std::vector<std::string> labels;
  for (const char* label : require_array(first, count, argument)) labels.emplace_back(label ? label : "");
  return labels;
}

/// A host's memory. Making one cannot fail, so it is released exactly once whatever else does.
class Loan {
 public:
  Loan(bmi_release_fn release, void* context) : release_(release), context_(context) {}
  Loan(Loan&& other) noexcept : release_(std::exchange(other.release_, nullptr)), context_(other.context_) {}
  ~Loan() {
    if (release_) release_(context_);
  }

  std::shared_ptr<const void> share() { return std::make_shared<Loan>(std::move(*this)); }

 private:
  bmi_release_fn release_;
  void* context_;
};

}  // namespace
}  // namespace bmi::capi

using namespace bmi;
using namespace bmi::capi;

bmi_data* bmi_data_new(bmi_error** error) {
  return attempt(error, [] { return new bmi_data(); });
}

void bmi_data_free(bmi_data* data) { delete data; }

bmi_data* bmi_data_copy(const bmi_data* data, bmi_error** error) {
  return attempt(error, [&] { return new bmi_data{data_of(data)}; });
}

bool bmi_data_read(bmi_data* data, const char* bytes, size_t size, const char* name,
                   const bmi_options* options, bmi_error** error) {
  return attempt(error, [&] {
    target(data).read(bytes_of(bytes, size), require_text(name, "name"), or_defaults(options).reading);
  });
}

bool bmi_data_assign(bmi_data* data, const char* assignments, bmi_error** error) {
  return attempt(error, [&] { target(data).assign(require_text(assignments, "assignments")); });
}

bool bmi_data_set_number(bmi_data* data, const char* name, double value, bmi_error** error) {
  return attempt(error, [&] { target(data).set(require_text(name, "name"), value); });
}

bool bmi_data_set_vector(bmi_data* data, const char* name, const double* values, size_t count,
                         bmi_error** error) {
  return bmi_data_set_array(data, name, values, count, &count, 1, error);
}

bool bmi_data_set_array(bmi_data* data, const char* name, const double* values, size_t count,
                        const size_t* shape, size_t rank, bmi_error** error) {
  return attempt(error, [&] {
    target(data).set(require_text(name, "name"), copy_of(values, count, "values"),
                     copy_of(shape, rank, "shape"));
  });
}

bool bmi_data_set_labels(bmi_data* data, const char* name, const char* const* labels, size_t count,
                         bmi_error** error) {
  return attempt(error,
                 [&] { target(data).set(require_text(name, "name"), labels_of(labels, count, "labels")); });
}

bool bmi_data_borrow(bmi_data* data, const char* name, const double* values, size_t count,
                     const size_t* shape, size_t rank, bmi_release_fn release, void* context,
                     bmi_error** error) {
  Loan loan(release, context);
  return attempt(error, [&] {
    target(data).set(require_text(name, "name"), require_array(values, count, "values"),
                     copy_of(shape, rank, "shape"), loan.share());
  });
}

bool bmi_data_add_frame(bmi_data* data, const bmi_frame* frame, bmi_error** error) {
  return attempt(error, [&] { target(data).add(require(frame, "frame").value); });
}

bmi_frame* bmi_frame_new(const char* name, bmi_error** error) {
  return attempt(error, [&] { return new bmi_frame{DataFrame(require_text(name, "name"))}; });
}

void bmi_frame_free(bmi_frame* frame) { delete frame; }

bool bmi_frame_add_numbers(bmi_frame* frame, const char* header, const double* values, size_t rows,
                           bmi_error** error) {
  return attempt(error,
                 [&] { target(frame).add(require_text(header, "header"), copy_of(values, rows, "values")); });
}

bool bmi_frame_add_labels(bmi_frame* frame, const char* header, const char* const* labels, size_t rows,
                          bmi_error** error) {
  return attempt(
      error, [&] { target(frame).add(require_text(header, "header"), labels_of(labels, rows, "labels")); });
}

bool bmi_frame_add_factor(bmi_frame* frame, const char* header, const int32_t* codes, size_t rows,
                          const char* const* levels, size_t level_count, bool is_ordered, bmi_error** error) {
  return attempt(error, [&] {
    target(frame).add(require_text(header, "header"), Categorical{labels_of(levels, level_count, "levels"),
                                                                  copy_of(codes, rows, "codes"), is_ordered});
  });
}

bool bmi_frame_borrow(bmi_frame* frame, const char* header, const double* values, size_t rows,
                      bmi_release_fn release, void* context, bmi_error** error) {
  Loan loan(release, context);
  return attempt(error, [&] {
    target(frame).add(require_text(header, "header"), require_array(values, rows, "values"), loan.share());
  });
}
