#include <array>
#include <cmath>
#include <cstdlib>
#include <numeric>

#include "base/allowance.hpp"
#include "base/deadline.hpp"
#include "base/hash.hpp"
#include "bmi/options.hpp"
#include "data/csv/table.hpp"
#include "reading.hpp"

using namespace bmi;
using namespace bmi::testing;

namespace {

/// A table whose columns are named c0, c1, …
template <typename CellAt>
std::string table_of(std::size_t rows, std::size_t columns, CellAt cell_at) {
  std::string text;
  for (std::size_t row = 0; row <= rows; ++row) {
    for (std::size_t column = 0; column < columns; ++column) {
      text += row == 0 ? format("c{}", column) : cell_at(row - 1, column);
      text += column + 1 < columns ? ',' : '\n';
    }
  }
  return text;
}

}  // namespace

TEST_CASE("long numbers are correctly rounded, even next to halfway between two doubles") {
  std::vector<std::string> cells;
  for (std::uint64_t i = 0; i < 4000; ++i) {
    const double x = std::ldexp(static_cast<double>(hash_mix(i, 1)), static_cast<int>(i % 70) - 90);
    const long double halfway = (static_cast<long double>(x) + std::nextafter(x, 0.0)) / 2;
    cells.insert(cells.end(), {format("{}", x), format("{:.{}e}", -x, i % 20), format("{:.19g}", halfway),
                               format("{}", (std::uint64_t{1} << 53) + i)});
  }
  const Data data = Data().read(table_of(cells.size(), 1, [&](auto row, auto) { return cells[row]; }), "d");
  std::vector<double> expected;
  for (const std::string& cell : cells) expected.push_back(std::strtod(cell.c_str(), nullptr));
  CHECK(data.catalogue().find("c0")->numbers()->copy() == expected);
}

TEST_CASE("cells of every spelling keep their places, at every offset in a line") {
  constexpr std::array spellings{"{}", "\"{}\"", " {} ", " \"{}\"", "+{}"};
  constexpr std::array notes{"plain", "\"a, b\"", "\"two\nlines\"", "\"say \"\"so\"\"\"", "5\" nail", ""};
  constexpr std::size_t rows = 3000;
  const auto cell_at = [&](std::size_t row, std::size_t column) -> std::string {
    const std::uint64_t choice = row % 1000 < 700 ? 0 : hash_mix(row, column);
    if (column == 0)
      return format("{}\"{}\"", choice % 7 == 1 ? "# note\n\n" : "", std::string(1 + row % 150, 'x'));
    if (column == 2) return notes[choice % notes.size()];
    std::string cell = spellings[choice % spellings.size()];
    return cell.replace(cell.find("{}"), 2, format("{}", row * column));
  };
  const Data data = Data().read(table_of(rows, 4, cell_at), "d");
  const Values matrix =
      data::side_by_side(std::array{data.catalogue().find("c3"), data.catalogue().find("c1")});
  std::vector<double> expected;
  for (double row = 0; row < rows; ++row) expected.insert(expected.end(), {3 * row, row});
  CHECK(matrix->copy() == expected);
  CHECK(data.catalogue().find("c0")->labels().levels.size() == 150);
  CHECK(data.catalogue().find("c2")->labels().levels ==
        std::vector<std::string>{"5\" nail", "a, b", "plain", "say \"so\"", "two\nlines"});
}

TEST_CASE("lines inside quotes are not taken for rows, wherever the text is divided among threads") {
  std::string like_rows = "\"\n";
  for (int line = 0; line < 200'000; ++line) like_rows += "-1,x\n";
  like_rows += '"';
  constexpr std::size_t rows = 200'000;
  const auto cell_at = [&](std::size_t row, std::size_t column) {
    if (column == 1) return row == 1000 ? like_rows : std::string("x");
    return format("{}{}", row == 150'000 ? "\n" : "", row);
  };
  const std::string text = table_of(rows, 2, cell_at);
  std::vector<double> expected(rows);
  std::iota(expected.begin(), expected.end(), 0);
  for (const int threads : {1, 3}) {
    const data::ColumnPtr column = Data().read(text, "d", {.threads = threads}).catalogue().find("c0");
    CHECK(data::side_by_side(std::array{column})->copy() == expected);
    REQUIRE(column->gap());
    CHECK(column->gap()->line == 350'003);
  }
}

TEST_CASE("the first cell that is not a number is the one reported, by any number of threads") {
  const auto cell_at = [](std::size_t row, std::size_t column) {
    return std::string(column == 70 && row >= 1700 && row % 100 == 0 ? "1x" : "1");
  };
  const std::string text = table_of(4000, 100, cell_at);
  for (const int threads : {1, 3}) {
    const Data data = Data().read(text, "d", {.threads = threads});
    const std::vector<data::ColumnPtr> columns = data.catalogue().columns();
    check_says(outcome_of([&] { return format("{}", data::side_by_side(columns)->size()); }),
               "d:1702:141: 'c70' holds '1x'");
    CHECK(columns[70]->labels().levels == std::vector<std::string>{"1", "1x"});
    for (std::size_t column = 0; column < 30; ++column) CHECK(columns[column]->labels().levels.size() == 1);
    CHECK(columns[71]->numbers()->copy() == std::vector<double>(4000, 1));
  }
}

TEST_CASE("an array in the caller's memory is kept alive by its owner") {
  auto values = std::make_shared<std::vector<double>>(std::vector<double>{1, 2, 2, 4});
  const std::weak_ptr<std::vector<double>> watch = values;
  Data data;
  data.set("y", *values, {2, 2}, values);
  CHECK_THROWS_AS(data.set("z", *values, {3}, values), Error);
  values.reset();
  CHECK(numbers_in(data.catalogue().find("y")) == "1 2 2 4");
  CHECK(data.catalogue().find("y")->labels().codes == Positions{0, 1, 1, 2});
  data = {};
  CHECK(watch.expired());
}

TEST_CASE("converting a table hears a request to stop, and can be done afterwards") {
  const Data data = Data().read(table_of(100, 2, [](auto row, auto) { return format("{}", row); }), "d");
  const data::ColumnPtr column = data.catalogue().find("c1");
  {
    const std::stop_source source;
    const Allowance allowance({.stop = source.get_token()});
    source.request_stop();
    CHECK_THROWS_AS(column->numbers(), Stopped);
    CHECK_THROWS_AS(column->labels(), Stopped);
  }
  CHECK(column->numbers()->back() == 99);
  CHECK(column->labels().levels.size() == 100);
}
