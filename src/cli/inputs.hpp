#pragma once

#include <string>
#include <vector>

#include "bmi/data.hpp"
#include "bmi/model.hpp"
#include "bmi/stored.hpp"
#include "cli/descriptor.hpp"

namespace bmi::cli {

/// Reads the files of one command, and remembers them. The path "-" is standard input.
class Inputs {
 public:
  Model model(const std::string& path);
  void read_into(Data& data, const std::string& path, const ReadOptions& options = {});
  StoredDraws draws(const std::string& path, int threads);

  bool includes(const FileStatus& file) const;

 private:
  std::string bytes_of(const std::string& path, int threads = 1);

  std::vector<FileStatus> files_;
  bool read_standard_input_ = false;
};

}  // namespace bmi::cli
