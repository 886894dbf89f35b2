#include <doctest/doctest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "base/rng.hpp"
#include "output/text/figures.hpp"

namespace {

bool is_written_as_by_library(double value) {
  std::array<char, 32> text{};
  char* const end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
  return value == std::trunc(value) || bmi::output::exact(value) == std::string(text.data(), end);
}

}  // namespace

TEST_CASE("a fraction is written as the standard library writes it") {
  bmi::Rng rng(1);
  for (int i = 0; i < 20'000; ++i) {
    const double value = rng.normal() * std::pow(10.0, i % 22 - 6);
    const double places = std::pow(10.0, i % 17);
    const double short_decimal = std::round(value * places) / places;
    const double short_binary = std::ldexp(std::round(std::ldexp(value, i % 31)), -(i % 31));  // May tie.
    for (const double x : {value, short_decimal, std::nextafter(short_decimal, 0), short_binary})
      CHECK_MESSAGE(is_written_as_by_library(x), x);
  }
  for (int power = -11; power <= 53; ++power) {
    const double edge = std::ldexp(1, power);
    for (const double x : {edge, std::nextafter(edge, 0), std::nextafter(edge, HUGE_VAL)})
      CHECK_MESSAGE(is_written_as_by_library(x), x);
  }
}
