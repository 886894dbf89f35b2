#include <doctest/doctest.h>

#include "model/fingerprint.hpp"
#include "tests/model/lowered.hpp"

using namespace bmi::test;
using doctest::Approx;

namespace {

const std::string answers = "answer\nyes\nno\nmaybe\nyes\n";
const std::string ranked = R"(data answer = column("answer", levels = ["never", "no", "maybe", "yes"]))"
                           "\n";

double inv_logit(double x) { return 1 / (1 + std::exp(-x)); }

}  // namespace

TEST_CASE("listed levels are the categories of an ordinal outcome, in their order") {
  const Lowered model(ranked + "answer ~ ordered_logistic(0.5, [-1, 0, 2])", {answers + "NA\n"});
  const double no = inv_logit(-0.5) - inv_logit(-1.5);
  const double maybe = inv_logit(1.5) - inv_logit(-0.5);
  CHECK(model.log_density({}) == Approx(std::log(no * maybe * std::pow(inv_logit(-1.5), 2))));
  CHECK(Lowered(ranked + "answer ~ categorical([0.1, 0.2, 0.3, 0.4])", {answers}).log_density({}) ==
        Approx(std::log(0.4 * 0.2 * 0.3 * 0.4)));
}

TEST_CASE("listed levels make an axis in their order, whether they are seen or not") {
  const Lowered model(ranked + "b[answer] ~ normal(0, 1)\nreport r = b[answer]", {answers});
  CHECK(*model.model.variables[0].axes[0].labels == Names{"never", "no", "maybe", "yes"});
  CHECK(model.last({1, 2, 3, 4}) == Numbers{4, 2, 3, 4});
}

TEST_CASE("listed levels compare by their order, and another name for the column keeps its own") {
  CHECK(Lowered(ranked + R"(report r = answer >= "maybe")", {answers}).last() == Numbers{1, 0, 1, 1});
  CHECK(Lowered(ranked + R"(report r = "no" < answer < "yes")", {answers}).last() == Numbers{0, 0, 1, 0});
  CHECK(Lowered(ranked + "data plain = column(\"answer\")\nb[plain] ~ normal(0, 1)", {answers}).names() ==
        Names{"b[maybe]", "b[no]", "b[yes]"});
}

TEST_CASE("a host's ordered categories are listed levels") {
  bmi::Data data;
  data.add(
      bmi::DataFrame("survey").add("answer", bmi::Categorical{{"low", "middle", "high"}, {2, 0, 1}, true}));
  const auto program = bmi::syntax::parse(
      {"m.bm", "data answer\nb[answer] ~ normal(0, 1)\nanswer ~ ordered_logistic(0, [0, 1])"});
  const bmi::model::Model model = bmi::model::lower(program, data.catalogue());
  CHECK(*model.variables[0].axes[0].labels == Names{"low", "middle", "high"});
  CHECK(value_at(model, model.sites[1].value, {0, 0, 0}) == Numbers{3, 1, 2});
}

TEST_CASE("the order of the levels is part of the fingerprint") {
  bmi::Data data;
  data.read(answers, "a.csv");
  const auto with = [&](const std::string& levels) {
    const std::string text =
        "data y = column(\"answer\", levels = " + levels + ")\ny ~ ordered_logistic(0, [0, 1])";
    return bmi::model::fingerprint(bmi::syntax::parse({"m.bm", text}), data.catalogue());
  };
  CHECK(with(R"(["no", "maybe", "yes"])") != with(R"(["yes", "maybe", "no"])"));
}

TEST_CASE("a rank counts the smaller elements") {
  CHECK(Lowered("x[1..4] ~ normal(0, 1)\nreport r = rank(x)").last({0.3, -1, 0.3, 2}) == Numbers{2, 1, 2, 4});
  CHECK(Lowered("report r = [rank(s * [1, 3, 2]) for s in [1, -1]]").last() == Numbers{1, 3, 2, 3, 1, 2});
}

TEST_CASE("the ranks and the median of many known values take no pairs") {
  const std::string many = "data x = floor((1..100000) / 2)\n";
  CHECK(Lowered(many + "r = rank(-x)\nreport s = r[1..3]").last() == Numbers{100000, 99998, 99998});
  CHECK(Lowered(many + "report m = median(x)").last() == Numbers{25000});
}

TEST_CASE("a median is the middle value, or the mean of the middle two") {
  CHECK(Lowered("x[1..4] ~ normal(0, 1)\nreport m = median(x)").last({5, -1, 1, 2}) == Numbers{1.5});
  CHECK(Lowered("x[1..5] ~ normal(0, 1)\nreport m = median(x)").last({5, 2, 1, 2, 9}) == Numbers{2});
  CHECK(Lowered("report m = [median(s * [1, 7, 2]) for s in [1, -1]]").last() == Numbers{2, -2});
  CHECK(Lowered("data x\nreport m = median(x)", {"x\n8\nNA\n1\nNA\n4\n2\n"}).last() == Numbers{3});
}
