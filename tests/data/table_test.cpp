#include <array>
#include <cstdlib>

#include "base/hash.hpp"
#include "base/parallel.hpp"
#include "reading.hpp"

using namespace bmi;
using namespace bmi::testing;
using Texts = std::vector<std::string>;

TEST_CASE("a table means the same however it was saved") {
  for (const char* text : {
           "g,y\na,1.5\nb,-2\n",
           "\uFEFFy,g\r\n1.5,a\r\n-2,b",
           "g,y\ra,1.5\rb,-2\r",
           "g;y\na;1,5\nb;-2\n",
           "w, kg;y\n1,1;1,5\n2,2;-2,0\n",
           "g\ty\na, b\t1.5\nc, d\t-2\n",
           "g,y\na;b,1.5\nc;d,-2\n",
           "sep=;\ny\n1,5\n-2\n",
           "\"g\",\"y\"\n\"a \"\"x\"\",\nb,9\",\"1.5\"\n5\" nail, \"-2\" \n",
           "g, y \na,\u00A01.5 \nb,  \u22122\n",
           "g,y\na,+15e-1\nb,-2.\n",
           "\n# it's \"odd\ng,y\n\na,1.5\n,\n# a,9\n#note,\nb,-2\n,,\n",
           "Survey,,\nYear:,2024,\n,,\ng,h,y\na,c,1.5\nb,d,-2\n",
           "Survey of a, b, c\ng,y\na,1.5\nb,-2\n",
           "Survey, autumn\n\ng,y\na,1.5\nb,-2\n",
           "Survey\n\ny\n1.5\n-2\n",
           "Survey,,\ny,2019,2020\n1.5,1,2\n-2,3,4\n",
           "g,y,,\na,1.5,,\nb,-2,,\n",
           "g,y\na,1.5,\nb,-2,\n",
           "g,y,\na,1.5\nb,-2\n",
           "g,y,\na,1.5,checked\nb,-2,\n",
           "g,y,\n\"a\",\"1.5\",\"checked\"\nb,-2,\n",
           ",y\na,1.5\nb,-2\n",
           "#id,y\na,1.5\nb,-2\n",
           "# y,x\n1.5,0\n-2,0\n",
           "g,y\nnone,1.5\nall,-2\n",
           "g,y\na,1.5\n,-2\n",
           "g,y\n\"#1\",1.5\n\"Total\",-2\n",
       }) {
    INFO(std::string(text));
    CHECK(read_y(text) == "1.5 -2");
  }
}

TEST_CASE("a table of the wrong shape is refused at its place") {
  check_refusals({
      {"g,y\na,1\nb,6,1\nc,2\n", "3:5", "3 cells, but the header has 2"},
      {"g,y\na,1,5\nb,6,1\n", "2:5", "3 cells"},
      {"y,g\n1,a\n6,1,\n2,b\n", "3:5", "3 cells"},
      {"g,y\na,1,\nb,6,1\nc,2,\n", "3:5", "3 cells"},
      {"y\n1,5\n2,5\n", "2:3", "decimal point"},
      {"g,y\na,1\nb\nc,2\n", "3:2", "1 cell"},
      {"g,y\n\"a,1\nb,2\n", "2:1", "quote is not closed"},
      {"g,y\n\"a,1\n\"b\",2\n", "2:1", "quote is not closed"},
      {"g,y\na,1\n#2,5\n", "3:1", "a row or a comment"},
      {"g,y\na,1\nb,2\nTotal,3\n", "4:1", "sum up the others"},
      {"g,y\na,1\nb,2\nMean,1.5\n", "4:1", "sum up the others"},
      {"g,y\na,1\nb,2\nAll,3\n", "4:1", "sum up the others"},
      {"g;y\na;1\nb;2\nc;2\nOverall;1,67\n", "5:1", "sum up the others"},
      {"g,y\na,1\nb,2\nc,4\n,7\n", "5:1", "sums of the others"},
      {"g\ty\n\"1\"\ta\t1\n", "2:7", "row.names"},
      {"g,y\n", "1:1", "no rows"},
      {"1,2\n3,4\n", "1:1", "header"},
      {"\n\n", "0:0", "no data"},
  });
}

TEST_CASE("a cell that is not plainly a number is refused at its place") {
  check_refusals({
      {"g,y\né,6.1kg\n", "2:3", "'6.1kg'"},
      {"g,y\na,\"1,234\"\n", "2:4", "two different numbers"},
      {"g;y\na;1,234\nb;7\n", "2:3", "two different numbers"},
      {"g;y\na;1.234\nb;7\n", "2:3", "two different numbers"},
      {"g;y\na;1,5\nb;1.234\n", "3:3", "two different numbers"},
      {"x\ty\n1,5\t1.234\n", "2:5", "two different numbers"},
      {"g;y\na;1,5\nb;2.5\n", "3:3", "one decimal mark"},
      {"g;y\na;1.234,5\n", "2:3", "thousands separators"},
      {"g,y\na,1 234\n", "2:3", "thousands separators"},
      {"g,y\na,(5)\n", "2:3", "minus"},
      {"g,y\na,nan\n", "2:3", "--missing"},
      {"g,y\na,\"NA\"\n", "2:4", "label"},
      {"g,y\n,kg\na,1\n", "2:2", "gives the units"},
      {"g,y\na,1\ng,y\n", "3:3", "repeats the header"},
      {"g,y\na,1e999\n", "2:3", "1e308"},
      {"g,y\na,+-1\n", "2:3", "not a number"},
  });
  CHECK(read_y(format("y\n{}x\n", std::string(1'000'000, '7'))).size() < 300);
}

TEST_CASE("other numbers settle a doubtful decimal mark") {
  CHECK(read_y("g;y\na;1,234\nb;0,500\n") == "1.234 0.5");
  CHECK(read_y("x;y\n2,5;1,234\n") == "1.234");
  CHECK(read_y("x;y\n2.5;1.234\n") == "1.234");
  CHECK(read_y("x\ty\na\t1.234\n") == "1.234");
}

TEST_CASE("missing values and truth values") {
  CHECK(read_y("g,y\na,\nb,NA\nc,NaN\nd,N/A\ne,\"\"\nf,TRUE\ng,false\n") == "nan nan nan nan nan 1 0");
  CHECK(read_y("g,y\n\na,NA\n\nb,1\n") == "nan 1");
  CHECK(read_y("y\n-999\n-999.0\n#N/A\n3\n", {.missing = {"-999", "#N/A"}}) == "nan nan nan 3");
}

TEST_CASE("only an empty row between two others is a gap") {
  CHECK_FALSE(column_y("y\n\n1\n2\n\n")->gap());
  CHECK_FALSE(column_y("y\r\r\n1\r\r\n2\r\r\n")->gap());
  CHECK(column_y("y\n1\n\n2\n\n3\n")->gap().value().line == 3);
}

TEST_CASE("levels are as written, and sorted by value or by code point") {
  const data::Labels text = column_y("y\né\nb\n\"NA\"\nNA\n10\nb\n\"a \"\"x\"\"\"\n")->labels();
  CHECK(text.levels == Texts{"10", "NA", "a \"x\"", "b", "é"});
  CHECK(text.codes == Positions{4, 3, 1, -1, 0, 3, 2});

  const data::Labels ids = column_y("y\n9007199254740993\n10\n007\n9007199254740992\n")->labels();
  CHECK(ids.levels == Texts{"007", "10", "9007199254740992", "9007199254740993"});
  CHECK(ids.numbers[0] == 7);
}

TEST_CASE("an encoding is stated and never guessed") {
  const std::string western = "y\nM\xFCnster\n\x80\n";
  check_refusals({{western, "2:2", "--encoding"}});
  CHECK(column_y(western, {.encoding = "windows-1252"})->labels().levels == Texts{"Münster", "€"});
  CHECK(read_y(std::string("\xFF\xFEy\0\n\0"
                           "7\0",
                           8),
               {.encoding = "utf-16"}) == "7");
  check_says(read_y("y\n1\n", {.encoding = "no-such"}), "not known");
}

TEST_CASE("numbers are read as strtod reads them, by any number of threads") {
  constexpr std::size_t rows = 20'000;
  std::string text = "y\n";
  std::vector<double> expected;
  for (std::uint64_t row = 0; row < rows; ++row) {
    std::string digits = format("{:020}", hash_mix(row, 1)).substr(row % 20);
    digits.insert(hash_mix(row, 2) % (digits.size() + 1), 1, '.');
    const std::string cell = format("{}{}", row % 3 == 0 ? "-" : "", digits);
    text += format("{}\n", cell);
    expected.push_back(std::strtod(cell.c_str(), nullptr));
  }
  const data::ColumnPtr column = column_y(text);
  std::array<Values, 4> results;
  parallel_for(results.size(), 4, [&](std::size_t i) { results[i] = column->numbers(); });
  REQUIRE(results[0]);
  CHECK(results[0]->copy() == expected);
  for (const Values& result : results) CHECK(result == results[0]);
}

TEST_CASE("any run of marks is read or refused") {
  constexpr std::array parts = {"y",  "y", "1", "2.5", ",", ",", ";",       "\t", "\n", "\n", "\n",  "\r",
                                "\"", "#", " ", "NA",  "[", "]", "{\"y\":", "}",  "\\", "é",  "sep="};
  std::uint64_t state = 1;
  for (int trial = 0; trial < 10'000; ++trial) {
    std::string text;
    for (int i = 0; i <= trial % 16; ++i) text += parts[(state = hash_mix(state, 1)) % parts.size()];
    INFO(text);
    CHECK(read_y(text).find("internal error") == std::string::npos);
  }
}

TEST_CASE("accents are joined to their letters") {
  const std::vector<std::string> joined{"Caf\u00E9", "\uD55C"};
  CHECK(column_y("y\nCafe\u0301\n\u1112\u1161\u11AB\nCaf\u00E9\n")->labels().levels == joined);
  CHECK(column_y(R"({"y": ["Cafe\u0301", "\ud55c"]})")->labels().levels == joined);
  CHECK(Data().read("e\u0301,x\n1,2\n", "d").catalogue().find("\u00E9"));
}
