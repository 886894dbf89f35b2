#include <algorithm>

#include "reading.hpp"

using namespace bmi;
using namespace bmi::testing;
using data::Request;
using Statements = std::vector<std::vector<Request>>;

namespace {

Request named(const std::string& name) { return {.name = name, .headers = {name}}; }
Request outcome(const std::string& name) { return {.name = name, .headers = {name}, .is_outcome = true}; }
Request with_default(const std::string& name) { return {Request::Kind::optional, name, {name}}; }
Request matrix(std::vector<std::string> headers) { return {Request::Kind::columns, "X", std::move(headers)}; }

/// The numbers that each request binds, or the error.
std::string bound(const Data& data, const Statements& statements) {
  return outcome_of([&] {
    std::vector<std::string> requests;
    for (const data::Binding& binding : data.catalogue().bind(statements)) {
      for (const std::vector<data::ColumnPtr>& columns : binding) {
        std::vector<std::string> values(columns.size());
        std::ranges::transform(columns, values.begin(), numbers_in);
        requests.push_back(join(values, " "));
      }
    }
    return join(requests, "|");
  });
}

Data table(const std::string& text) { return Data().read(text, "a.csv"); }

}  // namespace

TEST_CASE("a header matches exactly, else by a unique spelling that no other name takes") {
  CHECK(bound(table("Y,y\n1,2\n"), {{named("y"), named("Y")}}) == "2|1");
  CHECK(bound(table("x, WEIGHT \n1,2\n"), {{named("weight")}}) == "2");
  CHECK(bound(table("x,x,y\n1,2,3\n"), {{named("y")}}) == "3");
  check_says(bound(table("Ab,AB\n1,2\n"), {{named("ab")}}), "more than one");
  check_says(bound(table("y,y\n1,2\n"), {{named("y")}}), "header of its own");
  check_says(bound(table("N\n1\n"), {{named("n")}, {named("N")}}), "taken by 'N'");
  check_says(bound(table("weight\n1\n"), {{named("wieght")}}), "did you mean 'weight'");
  check_says(bound(table("x y\n1 2\n"), {{named("y")}}), "read as one column");
  check_says(bound(Data(), {{named("y")}}), "no data for 'y'");
}

TEST_CASE("inline data is replaced only under exactly its name") {
  CHECK(bound(table("K,n\n1,2\n"), {{with_default("k"), with_default("n")}}) == "|2");
}

TEST_CASE("patterns keep the order written and skip outcomes") {
  const Data data = table(",pc2,y,pc1,age\n0,1,2,3,4\n");
  CHECK(bound(data, {{matrix({"age", "pc*"})}}) == "4 1 3");
  CHECK(bound(data, {{matrix({"age", "*"})}, {outcome("y")}}) == "4 1 3|2");
  CHECK(bound(data, {{matrix({"*"}), named("y")}}) == "1 2 3 4|2");
  CHECK(bound(data, {{matrix({"*c*1"})}}) == "3");
  check_says(bound(data, {{matrix({"pc*c1"})}}), "no header matches");
  check_says(bound(data, {{matrix({"y*"}), outcome("y")}}), "only outcomes");
  check_says(bound(table("x1,x1\n1,2\n"), {{matrix({"x*"})}}), "more than one");
}

TEST_CASE("a statement reads from the one file that has all its names") {
  const Data data = table("key,y\n1,2\n").read("key,u\n3,4\n", "b.csv");
  CHECK(bound(data, {{named("key"), named("y")}, {{.name = "id", .headers = {"key"}}, named("u")}}) ==
        "1|2|3|4");
  CHECK(bound(data, {{named("y"), named("u")}}) == "2|4");
  check_says(bound(data, {{named("key")}}), "both a.csv and b.csv");
}

TEST_CASE("a given value wins over the files, and copies are independent") {
  const Data original = table("x,y\n1,2\n");
  Data changed = original;
  changed.set("y", {7, 8});
  CHECK(bound(changed, {{outcome("y"), matrix({"*"})}}) == "7 8|1");
  CHECK(bound(original, {{named("y")}}) == "2");
  CHECK(changed.catalogue().find("y")->labels().levels == std::vector<std::string>{"7", "8"});
}

TEST_CASE("the hashes of the inputs follow their contents") {
  const auto hash = [](const Data& data) { return data.catalogue().inputs().back().hash; };
  CHECK(hash(table("y\n1\n")) == hash(table("y\n1\n")));
  CHECK(hash(table("y\n1\n")) != hash(table("y\n2\n")));
  CHECK(hash(Data().set("n", 4)) == hash(Data().assign("n=4")));
  CHECK(hash(Data().set("n", 4)) != hash(Data().set("n", 5)));
}

TEST_CASE("a large table is converted whole when its columns are shared among threads") {
  constexpr std::size_t rows = 100'001;
  std::string text = "a,g,b\n";
  std::vector<double> counting(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    counting[row] = static_cast<double>(row);
    text += format("{0},{1},\"{0}\"\n", row, row + 1 < rows ? "1" : "x");
  }
  const auto columns =
      Data().read(text, "d", {.threads = 2}).catalogue().bind(Statements{{matrix({"*"})}})[0][0];
  CHECK(columns[0]->numbers()->copy() == counting);
  CHECK(columns[1]->why_not_numbers().where.line == rows + 1);
  CHECK(columns[2]->numbers()->copy() == counting);
}
