#include <algorithm>

#include "model/lower.hpp"
#include "tests/host/hosting.hpp"

namespace bmi::test {
namespace {

Fit fit(const std::string& model, const Data& data) { return infer(Model::compile(model), data); }

Words names_in(const Fit& result) {
  Words names;
  for (const Quantity& quantity : result.quantities) names.push_back(quantity.name);
  return names;
}

TEST_CASE("the graph reads a borrowed array where it lies") {
  const Numbers y{1, 2, 3};
  const Model model = Model::compile(normal_mean);
  for (const Data& data : {Data().set("y", y, {3}, nullptr), Data().add(DataFrame().add("y", y, nullptr))})
    CHECK(model::lower(model.program(), data.catalogue()).sites.back().value->values->data() == y.data());
}

TEST_CASE("a density holds the owner of a borrowed array, and a fit does not") {
  auto y = std::make_shared<Numbers>(Numbers{1, 2, 3});
  const std::weak_ptr<Numbers> watch = y;
  Data data = Data().set("y", *y, {3}, y);
  y.reset();
  const Fit exact = fit(normal_mean + "report shifted = mu + y\n", data);
  const Fit sampled = fit(robust_mean, data);
  std::optional<Density> density(std::in_place, Model::compile(normal_mean), data);
  data = {};
  CHECK_FALSE(watch.expired());
  density.reset();
  CHECK(watch.expired());
  CHECK(exact.quantity("mu").cdf->at(1.5) == doctest::Approx(0.5));
  CHECK(sampled.quantity("mu").cdf->at(2) == doctest::Approx(0.5).epsilon(0.05));
}

TEST_CASE("a data frame is read as a file is") {
  const Numbers y{1, undefined, 3, 4};
  const std::string expected = figures(fit(schools, file("School,y\nb,1\na,NA\nb,3\nc,4\n")));
  const Words labels{"b", "a", "b", "c"};
  CHECK(figures(fit(schools, Data().add(DataFrame().add("School", labels).add("y", y)))) == expected);
  const Categorical codes{{"c", "unused", "b", "a"}, {2, 3, 2, 0}};
  CHECK(figures(fit(schools, Data().add(DataFrame().add("School", codes).add("y", y)))) == expected);
  CHECK(figures(fit(schools, Data().set("school", labels).set("y", y))) == expected);

  CHECK(figures(fit(schools, Data().add(DataFrame().add("school", Numbers{10, 9, 10, 100}).add("y", y)))) ==
        figures(fit(schools, file("school,y\n10,1\n9,NA\n10,3\n100,4\n"))));

  const std::string regression =
      "data y, X = columns(\"x*\")\nb[cols(X)] ~ normal(0, 1)\ny ~ normal(X @ b, 1)\n";
  const DataFrame wide =
      DataFrame().add("x2", Numbers{1, 0}).add("x1", Numbers{1, 2}).add("y", Numbers{3, 4});
  CHECK(figures(fit(regression, Data().add(wide))) ==
        figures(fit(regression, file("x2,x1,y\n1,1,3\n0,2,4\n"))));
}

TEST_CASE("ordered levels keep their order, in every group too") {
  const Categorical dose{{"low", "mid", "high"}, {2, 0}, true};
  const Data data =
      Data().add(DataFrame().add("school", dose).add("y", Numbers{1, 2}).add("all", Numbers{1, 1}));
  const Words expected{"mu", "theta[low]", "theta[high]"};
  CHECK(names_in(fit(schools, data)) == expected);
  CHECK(split_by(data, {"school"}).labels == std::vector<Words>{{"low"}, {"high"}});
  CHECK(names_in(fit(schools, split_by(data, {"all"}).data_sets[0])) == expected);
}

TEST_CASE("a bad value in memory is named by its row") {
  const std::string counts = "data k\nrate ~ gamma(1, 1)\nk ~ poisson(rate)\n";
  const Numbers k{1, 2.5, 3};
  CHECK(
      has(to_text(refusal([&] { fit(counts, Data().add(DataFrame("visits").add("k", k))); })), "visits:2: "));
  CHECK(has(to_text(refusal([&] { fit(counts, Data().set("k", k)); })), "k[2] = 2.5"));
  CHECK(has(refusal([&] { DataFrame().add("k", k).add("x", Numbers{1}); }).message, "'x' has 1 row"));
  CHECK(has(refusal([] { Data().set("g", Categorical{{"a"}, {0, 1}}); }).message, "element 2"));
  CHECK(has(refusal([] { Data().set("g", Categorical{{"a", "a"}, {0}, true}); }).message, "twice"));
}

TEST_CASE("a group is fitted as a file of its rows alone would be") {
  const GroupedData groups =
      split_by(file("year,school,y\n10,a,1\n9,b,2\n,a,5\n10,c,3\n11,a,oops\n"), {"Year"});
  REQUIRE(groups.labels == std::vector<Words>{{"9"}, {"10"}, {"11"}, {""}});
  const std::vector<FitOrError> results = infer_many(Model::compile(schools), groups.data_sets);
  CHECK(figures(std::get<Fit>(results[1])) == figures(fit(schools, file("school,y\na,1\nc,3\n"))));
  const std::string message = to_text(std::get<Error>(results[2]).diagnostic());
  CHECK(has(message, "d.csv:6:6"));
  CHECK(has(message, "'oops'"));
  CHECK(has(refusal([] { split_by(file("year\n1\n"), {"yaer"}); }).hint, "year"));
}

TEST_CASE("what is split, and what every group shares") {
  const std::string model = "data y\ndata centre\nmu ~ normal(sum(centre), 1)\ny ~ normal(mu, 1)\n";
  const auto last_mean = [&](const Data& data, const Words& columns = {"g"}) {
    return doctest::Approx(fit(model, split_by(data, columns).data_sets.back()).quantity("mu").mean);
  };
  const Data table = file("g,h,y\na,u,1\nb,u,2\nb,v,7\n");
  CHECK(last_mean(Data(table).set("centre", 3)) == 4);
  CHECK(last_mean(Data(table).set("centre", 3), {"g", "h"}) == 5);
  CHECK(last_mean(Data(table).set("centre", 3).set("y", Numbers{9, 0, 0})) == 1);
  CHECK(last_mean(Data(table).read("centre\n1\n1\n1\n", "other.csv")) == 4);
  CHECK(last_mean(Data(table).read("g,centre\nb,6\na,0\n", "keyed.csv")) == 5);
  CHECK(last_mean(
            Data().set("g", Words{"a", "b", "b"}).set("y", Numbers{1, 2, 7}).set("centre", Numbers{1, 2})) ==
        4);
  CHECK(last_mean(file(R"({"g": [1, 2], "y": [[0, 0], [2, 7]], "centre": 3})")) == 4);
}

TEST_CASE("many fits are those of each data set alone, in order") {
  const Model model = Model::compile(robust_mean);
  const std::vector<Data> sets{file("y\n1\n2\n"), file("x\n1\n"), file("y\n5\n7\n")};
  std::size_t total = 0;
  const Options options{
      .seed = 4, .method = Method::nuts, .threads = 4, .on_progress = [&](const Progress& progress) {
        if (progress.stage == "fitting") total = progress.total;
      }};
  const std::vector<FitOrError> results = infer_many(model, sets, options);
  CHECK(total == 3);
  CHECK(has(std::get<Error>(results[1]).what(), "no column 'y'"));
  for (const std::size_t i : {0, 2})
    CHECK(to_json(std::get<Fit>(results[i])) == to_json(infer(model, sets[i], options)));

  const std::stop_source source;
  const std::vector<FitOrError> stopped = infer_many(model, sets, {.threads = 1, .stop = source.get_token()},
                                                     [&](std::size_t, Fit&) { source.request_stop(); });
  CHECK(std::get<Fit>(stopped[0]).trusted);
  CHECK(has(std::get<Error>(stopped[2]).what(), "stopped"));
}

}  // namespace
}  // namespace bmi::test
