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
#include "cli/interrupt.hpp"
#include "cli/terminal.hpp"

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

/// A file with no name, of which even `kill -9` leaves nothing; negative where the system has none.
int open_nameless([[maybe_unused]] const fs::path& directory) {
#ifdef O_TMPFILE
  if (::access("/proc/self/fd", X_OK) == 0) return ::open(directory.c_str(), O_TMPFILE | O_WRONLY, 0600);
#endif
  return -1;
}

/// A file beside `target`, nameless or else hidden, which either takes its place or is removed.
class Draft {
 public:
  Draft(const std::string& target, const std::string& name)
      : target_(target),
        name_(name),
        path_(fs::path(target).replace_filename(".bmi-XXXXXX")),
        file_(create()) {
    if (!file_.is_open()) cannot_write(name_);
  }
  ~Draft() {
    if (has_path_) ::unlink(path_.c_str());
  }

  void append(std::string_view text) {
    if (signals_.any_waiting())
      throw Error(Error::Kind::input, {.message = "stopped while writing " + name_ + ", which is unchanged"});
    write_all(file_.number(), text, name_);
  }

  void commit(mode_t permissions) {
    // Some file systems have no permissions to set, and the file stays private if this fails elsewhere.
    ::fchmod(file_.number(), permissions);
    if (!has_path_) give_path();
    if (!file_.close() || ::rename(path_.c_str(), target_.c_str()) != 0) cannot_write(name_);
    has_path_ = false;
  }

 private:
  int create() {
    if (const int nameless = open_nameless(fs::path(target_).parent_path()); nameless >= 0) return nameless;
    const int hidden = ::mkstemp(path_.data());
    has_path_ = hidden >= 0;
    return hidden;
  }

  /// A link cannot replace a file, so the draft is hidden for an instant. Its inode's number is its own.
  void give_path() {
    FileStatus status{};
    if (::fstat(file_.number(), &status) != 0) cannot_write(name_);
    path_ = fs::path(target_).replace_filename(".bmi-" + std::to_string(status.st_ino));
    const std::string self = "/proc/self/fd/" + std::to_string(file_.number());
    if (::linkat(AT_FDCWD, self.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) != 0)
      cannot_write(name_);
    has_path_ = true;
  }

  HeldSignals signals_;
  const std::string& target_;
  const std::string& name_;
  std::string path_;
  bool has_path_ = false;
  Descriptor file_;
};

/// "draws.partial.csv", or if that is taken "draws.partial-2.csv", and so on.
std::string partial_name(const fs::path& whole) {
  for (int count = 1;; ++count) {
    const std::string mark = count == 1 ? ".partial" : ".partial-" + std::to_string(count);
    const fs::path name = fs::path(whole).replace_extension(mark + whole.extension().string());
    if (FileStatus status{}; ::lstat(name.c_str(), &status) != 0) return name;
  }
}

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

void print(std::string_view text) {
  erase_progress();
  write_all(STDOUT_FILENO, text, "standard output");
}

OutputFile::OutputFile(std::string path, const Inputs& inputs, std::string option)
    : option_(std::move(option)), name_(std::move(path)) {
  const std::string hint = "give " + option_ + " a file of its own";
  if (name_.empty() || name_ == "-") refuse(option_ + " needs the name of a file", hint);

  if (FileStatus status{}; ::stat(name_.c_str(), &status) == 0) {
    if (S_ISDIR(status.st_mode)) cannot("write " + name_, EISDIR, hint);
    if (inputs.includes(status))
      refuse(option_ + " would overwrite " + name_ + ", an input of this run", hint);
    if (::access(name_.c_str(), W_OK) != 0) cannot_write(name_);
    if (!S_ISREG(status.st_mode)) return;
    if (is_standard_stream(status))
      refuse(option_ + " would overwrite " + name_ + ", where this run prints", hint);
    permissions_ = status.st_mode & permission_bits;
  } else if (errno != ENOENT) {
    cannot_write(name_);
  }
  target_ = fs::absolute(follow_links(name_));
  const Draft trial(target_, name_);
}

void OutputFile::require_apart_from(const OutputFile& other) const {
  if (target_.empty() || other.target_.empty()) return;
  const fs::path own(target_);
  const fs::path others(other.target_);
  if (own.filename() != others.filename() || !fs::equivalent(own.parent_path(), others.parent_path())) return;
  refuse(other.option_ + " and " + option_ + " would both write " + name_, "give each a file of its own");
}

Descriptor OutputFile::scratch() const {
  std::error_code fault;
  const fs::path directory =
      target_.empty() ? fs::temp_directory_path(fault) : fs::path(target_).parent_path();
  if (fault) cannot("use the temporary directory", fault.value(), "check TMPDIR");
  std::string path = directory / ".bmi-XXXXXX";
  const int file = ::mkstemp(path.data());
  if (file < 0) cannot_write("a temporary file in " + directory.string());
  ::unlink(path.c_str());
  return Descriptor(file);
}

void OutputFile::write(const std::function<void(const Sink&)>& produce) const {
  erase_progress();
  if (target_.empty()) {
    Descriptor stream(::open(name_.c_str(), O_WRONLY));
    if (!stream.is_open()) cannot_write(name_);
    produce([&](std::string_view text) { write_all(stream.number(), text, name_); });
    if (!stream.close()) cannot_write(name_);
    return;
  }
  const bool is_partial = was_interrupted();
  const std::string name = is_partial ? partial_name(name_) : name_;
  const std::string target = is_partial ? fs::absolute(name).string() : target_;
  Draft draft(target, name);
  produce([&](std::string_view text) { draft.append(text); });
  draft.commit(permissions_.value_or(default_permissions()));
  if (is_partial)
    tell(note_text(Note{.message = "the result is partial, so it is in " + name + " and not in " + name_},
                   takes_colour(STDERR_FILENO)));
}

}  // namespace bmi::cli
