#include "cli/outputs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <utility>

#include "cli/failure.hpp"

namespace bmi::cli {
namespace {

namespace fs = std::filesystem;

constexpr mode_t permission_bits = 0777;

[[noreturn]] void cannot_write(const std::string& name) {
  const int cause = errno;
  cannot("write " + name, cause, cause == ENOENT ? "check that its directory exists" : "");
}

void write_all(int descriptor, std::string_view text, const std::string& name) {
  while (!text.empty()) {
    const ssize_t count = ::write(descriptor, text.data(), text.size());
    if (count < 0) cannot_write(name);
    text.remove_prefix(count);
  }
}

mode_t default_permissions() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return 0666 & ~mask;
}

/// Where a chain of symbolic links ends, even if nothing is there yet. The chain has no loop.
fs::path follow_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

/// While it lives, the signals that ask the program to stop wait, in this thread and those it starts.
class HeldSignals {
 public:
  HeldSignals() {
    sigemptyset(&held_);
    for (const int number : stops) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      if (action.sa_handler != SIG_IGN) sigaddset(&held_, number);
    }
    pthread_sigmask(SIG_BLOCK, &held_, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  bool any_waiting() const {
    sigset_t waiting;
    sigpending(&waiting);
    return std::ranges::any_of(
        stops, [&](int number) { return sigismember(&held_, number) && sigismember(&waiting, number); });
  }

 private:
  static constexpr std::array stops{SIGHUP, SIGINT, SIGTERM};
  sigset_t held_;
  sigset_t before_;
};

/// A hidden file beside `target`, which either takes its place or is removed, even on Ctrl-C.
class Draft {
 public:
  Draft(const std::string& target, const std::string& name)
      : target_(target),
        name_(name),
        path_(fs::path(target).replace_filename(".bmi-XXXXXX")),
        file_(::mkstemp(path_.data())) {
    if (!file_.is_open()) cannot_write(name_);
  }
  ~Draft() {
    if (!committed_) ::unlink(path_.c_str());
  }

  void append(std::string_view text) {
    if (signals_.any_waiting()) cannot("write " + name_, EINTR);
    write_all(file_.number(), text, name_);
  }

  void commit(mode_t permissions) {
    // Some file systems have no permissions to set, and the file stays private if this fails elsewhere.
    ::fchmod(file_.number(), permissions);
    if (!file_.close() || ::rename(path_.c_str(), target_.c_str()) != 0) cannot_write(name_);
    committed_ = true;
  }

 private:
  HeldSignals signals_;
  const std::string& target_;
  const std::string& name_;
  std::string path_;
  Descriptor file_;
  bool committed_ = false;
};

bool is_standard_stream(const FileStatus& file) {
  return std::ranges::any_of(std::array{STDOUT_FILENO, STDERR_FILENO}, [&](int descriptor) {
    FileStatus stream{};
    return ::fstat(descriptor, &stream) == 0 && same_file(stream, file);
  });
}

}  // namespace

void prepare_to_write() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  if (::fcntl(STDOUT_FILENO, F_GETFD) < 0) cannot_write("standard output");
}

void print(std::string_view text) { write_all(STDOUT_FILENO, text, "standard output"); }

OutputFile::OutputFile(std::string path, const Inputs& inputs) : name_(std::move(path)) {
  const std::string hint = "give --out a file of its own, such as draws.csv";
  if (name_.empty() || name_ == "-") refuse("--out needs the name of a file", hint);

  if (FileStatus status{}; ::stat(name_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) cannot("write " + name_, EISDIR, hint);
    if (inputs.includes(status)) refuse("--out would overwrite " + name_ + ", an input of this run", hint);
    if (::access(name_.c_str(), W_OK) != 0) cannot_write(name_);
    if (!S_ISREG(status.st_mode)) return;
    if (is_standard_stream(status))
      refuse("--out would overwrite " + name_ + ", where this run prints", hint);
    permissions_ = status.st_mode & permission_bits;
  } else if (errno != ENOENT) {
    cannot_write(name_);
  }
  target_ = follow_links(name_);
  const Draft trial(target_, name_);
}

void OutputFile::write(const std::function<void(const Sink&)>& produce) const {
  if (target_.empty()) {
    Descriptor stream(::open(name_.c_str(), O_WRONLY));
    if (!stream.is_open()) cannot_write(name_);
    produce([&](std::string_view text) { write_all(stream.number(), text, name_); });
    if (!stream.close()) cannot_write(name_);
    return;
  }
  Draft draft(target_, name_);
  produce([&](std::string_view text) { draft.append(text); });
  draft.commit(permissions_.value_or(default_permissions()));
}

}  // namespace bmi::cli
