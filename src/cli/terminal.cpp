#include "cli/terminal.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "cli/interrupt.hpp"

namespace bmi::cli {
namespace {

using Clock = std::chrono::steady_clock;

constexpr double quiet_seconds = 0.5;     // Work that is over sooner shows no bar.
constexpr double shortest_sample = 0.25;  // Of a stage's pace, in seconds.
constexpr std::size_t longest_bar = 30;
constexpr std::size_t room_for_figures = 26;
constexpr std::string_view clear_line = "\r\x1b[K";

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

void write_error(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

std::string duration_text(double seconds) {
  const auto whole = [](double x) { return std::to_string(std::llround(std::ceil(x))); };
  if (seconds < 100) return whole(seconds) + " s";
  return seconds < 100 * 60 ? whole(seconds / 60) + " min" : whole(seconds / 3600) + " h";
}

std::size_t columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

/// Its line would land in the middle of whatever the user is typing.
bool is_in_background() {
  const pid_t foreground = ::tcgetpgrp(STDERR_FILENO);
  return foreground > 0 && foreground != ::getpgrp();
}

class ProgressBar {
 public:
  void show(const Progress& progress) {
    if (progress.stage != stage_ || progress.done == 0) {
      stage_ = progress.stage;
      stage_start_ = Clock::now();
    }
    if (seconds_since(start_) < quiet_seconds || was_interrupted() || is_in_background()) return;
    write_error(std::string(clear_line) + line(progress));
    is_shown_ = true;
  }

  void erase() {
    if (std::exchange(is_shown_, false)) write_error(clear_line);
  }

 private:
  /// It never fills the row, since a line that has wrapped cannot be drawn over.
  std::string line(const Progress& progress) const {
    const std::size_t width = columns();
    if (width < stage_.size() + room_for_figures) return stage_.substr(0, width - 1);
    const double elapsed = seconds_since(stage_start_);
    if (progress.total == 0) return stage_ + "  " + duration_text(elapsed) + " so far";

    const std::size_t cells = std::min(longest_bar, width - stage_.size() - room_for_figures);
    std::string text = stage_ + "  ";
    for (std::size_t i = 0; i < cells; ++i) text += i < cells * progress.done / progress.total ? "█" : "░";
    text += "  " + std::to_string(100 * progress.done / progress.total) + "%";
    if (progress.done == 0 || elapsed < shortest_sample) return text;
    const double pace = elapsed / static_cast<double>(progress.done);
    return text + "  " + duration_text(pace * static_cast<double>(progress.total - progress.done)) + " left";
  }

  Clock::time_point start_ = Clock::now();
  Clock::time_point stage_start_;
  std::string stage_;
  bool is_shown_ = false;
};

ProgressBar bar;

}  // namespace

bool is_terminal(int descriptor) { return ::isatty(descriptor) && environment("TERM") != "dumb"; }

bool takes_colour(int descriptor) { return is_terminal(descriptor) && environment("NO_COLOR").empty(); }

void show_progress(const Progress& progress) { bar.show(progress); }

void erase_progress() { bar.erase(); }

void tell(std::string_view text) {
  erase_progress();
  write_error(text);
}

}  // namespace bmi::cli
