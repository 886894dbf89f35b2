#include "reading.hpp"

using namespace bmi;
using namespace bmi::testing;
using Texts = std::vector<std::string>;

TEST_CASE("JSON holds scalars and rectangular arrays") {
  CHECK(column_y(R"({"y": 3})")->shape().empty());
  CHECK(column_y(R"({"y": [[], []]})")->shape() == Shape{2, 0});
  const data::ColumnPtr matrix = column_y(R"( {"N": 2, "y": [[1, 2, 3], [4, 5, -6e-1]]} )");
  CHECK(matrix->shape() == Shape{2, 3});
  CHECK(numbers_in(matrix) == "1 2 3 4 5 -0.6");
  CHECK(matrix->table() == nullptr);
  CHECK(read_y(R"({"y": [true, false, null, NaN, "NaN", "Inf", "-Inf", -Infinity]})") ==
        "1 0 nan nan nan inf -inf -inf");
}

TEST_CASE("JSON labels keep their spelling") {
  CHECK(column_y(R"({"y": [9007199254740993, 9007199254740992]})")->labels().levels ==
        Texts{"9007199254740992", "9007199254740993"});
  CHECK(column_y(R"({"y": ["\u00e9", "é", "\ud83d\ude00", "a\"b", "NA"]})")->labels().levels ==
        Texts{"NA", "a\"b", "é", "\U0001F600"});
}

TEST_CASE("an array of records is a table") {
  const std::string records = R"([{"g": "a"}, {"y": 2, "g": "b"}, {"g": "c", "y": null}, {"y": 4}, {}])";
  CHECK(read_y(records) == "nan 2 nan 4 nan");
  CHECK(column_y(records)->table() != nullptr);
}

TEST_CASE("a flaw in a key that the model does not use is harmless") {
  CHECK(read_y(R"({"about": {"by": ["a", {}]}, "ragged": [[1], [2, 3]], "y": 1})") == "1");
}

TEST_CASE("bad JSON is refused at its place") {
  check_refusals({
      {"{\"y\": [[1, 2],\n [3]]}", "2:2", "not rectangular"},
      {R"({"y": [1, [2]]})", "1:11", "not rectangular"},
      {R"({"y": [[1], 2]})", "1:13", "not rectangular"},
      {R"({"y": {"a": 1}})", "1:7", "object"},
      {R"({"y": [1, "two"]})", "1:11", "'two'"},
      {R"({"y": [1 2]})", "1:10", "expected ',' or ']'"},
      {R"({"y": [1, NA]})", "1:11", "null"},
      {R"({"y": [1, 2)", "1:7", "never closed"},
      {R"({"y": "a})", "1:7", "not closed"},
      {R"({"y": "\ud83d"})", "1:7", "escape"},
      {R"({'y': 1})", "1:2", "double quotes"},
      {"// by hand\n{\"y\": 1}", "1:1", "no comments"},
      {"{\"y\": 1}\n{\"y\": 2}", "2:1", "one array"},
      {R"([{"y": 1, "y": 2}])", "1:11", "twice"},
      {"[1, 2]", "1:2", "record"},
      {format("{{\"y\": {}", std::string(100'000, '[')), "1:106", "nested too deeply"},
  });
}

TEST_CASE("values are assigned as text") {
  Data data;
  data.assign("n=4, arm=low dose,y=[[1.2, NA],[-3,4]],theta[A]=1,u[1,2]=0.5,g=[a,\"b,c\"]").assign("n=5");
  const data::Catalogue& catalogue = data.catalogue();
  CHECK(numbers_in(catalogue.find("n")) == "5");
  CHECK(catalogue.find("arm")->labels().levels == Texts{"low dose"});
  CHECK(catalogue.find("y")->shape() == Shape{2, 2});
  CHECK(numbers_in(catalogue.find("y")) == "1.2 nan -3 4");
  CHECK(numbers_in(catalogue.find("theta[A]")) == "1");
  CHECK(numbers_in(catalogue.find("u[1,2]")) == "0.5");
  CHECK(catalogue.find("g")->labels().levels == Texts{"a", "b,c"});
}

TEST_CASE("a bad assignment changes nothing") {
  Data data;
  for (const char* text : {"", "n", "=1", "n=", "n=1,5", "n=1,5,m=2", "n=1,y=[1,2", "y=[[1],2]"}) {
    INFO(std::string(text));
    CHECK_THROWS_AS(data.assign(text), Error);
  }
  CHECK_THROWS_AS(data.set("y", {1, 2, 3}, {2, 2}), Error);
  CHECK(data.catalogue().columns().empty());
}
