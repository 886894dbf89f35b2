#include <cmath>
#include <numbers>
#include <thread>

#include "tests/host/hosting.hpp"

namespace bmi::test {
namespace {

using doctest::Approx;

double log_normal(double x, double mean) {
  return -0.5 * ((x - mean) * (x - mean) + std::log(2 * std::numbers::pi));
}

Density density_of(const std::string& model, const Data& data = {}) { return {Model::compile(model), data}; }

TEST_CASE("a density has its constants and its Jacobian, and outlives its model and data") {
  Density density = density_of("data k\nrate ~ exponential(2)\nk ~ poisson(rate)\nreport wait = 1 / rate\n",
                               Data().set("k", Numbers{3}));
  CHECK(density.coordinate_names() == Words{"rate"});
  CHECK(density.names() == Words{"rate", "wait"});
  const Numbers at{0.3};
  const double rate = std::exp(at[0]);
  Numbers gradient(1);
  CHECK(density.log_density(at, gradient) == Approx(std::log(2.0 / 6) - 3 * rate + 4 * at[0]));
  CHECK(density.log_density(at) == density.log_density(at, gradient));
  CHECK(gradient[0] == Approx(4 - 3 * rate));
  CHECK(density.values(at)[1] == Approx(1 / rate));
  CHECK(density.coordinates(Data().set("rate", rate))[0] == Approx(at[0]));

  for (const double bad : {1e300, undefined}) CHECK(density.log_density(Numbers{bad}, gradient) == -INFINITY);
  CHECK(has(refusal([&] { density.log_density(Numbers{1, 2}); }).message, "has 1 coordinate"));
  CHECK(refusal([&] { density.coordinates(Data().set("rate", -1)); }).where.line == 2);
  CHECK(has(refusal([&] { density.coordinates({}); }).message, "no value is given for rate"));
}

TEST_CASE("many like statements keep their coordinates in the order written") {
  std::string model = "data y\n";
  Words names;
  Numbers y;
  Numbers at;
  Numbers slopes;
  double expected = 0;
  for (int i = 1; i <= 70; ++i) {
    const std::string n = std::to_string(i);
    model += "a" + n + " ~ normal(0, 1)\nb" + n + " ~ exponential(1)\n";
    model += "y[" + n + "] ~ normal(a" + n + " + b" + n + ", 1)\n";
    const double a = std::sin(i);
    const double b = 0.1 * i;
    const double residual = y.emplace_back(i % 7) - a - b;
    names.insert(names.end(), {"a" + n, "b" + n});
    at.insert(at.end(), {a, std::log(b)});
    slopes.insert(slopes.end(), {residual - a, 1 - b + b * residual});
    expected += log_normal(a, 0) - b + std::log(b) + log_normal(residual, 0);
  }
  Density density = density_of(model, Data().set("y", y));
  CHECK(density.coordinate_names() == names);
  Numbers gradient(at.size());
  CHECK(density.log_density(at, gradient) == Approx(expected));
  for (std::size_t i = 0; i < at.size(); ++i) CHECK(gradient[i] == Approx(slopes[i]));
}

TEST_CASE("many like statements still have their discrete parameters summed out") {
  std::string model = "data y\nm ~ normal(0, 1)\n";
  Numbers y;
  double expected = log_normal(0.7, 0);
  for (int i = 1; i <= 70; ++i) {
    const std::string n = std::to_string(i);
    model += "z" + n + " ~ bernoulli(0.5)\ny[" + n + "] ~ normal(m * z" + n + ", 1)\n";
    y.push_back(std::sin(i));
    expected += std::log((std::exp(log_normal(y.back(), 0)) + std::exp(log_normal(y.back(), 0.7))) / 2);
  }
  CHECK(density_of(model, Data().set("y", y)).log_density(Numbers{0.7}) == Approx(expected));
}

TEST_CASE("coordinates are named for their elements, and no parameter is integrated out") {
  Density density = density_of(schools + "w ~ dirichlet([1, 2, 3])\n", file("school,y\nB,1\nA,2\n"));
  CHECK(density.coordinate_names() == Words{"mu", "theta[A]", "theta[B]", "w.1", "w.2"});
  const Numbers start = density.start(3);
  CHECK(start == density.start(3));
  CHECK(start != density.start(4));
  const Numbers values = density.values(start);
  const Numbers back = density.coordinates(Data()
                                               .set("mu", values[0])
                                               .set("theta", Numbers{values[1], values[2]})
                                               .set("w", Numbers{values[3], values[4], values[5]}));
  for (std::size_t i = 0; i < start.size(); ++i) CHECK(back.at(i) == Approx(start[i]));
}

TEST_CASE("discrete parameters are summed out and drawn afresh, or refused") {
  Density density = density_of("data y\nmu ~ normal(0, 1)\nz ~ bernoulli(0.25)\ny ~ normal(mu + z, 1)\n",
                               Data().set("y", 2));
  REQUIRE(density.coordinate_names() == Words{"mu"});
  const Numbers at = density.coordinates(Data().set("mu", 0.5));
  const double without = 0.75 * std::exp(log_normal(2, 0.5));
  const double with = 0.25 * std::exp(log_normal(2, 1.5));
  CHECK(density.log_density(at) == Approx(log_normal(0.5, 0) + std::log(without + with)));
  constexpr int draws = 4000;
  double ones = 0;
  for (int seed = 0; seed < draws; ++seed) ones += density.values(at, seed)[1];
  CHECK(std::abs(ones / draws - with / (with + without)) < 4 * 0.5 / std::sqrt(draws));

  const Diagnostic fault = refusal([] { density_of("rate ~ exponential(1)\nn ~ poisson(rate)\n"); });
  CHECK(has(fault.message, "n is discrete"));
  CHECK(fault.where.line == 2);
}

TEST_CASE("copies of a density work on different threads") {
  Density density = density_of(schools, file("school,y\nB,1\nA,2\n"));
  const auto work = [](Density own, std::size_t seed) {
    const Numbers at = own.start(seed);
    Numbers gradient(at.size());
    return own.log_density(at, gradient) + gradient[0] + own.values(at)[0];
  };
  Numbers results(8);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < results.size(); ++i)
      threads.emplace_back([&, i] { results[i] = work(density, i); });
  }
  for (std::size_t i = 0; i < results.size(); ++i) CHECK(results[i] == work(density, i));
}

}  // namespace
}  // namespace bmi::test
