// Reads a CSV, TSV or JSON file, and asks each column for all that a model might.

#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>

#include "bmi/data.hpp"
#include "data/catalogue.hpp"
#include "tests/fuzz/refusal.hpp"

namespace {

void require(bool holds, const char* promise) {
  if (!holds) throw std::logic_error(promise);
}

void examine(const bmi::data::Column& column) {
  const std::size_t cells = bmi::size_of(column.shape());
  if (const bmi::Values numbers = column.numbers()) {
    require(numbers->size() == cells, "each cell has a number");
  } else {
    require(!column.why_not_numbers().message.empty(), "a column says why it is not numbers");
  }
  if (cells > 0) column.locate(cells - 1);
  column.gap();
  const bmi::data::Labels labels = column.labels();
  require(labels.codes.size() == cells, "each cell has a label");
  for (const auto code : labels.codes)
    require(code >= -1 && code < std::ssize(labels.levels), "each label is a level");
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  bmi::Data data;
  bmi::fuzz::allowing_refusal([&] { data.read({bytes, bytes + size}, "data"); });
  for (const bmi::data::ColumnPtr& column : data.catalogue().columns()) {
    bmi::fuzz::allowing_refusal([&] { examine(*column); });
  }
  return 0;
}
