// Parses and lowers a model. Whatever follows a line "--- data" is its data file.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "bmi/data.hpp"
#include "bmi/model.hpp"
#include "model/lower.hpp"
#include "tests/fuzz/refusal.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* bytes, std::size_t size) {
  constexpr std::string_view divider = "\n--- data\n";
  const std::string text(bytes, bytes + size);
  const std::size_t end = text.find(divider);
  bmi::fuzz::allowing_refusal([&] {
    const bmi::Model model = bmi::Model::compile(text.substr(0, end));
    bmi::Data data;
    if (end != std::string::npos) data.read(text.substr(end + divider.size()), "data");
    bmi::model::lower(model.program(), data.catalogue());
  });
  return 0;
}
