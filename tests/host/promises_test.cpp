#include <malloc.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <locale>
#include <thread>

#include "base/allowance.hpp"
#include "model/lower.hpp"
#include "tests/host/hosting.hpp"

namespace bmi::test {
namespace {

const Data measurements = file("school,y\na,1\nb,2\na,3\nc,2\n");

int threads_alive() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "Threads:") continue;
  int count = 0;
  status >> count;
  return count;
}

/// A thread that has been joined may be counted for a moment more.
int threads_at_rest() {
  std::this_thread::sleep_for(std::chrono::milliseconds(50));
  return threads_alive();
}

/// A command of each kind, as text.
std::string command(std::size_t which, const Model& model, const Data& data, Options options) {
  options.seed = which;
  switch (which % 8) {
    case 0: return to_json(infer(model, data, options));
    case 1: options.method = Method::nuts; return to_json(infer(model, data, options));
    case 2: options.method = Method::map; return to_table(infer(model, data, options));
    case 3: return to_json(posterior_predictive(model, data, {}, options));
    case 4: options.draws = 200; return to_json(simulate(model, data, options));
    case 5: return to_json(explain(model, data, options));
    case 6: return to_json(compare(std::vector{model, Model::compile(normal_mean, "rival")}, data, options));
    default: {
      const GroupedData groups = split_by(data, {"school"});
      return to_json(groups, infer_groups(model, groups, options));
    }
  }
}

TEST_CASE("commands on eight threads share a model and data, and give the serial results") {
  const Model model = Model::compile(robust_mean);
  const Data unconverted = file("school,y\na,1\nb,2\na,3\nc,2\n");
  Words results(8);
  {
    std::vector<std::jthread> threads;
    for (std::size_t i = 0; i < results.size(); ++i)
      threads.emplace_back([&, i] { results[i] = command(i, model, unconverted, {.threads = 3}); });
  }
  for (std::size_t i = 0; i < results.size(); ++i)
    CHECK(results[i] == command(i, model, measurements, {.threads = 1}));
}

TEST_CASE("no command has more threads than it is allowed") {
  std::jthread([] {}).join();  // A sanitizer starts a thread of its own with the first.
  const Model model = Model::compile(robust_mean);
  for (const int threads : {1, 2}) {
    int others = 0;
    int most = 0;
    const auto count = [&](const Progress&) { most = std::max(most, threads_alive() - others); };
    for (const std::size_t which : {1, 3, 6, 7}) {
      others = threads_at_rest() - 1;
      command(which, model, measurements, {.threads = threads, .on_progress = count});
    }
    CHECK(most >= 1);
    CHECK(most <= threads);
  }
}

// Under a sanitizer, which has its own heap, its check for leaks at exit does this test's work.
TEST_CASE("ten thousand fits leave the heap where it was") {
  const Model model = Model::compile(normal_mean);
  const auto fit = [&](int count) {
    for (int i = 0; i < count; ++i) {
      infer(model, Data().set("y", Numbers{1, 2, 1.0 * i}), {.threads = 1});
      if (i % 100 == 0) refusal([&] { infer(model, Data()); });
      if (i % 2000 == 0)
        infer(model, measurements, {.method = Method::nuts, .threads = 1, .max_memory = 1U << 30U});
    }
    return mallinfo2().uordblks;
  };
  const std::size_t before = fit(100);
  constexpr std::size_t malloc_caches = 65'536;  // Leaking malloc's least block in each fit would be 320 kB.
  CHECK(fit(10'000) < before + malloc_caches);
}

TEST_CASE(
    "work over the cap on memory is refused before it starts, and a cap that suffices changes nothing") {
  const Model wide = Model::compile(robust_mean + "report line = mu * (1..2000)\n");
  bool has_begun = false;
  Options options{.method = Method::nuts, .max_memory = 20'000'000, .on_progress = [&](const Progress&) {
                    has_begun = true;
                  }};
  const Diagnostic fault = refusal([&] { infer(wide, measurements, options); });
  CHECK(has(fault.message, "max_memory is 20 MB, but the draws would need 64.5 MB"));
  CHECK(has(fault.hint, "keep"));
  CHECK_FALSE(has_begun);
  options.keep = {"mu"};
  CHECK(to_json(infer(wide, measurements, options)) ==
        to_json(infer(wide, measurements, {.method = Method::nuts, .keep = {"mu"}})));

  const Model huge = Model::compile("mu ~ normal(0, 1)\nreport line = mu * (1..100000000)\n");
  const Diagnostic array = refusal([&] { explain(huge, {}, {.max_memory = 20'000'000}); });
  CHECK(has(array.message, "800 MB"));
  CHECK(array.where.line == 2);
}

TEST_CASE("chains are not lengthened past the cap on memory") {
  const Model slow = Model::compile("x[1..30] ~ student_t(5, 0, 1)\nfactor -sum(x)^2 / 100\n");
  const Fit fit = infer(slow, {}, {.method = Method::mh, .warmup = 0, .max_memory = 4'000'000});
  CHECK_FALSE(fit.trusted);
  CHECK(has(to_json(fit), "under the cap on memory"));
  CHECK(fit.draws.columns.size() * fit.draws.columns[0].values.size() * sizeof(double) < 4'000'000);
}

TEST_CASE("lowering hears a request to stop") {
  const std::stop_source source;
  source.request_stop();
  const Allowance allowance({.stop = source.get_token()});
  const Model model = Model::compile(normal_mean);
  CHECK(has(refusal([&] { model::lower(model.program(), measurements.catalogue()); }).message, "stopped"));
}

TEST_CASE("what a callback throws reaches the caller, and it is not called again") {
  const Model model = Model::compile(robust_mean);
  for (const std::size_t which : {1, 3, 7}) {
    int calls = 0;
    const auto fail = [&](const Progress&) {
      ++calls;
      throw std::bad_alloc();
    };
    CHECK_THROWS_AS(command(which, model, measurements, {.threads = 4, .on_progress = fail}), std::bad_alloc);
    CHECK(calls == 1);
  }
  const std::vector<Data> sets(20, measurements);
  CHECK_THROWS_AS(infer_many(model, sets, {.threads = 4}, [](std::size_t, Fit&) { throw std::bad_alloc(); }),
                  std::bad_alloc);
}

TEST_CASE("the host's locale changes nothing") {
  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\1"; }
  };
  const auto everything = [] {
    const Model model = Model::compile("data y\nmu ~ normal(0.5, 1000.5)\ny ~ normal(mu, 1.5)\n");
    const Fit fit = infer(model, file("y\n1.25\n2000.5\n"), {.draws = 50, .draw_exact = true});
    std::string text = to_table(fit) + to_json(fit) + to_html(model, fit);
    write_csv(fit.draws, [&](std::string_view part) { text += part; });
    return text;
  };
  const std::string expected = everything();
  const std::locale before = std::locale::global({std::locale::classic(), new Commas});
  CHECK(everything() == expected);
  std::locale::global(before);
}

#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
TEST_CASE("a model at the limits of nesting is fitted on a stack of 1 MiB") {
  const auto work = [](void* means) -> void* {
    std::string calls = "mu";
    for (int depth = 0; depth < 190; ++depth) calls = "abs(" + calls + ")";
    std::string functions = "fn f0(x) = x\n";
    for (int depth = 1; depth <= 140; ++depth)
      functions += "fn f" + std::to_string(depth) + "(x) = f" + std::to_string(depth - 1) + "(x) + 0\n";
    for (const std::string& text : {"mu ~ exponential(1)\nreport deep = " + calls + "\n",
                                    functions + "mu ~ exponential(1)\nreport deep = f140(mu)\n"})
      static_cast<Numbers*>(means)->push_back(infer(Model::compile(text), {}).quantity("deep").mean);
    return nullptr;
  };
  pthread_attr_t small;
  pthread_attr_init(&small);
  pthread_attr_setstacksize(&small, 1U << 20U);
  pthread_t thread;
  Numbers means;
  REQUIRE(pthread_create(&thread, &small, work, &means) == 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&small);
  CHECK(means == Numbers{1, 1});
}
#endif

}  // namespace
}  // namespace bmi::test
