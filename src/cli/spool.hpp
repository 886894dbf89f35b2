#pragma once

#include <atomic>
#include <vector>

#include "bmi/fit.hpp"
#include "cli/outputs.hpp"

namespace bmi::cli {

/// The draws of many fits, which wait on disk: a file's header needs the columns of them all.
class Spool {
 public:
  Spool(const OutputFile& out, std::size_t fits);

  /// Threads may put different fits at once.
  void put(std::size_t fit, Draws draws);

  /// They are empty if none were put.
  Draws get(std::size_t fit) const;

 private:
  struct Entry {
    Draws outline;  ///< Its columns have no values.
    std::size_t start = 0;
  };

  const OutputFile& out_;
  Descriptor file_;
  std::atomic<std::size_t> end_ = 0;
  std::vector<Entry> entries_;
};

}  // namespace bmi::cli
