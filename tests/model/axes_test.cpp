#include <doctest/doctest.h>

#include "tests/model/lowered.hpp"

using namespace bmi::test;
using doctest::Approx;

namespace {

const std::string homes =
    "county,region,soil,age,y\n"
    "Pine,north,1.5,10,0.9\n"
    "Aitkin,south,2,2,1.2\n"
    "Pine,north,1.5,2,-0.3\n"
    "Cook,north,-0.5,10,0.4\n";

}  // namespace

TEST_CASE("elements are named by their sorted labels") {
  const Lowered model(R"(
    data county, age
    data X = columns("soil", "y")
    a[county] ~ normal(0, 1)
    c[age, 1..2] ~ normal(0, 1)
    b[cols(X)] ~ normal(0, 1)
    u[age] ~ dirichlet([1, 1])
    report r = a["Cook"] > 0
  )",
                      {homes});
  CHECK(model.names() == Names{"a[Aitkin]", "a[Cook]", "a[Pine]", "c[2,1]", "c[2,2]", "c[10,1]", "c[10,2]",
                               "b[soil]", "b[y]", "u[2,1]", "u[2,2]", "u[10,1]", "u[10,2]", "r"});
}

TEST_CASE("an index on a level axis is a label") {
  CHECK(Lowered("data age\nm[age] ~ flat()\nreport r = [m[2], m[10]]", {homes}).last({5, 6}) ==
        Numbers{5, 6});
  CHECK(Lowered("data id\nm[id] ~ flat()\nreport r = m[2]", {"id\n002\n001\n"}).last({5, 6}) == Numbers{6});
  const Lowered long_ids("data a, b\nm[a] ~ flat()\nreport r = m[b] * (a == b)",
                         {"a,b\n9007199254740992,9007199254740993\n9007199254740993,9007199254740993\n"});
  CHECK(long_ids.last({5, 6}) == Numbers{0, 6});
}

TEST_CASE("labels that differ only in letter case stay apart, and the result says so") {
  const Lowered model("data g\nm[g] ~ flat()", {"g\nnorth\nNorth\n"});
  CHECK(model.names() == Names{"m[North]", "m[north]"});
  CHECK(model.model.notes ==
        Names{"'North' and 'north' are separate levels of g. If they mean the same, write them alike."});
}

TEST_CASE("two columns pair up row by row") {
  CHECK(Lowered("data region, age\nc[region, age] ~ flat()\nreport r = c[region, age]", {homes})
            .last({1, 2, 3, 4}) == Numbers{2, 3, 1, 2});
}

TEST_CASE("a statement about levels may use values that are constant within each") {
  const Lowered model(R"(
    data county, region, soil
    g ~ flat()
    r[region] ~ flat()
    level[county] ~ flat()
    per_row = g * soil
    report m[county] = r[region] + per_row + level
  )",
                      {homes});
  CHECK(model.last({2, 10, 20, 100, 200, 300}) == Numbers{124, 209, 313});
  CHECK(Lowered("data region, age\nreport c[region, age] = 2 * age", {homes}).last() ==
        Numbers{4, 20, 4, 20});
}

TEST_CASE("loops and comprehensions over levels keep the axis") {
  const std::string expected_names[] = {"t[Aitkin]", "t[Cook]", "t[Pine]"};
  for (const std::string statement : {"report t = [sum(age[county == c]) for c in levels(county)]",
                                      "report t = [sum((county == c) * age) for c in levels(county)]",
                                      "for c in levels(county) { report t[c] = sum(age[county == c]) }"}) {
    const Lowered model("data county, age\n" + statement, {homes});
    CHECK(model.last() == Numbers{2, 10, 12});
    CHECK(model.names() == Names(std::begin(expected_names), std::end(expected_names)));
  }
}

TEST_CASE("main effects give a value to combinations that no row has") {
  const Lowered model("data region, age\nr[region] ~ flat()\nreport c[region, age] = r[region] + age",
                      {homes});
  CHECK(model.last({100, 200}) == Numbers{102, 110, 202, 210});
}

TEST_CASE("true and false choose elements, wherever they come from") {
  const std::string table = "y,ok\n1,TRUE\n2,FALSE\n4,TRUE\n";
  CHECK(Lowered("data y, ok\nreport r = y[ok]", {table}).last() == Numbers{1, 4});
  CHECK(Lowered("data y, ok\nreport r = y[ok]", {R"({"y": [1, 2], "ok": [false, true]})"}).last() ==
        Numbers{2});
  CHECK(Lowered("data y\nfor i in 1..3 { ok[i] = y[i] > 0 }\nreport r = y[ok]", {table}).last() ==
        Numbers{1, 2, 4});
  CHECK(Lowered("data y\nm[y > 1] ~ flat()\nreport r = m[y > 1]", {table}).last({5, 6}) == Numbers{5, 6, 6});
}

TEST_CASE("a list of per-row values is one list for each row, where a distribution needs that") {
  const std::string table = "p,k\n0.2,1\n0.7,2\n0.4,2\n";
  const double expected = std::log(0.2 * 0.3 * 0.6);
  CHECK(Lowered("data p, k\nk ~ categorical([p, 1 - p])", {table}).log_density({}) == Approx(expected));
  CHECK(Lowered("data p, k\nk ~ categorical(softmax([logit(p), 0]))", {table}).log_density({}) ==
        Approx(expected));
  CHECK(Lowered("data p, k\n[p, k] ~ mv_normal([0, 1], identity(2))", {"p,k\n1,2\n3,5\n"}).log_density({}) ==
        Approx(normal(1, 0, 1) + normal(2, 1, 1) + normal(3, 0, 1) + normal(5, 1, 1)));
}

TEST_CASE("totals within many groups need no array of groups by rows") {
  const Lowered model("data g = floor((0..99999) / 5)\nreport r = [sum(g[g == s]) for s in levels(g)]");
  CHECK(model.last()[19999] == 5 * 19999);
}

TEST_CASE("a loop over a matrix's columns names them") {
  const Lowered model(
      "data X = columns(\"soil\", \"age\")\nfor j in cols(X) { report s[j] = j * sum(X[:, j]) }", {homes});
  CHECK(model.names() == Names{"s[soil]", "s[age]"});
  CHECK(model.last() == Numbers{4.5, 48});
}

TEST_CASE("two tables meet by label") {
  const Lowered model("data id, u\ndata county\nv[id] = u\nreport r = v[county]",
                      {"id,u\nPine,3\nCook,2\nAitkin,1\nLake,9\n", homes});
  CHECK(model.last() == Numbers{3, 1, 3, 2});
}

TEST_CASE("a column of one row is also a scalar") {
  const Lowered model("data n, k\ndata age\nreport y = k\nreport r = age * k + sum(1..n)",
                      {"n,k\n3,2\n", homes});
  CHECK(model.names()[0] == "y[1]");
  CHECK(model.last() == Numbers{26, 10, 10, 26});
}

TEST_CASE("categorical observes labels, as text or as numbers") {
  for (const std::string column : {"region", "age"}) {
    const Lowered model(
        "data c = column(\"" + column + "\")\np[c] ~ flat(lower = 0)\nc ~ categorical(p / sum(p))", {homes});
    CHECK(model.log_density({1, 3}) ==
          Approx(column == "age" ? 2 * std::log(0.25 * 0.75) : std::log(std::pow(0.25, 3) * 0.75)));
  }
}

TEST_CASE("a pattern leaves out the outcome") {
  const Lowered model(
      "data y\ndata X = columns(\"*\")\nly = 2 * y\nb[cols(X)] ~ flat()\nly ~ normal(X @ b, 1)",
      {"u,y,v\n1,2,3\n4,5,7\n"});
  CHECK(model.names() == Names{"b[u]", "b[v]"});
}

TEST_CASE("a hurdle model may observe a condition beside the values") {
  const Lowered model("data y = [0, 2]\np ~ flat()\ny > 0 ~ bernoulli(p)\ny[y > 0] ~ normal(0, 1)");
  CHECK(model.log_density({0.25}) == Approx(std::log(0.25 * 0.75) + normal(2, 0, 1)));
}

TEST_CASE("an empty row matters only where positions do") {
  const std::string gapped = "y,x\n1,1\n,\n2,2\n";
  CHECK_NOTHROW(Lowered("data y, x\nfor i in 1..length(y) { m[i] = x[i] }\ny ~ normal(m, 1)", {gapped}));
  CHECK_THROWS(Lowered("data y\nfor t in 2..length(y) { y[t] ~ normal(y[t-1], 1) }", {gapped}));
  CHECK_THROWS(Lowered("data y\ny ~ normal(1..length(y), 1)", {gapped}));
}
