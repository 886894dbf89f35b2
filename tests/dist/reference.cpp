#include "tests/dist/reference.hpp"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <map>
#include <sstream>

#include "base/diagnostic.hpp"
#include "dist/batch.hpp"
#include "exec/program.hpp"

namespace bmi::dist::testing {
namespace {

std::string next_word(std::istream& in) {
  std::string word;
  ensure(static_cast<bool>(in >> word), "a line of the table is complete");
  return word;
}

double read_number(std::istream& in) { return std::stod(next_word(in)); }

Array array_from(std::istream& in, const std::string& first) {
  if (first != "[") return {{}, {std::stod(first)}};
  Array array;
  std::size_t length = 0;
  for (std::string word = next_word(in); word != "]"; word = next_word(in), ++length) {
    const Array element = array_from(in, word);
    array.shape = element.shape;
    array.values.insert(array.values.end(), element.values.begin(), element.values.end());
  }
  array.shape.insert(array.shape.begin(), length);
  return array;
}

/// From just after the opening bracket.
Specification read_call(std::istream& in, const std::string& name) {
  Specification specification;
  std::map<std::string, Array, std::less<>> given;
  for (std::string word = next_word(in); word != ")"; word = next_word(in)) {
    if (const std::string next = next_word(in); next == "(") {
      specification.parts.push_back(read_call(in, word));
    } else {
      given[word] = array_from(in, next);
    }
  }
  for (const Family* family : families_named(name)) {
    const auto is_known = [&](const Parameter& p) { return p.otherwise || given.contains(p.name); };
    if (std::ranges::all_of(family->parameters, is_known)) specification.family = family;
  }
  ensure(specification.family != nullptr, "the text names a family");
  for (const Parameter& parameter : specification.family->parameters) {
    specification.args.push_back(given[std::string(parameter.name)]);
  }
  return specification;
}

void read_fact(std::istream& in, const std::string& kind, Case& into) {
  if (kind == "at") {
    Point point{read_array(in), read_number(in)};
    for (std::string word; in >> word;) point.log_tails.push_back(std::stod(word));
    into.points.push_back(point);
  } else if (kind == "quantile") {
    into.quantiles.push_back({read_number(in), read_number(in)});
  } else if (kind == "outside") {
    into.outside.push_back(read_array(in));
  } else {
    into.means = read_array(in);
    into.mean_squares = read_array(in);
  }
}

std::vector<Case> read_cases() {
  std::ifstream file("tests/reference/distributions.txt");
  std::vector<Case> cases;
  for (std::string line; std::getline(file, line);) {
    std::istringstream in(line);
    if (const std::string kind = next_word(in); kind == "case" || kind == "extreme") {
      cases.push_back({line, parse(line.substr(kind.size())), kind == "extreme"});
    } else {
      read_fact(in, kind, cases.back());
    }
  }
  return cases;
}

}  // namespace

Array read_array(std::istream& in) { return array_from(in, next_word(in)); }

Array Array::repeated(std::size_t times) const {
  Array result{shape};
  result.shape.insert(result.shape.begin(), times);
  while (times-- > 0) result.values.insert(result.values.end(), values.begin(), values.end());
  return result;
}

const std::vector<Case>& reference_cases() {
  static const std::vector<Case> cases = read_cases();
  return cases;
}

Specification parse(const std::string& text) {
  std::istringstream in(text);
  const std::string name = next_word(in);
  next_word(in);
  return read_call(in, name);
}

Expr constant(Graph& graph, const Array& array) { return graph.constant(array.shape, array.values); }

Distribution with_constants(Graph& graph, const Specification& specification) {
  Distribution d{specification.family};
  for (std::size_t i = 0; i < specification.args.size(); ++i) {
    const Array& arg = specification.args[i];
    d.args.push_back(arg.values.empty() ? graph.constant(*d.family->parameters[i].otherwise)
                                        : constant(graph, arg));
  }
  for (const Specification& part : specification.parts) d.parts.push_back(with_constants(graph, part));
  if (d.family->name == "ordered") d.length = size_of(trailing_axes(batch_shape(d.parts[0]), 1));
  return d;
}

Expr Unknowns::add(Graph& graph, const Array& value, graph::Range range) {
  values.push_back(value);
  return inputs.emplace_back(graph.input(value.shape, range));
}

std::vector<double> Unknowns::evaluate(Expr x) const {
  const exec::Program program(inputs, {&x, 1});
  exec::Machine machine(program);
  for (std::size_t i = 0; i < inputs.size(); ++i)
    std::ranges::copy(values[i].values, machine.input(i).begin());
  machine.run();
  return {machine.output(0).begin(), machine.output(0).end()};
}

bool close(double found, double expected, double tolerance, double floor) {
  if (std::isinf(expected)) return found == expected;
  return std::abs(found - expected) <= tolerance * std::max(floor, std::abs(expected));
}

}  // namespace bmi::dist::testing
