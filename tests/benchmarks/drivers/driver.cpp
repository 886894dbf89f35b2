// Times one command through the C++ API, from reading its files to holding its JSON.
//
//   driver_cpp SECONDS COMMAND DATA MODEL [SECOND MODEL | POINT]
//
// It repeats the command for SECONDS and at least twice, then prints the least time and the JSON.

#include <algorithm>
#include <array>
#include <chrono>
#include <fstream>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "bmi/bmi.hpp"

namespace {

std::string contents_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw std::runtime_error("cannot read " + path);
  const auto size = static_cast<std::size_t>(file.tellg());
  std::string bytes;
  bmi::reserve_large(bytes, size);
  bytes.resize(size);
  file.seekg(0).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

bmi::Model model_in(const std::string& path) { return bmi::Model::compile(contents_of(path), path); }

bmi::Data data_in(const std::string& path) {
  bmi::Data data;
  data.read(contents_of(path), path);
  return data;
}

std::string answer(const std::string& command, const std::vector<std::string>& files) {
  bmi::Data data = data_in(files.at(0));
  const bmi::Model model = model_in(files.at(1));
  if (command == "run") return to_json(bmi::infer(model, std::move(data)));
  if (command == "predict") return to_json(bmi::posterior_predictive(model, data));
  if (command == "compare") return to_json(bmi::compare(std::array{model, model_in(files.at(2))}, data));
  if (command == "simulate") return to_json(bmi::simulate(model, data));
  if (command == "calibrate") return to_json(bmi::calibrate(model, data));
  if (command == "explain") return to_json(bmi::explain(model, data));
  if (command == "eval") return to_json(bmi::evaluate(model, data, data_in(files.at(2))));
  throw std::runtime_error("there is no command " + command);
}

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc < 5) throw std::runtime_error("too few arguments");
  const std::vector<std::string> files(argv + 3, argv + argc);
  const double end = now() + std::stod(argv[1]);
  std::vector<double> times;
  std::string json;
  while (times.size() < 2 || now() < end) {
    const double start = now();
    json = answer(argv[2], files);
    times.push_back(now() - start);
  }
  std::cout << std::ranges::min(times) << '\n' << json;
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
