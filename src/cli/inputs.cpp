#include "cli/inputs.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <mutex>
#include <thread>
#include <utility>

#include "cli/failure.hpp"

namespace bmi::cli {
namespace {

constexpr std::size_t read_size = 1 << 17;

std::string name_of(const std::string& path) { return path == "-" ? "<stdin>" : path; }

[[noreturn]] void cannot_read(const std::string& path) {
  const int cause = errno;
  std::string hint;
  if (cause == EISDIR) hint = "name a file inside it";
  if (cause == ENOENT && !path.starts_with('/'))
    hint = "check the spelling; the path starts at the current directory";
  if (cause == ENOENT && path.find('=') != std::string::npos) hint = "to give a value, write --set " + path;
  cannot("read " + name_of(path), cause, hint);
}

/// Has the system clear fresh pages now, where it would otherwise do so while a lock is held.
void populate([[maybe_unused]] char* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_POPULATE_WRITE
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(memory) % ::sysconf(_SC_PAGESIZE);
  ::madvise(memory - into_page, bytes + into_page, MADV_POPULATE_WRITE);
#endif
}

/// Reads the first `size` bytes of a large regular file on a few threads, into the capacity of the empty
/// `bytes`, and moves the file's position past them. If any part comes up short, both are left as they were.
void read_in_parts(const Descriptor& file, std::size_t size, int threads, std::string& bytes) {
  constexpr std::size_t part = 4 << 20;
  constexpr unsigned most_readers = 4;  // More would only wait for memory.
  if (size < 2 * part) return;
  const unsigned readers =
      std::min(threads > 0 ? threads : std::thread::hardware_concurrency(), most_readers);
  char* const buffer = bytes.data();
  std::mutex lengthening;
  std::atomic<bool> is_whole = true;
  std::atomic<std::size_t> next = 0;
  const auto read_parts = [&] {
    for (std::size_t at = next.fetch_add(part); at < size && is_whole; at = next.fetch_add(part)) {
      const std::size_t length = std::min(part, size - at);
      populate(buffer + at, length);
      std::unique_lock lock(lengthening);
      bytes.resize(std::max(bytes.size(), at + length));
      lock.unlock();
      if (::pread(file.number(), buffer + at, length, at) != static_cast<ssize_t>(length)) is_whole = false;
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (unsigned k = 1; k < readers; ++k) helpers.emplace_back(read_parts);
    read_parts();
  }
  if (!is_whole || ::lseek(file.number(), size, SEEK_SET) < 0) bytes.clear();
}

}  // namespace

Model Inputs::model(const std::string& path) { return Model::compile(bytes_of(path), name_of(path)); }

void Inputs::read_into(Data& data, const std::string& path, const ReadOptions& options) {
  data.read(bytes_of(path, options.threads), name_of(path), options);
}

StoredDraws Inputs::draws(const std::string& path, int threads) {
  return read_draws(bytes_of(path, threads), name_of(path), threads);
}

bool Inputs::includes(const FileStatus& file) const {
  return std::ranges::any_of(files_, [&](const FileStatus& input) { return same_file(input, file); });
}

std::string Inputs::bytes_of(const std::string& path, int threads) {
  if (path == "-" && std::exchange(read_standard_input_, true)) {
    refuse("standard input can be read only once", "give - for one file, and name the others");
  }
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY));
  FileStatus status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) cannot_read(path);
  files_.push_back(status);

  // The buffer is lengthened a little at a time, so that its zeros are overwritten while they are in cache.
  // One byte is to spare, so that finding the end of a regular file does not move it.
  std::string bytes;
  bytes.reserve(S_ISREG(status.st_mode) ? status.st_size + 1 : read_size);
  if (S_ISREG(status.st_mode) && path != "-") read_in_parts(file, status.st_size, threads, bytes);
  for (ssize_t count = 1; count > 0;) {
    const std::size_t size = bytes.size();
    bytes.resize(size + (size < bytes.capacity() ? std::min(read_size, bytes.capacity() - size) : read_size));
    count = ::read(file.number(), bytes.data() + size, bytes.size() - size);
    if (count < 0) cannot_read(path);
    bytes.resize(size + count);
  }
  return bytes;
}

}  // namespace bmi::cli
