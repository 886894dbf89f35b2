#pragma once

#include <fstream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

namespace bmi::test {

/// The arguments and then the value, by the name of the function.
inline std::map<std::string, std::vector<std::vector<double>>> read_references() {
  std::map<std::string, std::vector<std::vector<double>>> references;
  std::ifstream file("tests/reference/functions.txt");
  for (std::string line, name; std::getline(file, line);) {
    std::istringstream words(line);
    words >> name;
    std::vector<double>& row = references[name].emplace_back();
    for (double number = 0; words >> number;) row.push_back(number);
  }
  return references;
}

}  // namespace bmi::test
