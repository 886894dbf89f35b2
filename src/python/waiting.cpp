#include "python/waiting.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <future>
#include <mutex>
#include <thread>
#include <utility>

#include "python/records.hpp"

namespace bmi::python {
namespace {

constexpr std::chrono::milliseconds between_looks(20);

/// The work of this process. It must end before `exit` destroys the library's constants.
struct Process {
  std::stop_source exit;
  std::atomic<int> busy = 0;
};

/// It is never freed, since daemon threads outlive destructors.
Process* process = nullptr;

class Busy {
 public:
  Busy() { ++process->busy; }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { --process->busy; }
};

/// Carries progress from the library's threads to the caller's: the latest of each stage.
class Reports {
 public:
  void add(const Progress& progress) {
    const std::scoped_lock lock(mutex_);
    if (!waiting_.empty() && waiting_.back().stage == progress.stage) waiting_.pop_back();
    waiting_.push_back({std::string(progress.stage), progress.done, progress.total});
  }

  void deliver(nb::handle callback) {
    for (const Report& report : take()) callback(text(report.stage), report.done, report.total);
  }

 private:
  struct Report {
    std::string stage;
    std::size_t done;
    std::size_t total;
  };

  std::vector<Report> take() {
    const std::scoped_lock lock(mutex_);
    return std::exchange(waiting_, {});
  }

  std::mutex mutex_;
  std::vector<Report> waiting_;
};

/// Before 3.14, an interpreter that is exiting ends a daemon thread by unwinding it when it next wants the
/// GIL. That would abort the process, so a thread that catches the unwinding comes here.
[[noreturn]] void sleep_until_exit() {
  for (;;) ::pause();
}

nb::object keyword(const nb::dict& keywords, const char* name) {
  return keywords.contains(name) ? nb::object(keywords[name]) : nb::none();
}

Options options_of(const nb::dict& keywords) {
  auto options = from_record<Options>(keywords);
  options.nuts = from_record<NutsOptions>(keywords);
  if (const nb::object init = keyword(keywords, "init"); !init.is_none())
    options.init = nb::cast<const Data&>(nb::object(init.attr("native")));
  return options;
}

}  // namespace

Unlocked::Unlocked() {
  ++process->busy;
  state_ = PyEval_SaveThread();
}

Unlocked::~Unlocked() {
  --process->busy;
  try {
    PyEval_RestoreThread(state_);
  } catch (...) {
    sleep_until_exit();
  }
}

void run_watched(const nb::dict& keywords, const std::function<void(const Options&)>& work) {
  Options options = options_of(keywords);
  const nb::object progress = keyword(keywords, "progress");
  const nb::object event = keyword(keywords, "stop");
  Reports reports;
  if (!progress.is_none()) options.on_progress = [&](const Progress& report) { reports.add(report); };
  std::stop_source stop;
  options.stop = stop.get_token();
  const std::stop_callback at_exit(process->exit.get_token(), [&] { stop.request_stop(); });
  const auto heed_event = [&] {
    if (!event.is_none() && nb::cast<bool>(event.attr("is_set")())) stop.request_stop();
  };
  heed_event();

  std::future<void> done = std::async(std::launch::async, [&, busy = std::make_unique<Busy>()]() mutable {
    const auto until_return = std::move(busy);
    work(options);
  });
  try {
    for (bool is_done = false; !is_done;) {
      is_done = unlocked([&] { return done.wait_for(between_looks) == std::future_status::ready; });
      if (PyErr_CheckSignals() != 0) throw nb::python_error();
      reports.deliver(progress);
      heed_event();
    }
  } catch (const std::exception&) {
    stop.request_stop();
    unlocked([&] { done.wait(); });
    throw;
  } catch (...) {
    sleep_until_exit();
  }
  done.get();
}

void watch_process() {
  const auto start_afresh = [] { process = new Process; };
  start_afresh();
  ::pthread_atfork(nullptr, nullptr, start_afresh);
  Py_AtExit([] {
    process->exit.request_stop();
    while (process->busy > 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  });
}

}  // namespace bmi::python
