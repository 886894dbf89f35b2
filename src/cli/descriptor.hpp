#pragma once

#include <sys/stat.h>
#include <unistd.h>

#include <utility>

namespace bmi::cli {

/// What `stat` says of a file.
using FileStatus = struct stat;

/// Whether two statuses are of one file, by whatever names or links it was reached.
inline bool same_file(const FileStatus& a, const FileStatus& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/// Owns a file descriptor; a negative one is a failed `open`.
class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor() { close(); }

  int number() const { return number_; }
  bool is_open() const { return number_ >= 0; }

  /// False on failure, which is how some file systems report a lost write.
  bool close() { return !is_open() || ::close(std::exchange(number_, -1)) == 0; }

 private:
  int number_;
};

}  // namespace bmi::cli
