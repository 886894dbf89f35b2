#include "cli/file_names.hpp"

#include <strings.h>

#include <algorithm>
#include <initializer_list>

#include "cli/failure.hpp"

namespace bmi::cli {
namespace {

bool ends_in(std::string_view path, std::initializer_list<std::string_view> extensions) {
  return std::ranges::any_of(extensions, [&](std::string_view end) {
    return path.size() >= end.size() &&
           ::strncasecmp(&path[path.size() - end.size()], end.data(), end.size()) == 0;
  });
}

}  // namespace

bool is_model(std::string_view path) { return ends_in(path, {".bm", ".model"}); }

std::string take_model(std::vector<std::string>& files, std::string_view command) {
  const std::string name = "bmi " + std::string(command);
  const std::string usage = "write: " + name + " MODEL.bm [DATA...]";
  if (files.empty()) refuse("no model was given", usage);
  auto found = std::ranges::find_if(files, is_model);
  if (found == files.end()) found = files.begin();
  std::string model = std::move(*found);
  files.erase(found);
  if (ends_in(model, {".csv", ".tsv", ".json"}))
    refuse(model + " is a data file, but the model comes first", usage);
  if (const auto second = std::ranges::find_if(files, is_model); second != files.end()) {
    refuse(name + " takes one model, but was given " + model + " and " + *second);
  }
  return model;
}

}  // namespace bmi::cli
