#include <doctest/doctest.h>

#include <cstdlib>
#include <fstream>

#include "bmi/error.hpp"
#include "bmi/output.hpp"
#include "tests/model/lowered.hpp"

namespace {

/// An entry of the catalogue: "=== title", a model, any "--- data" sections, and "--- says" with the message.
struct Entry {
  std::string title;
  std::string model;
  std::vector<std::string> files;
  std::string says;
};

constexpr const char* catalogue = "tests/model/diagnostics.txt";

std::vector<Entry> read_catalogue() {
  std::vector<Entry> entries;
  std::ifstream in(catalogue);
  std::string* section = nullptr;
  for (std::string line; std::getline(in, line);) {
    if (line.starts_with("=== ")) {
      section = &entries.emplace_back(Entry{line.substr(4)}).model;
    } else if (line == "--- data") {
      section = &entries.back().files.emplace_back();
    } else if (line == "--- says") {
      section = &entries.back().says;
    } else if (!line.empty()) {
      *section += line + '\n';
    }
  }
  return entries;
}

std::string message_of(const Entry& entry) {
  try {
    bmi::test::Lowered(entry.model, entry.files);
  } catch (const bmi::Error& error) {
    return bmi::to_text(error.diagnostic());
  }
  return {};
}

}  // namespace

// After changing a message, run this with BMI_UPDATE_EXPECTED=1 and read the difference.
TEST_CASE("each bad model gets its message") {
  const std::vector<Entry> entries = read_catalogue();
  REQUIRE(!entries.empty());
  std::string updated;
  for (const Entry& entry : entries) {
    INFO(entry.title);
    const std::string message = message_of(entry);
    CHECK(!message.empty());
    CHECK(message == entry.says);
    updated += (updated.empty() ? "=== " : "\n=== ") + entry.title + '\n' + entry.model;
    for (const std::string& file : entry.files) updated += "--- data\n" + file;
    updated += "--- says\n" + message;
  }
  if (std::getenv("BMI_UPDATE_EXPECTED")) std::ofstream(catalogue) << updated;
}
