#include <numbers>

#include "tests/plan/fitting.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;
using doctest::Contains;

const double log_root_two_pi = 0.5 * std::log(2 * std::numbers::pi);

Evaluation at(const std::string& text, const Data& point) {
  return evaluate(Model::compile(text, "m.bm"), Data().read("town,y\nYork,5\nAyr,-3\n", "d.csv"), point);
}

Evaluation at(const std::string& text, std::string_view point) { return at(text, Data().assign(point)); }

const std::string towns =
    "data town, y\nm[town] ~ flat()\ns ~ exponential(1)\ny ~ normal(m[town], s)\nreport d = sum(m)";

TEST_CASE("arrays are given in the order of their levels, or by element") {
  for (const Data& point :
       {Data().assign("m=[-1,4],s=2"), Data().set("m[York]", 4).set("m[Ayr]", -1).set("s", 2)}) {
    const Evaluation result = at(towns, point);
    CHECK(result.log_density == Approx(-2 - 5.0 / 8 - 2 * std::log(2) - 2 * log_root_two_pi));
    REQUIRE(result.quantities.size() == 4);
    CHECK(result.quantities[0].name == "m[Ayr]");
    CHECK(result.quantities[0].gradient == Approx(-0.5));
    CHECK(result.quantities[2].gradient == Approx(-1 + 5.0 / 8 - 1));  // With no Jacobian.
    CHECK(result.quantities[3].value == 3);
    CHECK(std::isnan(result.quantities[3].gradient));
  }
}

TEST_CASE("a parameter may be assembled from several priors and definitions") {
  const Evaluation result = at("x[3] ~ normal(0, 1)\nx[2] = exp(x[3])\nx[1] ~ normal(x[2], 1)", "x=[3,99,0]");
  CHECK(result.log_density == Approx(-2 - 2 * log_root_two_pi));
  CHECK(result.quantities[0].gradient == Approx(-2));
  CHECK(result.quantities[1].value == 1);
  CHECK(std::isnan(result.quantities[1].gradient));
  CHECK(result.quantities[2].gradient == Approx(2));
}

TEST_CASE("a discrete parameter has a value and no gradient") {
  const Evaluation result = at("r ~ flat(lower = 0)\nk ~ poisson(r)", "r=2,k=3");
  CHECK(result.log_density == Approx(3 * std::log(2) - 2 - std::log(6)));
  CHECK(result.quantities[0].gradient == Approx(0.5));
  CHECK(std::isnan(result.quantities[1].gradient));
  CHECK_THROWS_WITH(at("k ~ poisson(2)", "k=1.5"), Contains("whole number"));
}

TEST_CASE("a bad point is an error") {
  CHECK_THROWS_WITH(at(towns, "m=[1,2]"), "m.bm:3:1: no value is given for s");
  CHECK_THROWS_WITH(at(towns, "m=[1,2],s=1,d=3"), Contains("'d', which is not a parameter"));
  CHECK_THROWS_WITH(at(towns, "m=[1,2,3],s=1"), Contains("m needs 2 values, but is given 3"));
  CHECK_THROWS_WITH(at(towns, "m=[1,2],s=-1"), Contains("m.bm:3:1: the value given for s"));
  CHECK_THROWS_WITH(at(towns, Data().set("m[Bath]", 1)), Contains("not an element of m"));
  CHECK_THROWS_WITH(at(towns, Data().assign("m=[1,2]").set("m[Ayr]", 1)), Contains("given twice"));
  CHECK_THROWS_WITH(at("a ~ exponential(1)\nb ~ uniform(0, a)", "a=1,b=2"), Contains("m.bm:2:1"));
  CHECK_THROWS_WITH(at("p ~ dirichlet([1, 1])", "p=[0.5,0.6]"), Contains("sum to 1"));
}

TEST_CASE("an argument outside its domain gives a density of zero, and a note says where") {
  const Evaluation result = at("data y\ns ~ flat()\ny ~ normal(0, s)", "s=-1");
  CHECK(result.log_density == -HUGE_VAL);
  CHECK(mentions(result.notes, "line 3"));
}

}  // namespace
}  // namespace bmi::test
