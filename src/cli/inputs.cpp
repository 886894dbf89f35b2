#include "cli/inputs.hpp"

#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "cli/failure.hpp"

namespace bmi::cli {
namespace {

constexpr std::size_t pipe_buffer = 1 << 16;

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

}  // namespace

Model Inputs::model(const std::string& path) { return Model::compile(bytes_of(path), name_of(path)); }

void Inputs::read_into(Data& data, const std::string& path, const ReadOptions& options) {
  data.read(bytes_of(path), name_of(path), options);
}

bool Inputs::includes(const FileStatus& file) const {
  return std::ranges::any_of(files_, [&](const FileStatus& input) { return same_file(input, file); });
}

std::string Inputs::bytes_of(const std::string& path) {
  if (path == "-" && std::exchange(read_standard_input_, true)) {
    refuse("standard input can be read only once", "give - for one file, and name the others");
  }
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO) : ::open(path.c_str(), O_RDONLY));
  FileStatus status{};
  if (!file.is_open() || ::fstat(file.number(), &status) != 0) cannot_read(path);
  files_.push_back(status);

  // One byte to spare, so that finding the end of a regular file does not grow the buffer.
  std::string bytes(S_ISREG(status.st_mode) ? status.st_size + 1 : pipe_buffer, '\0');
  std::size_t size = 0;
  while (const ssize_t count = ::read(file.number(), bytes.data() + size, bytes.size() - size)) {
    if (count < 0) cannot_read(path);
    size += count;
    if (size == bytes.size()) bytes.resize(size + pipe_buffer);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace bmi::cli
