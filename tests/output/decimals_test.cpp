#include <doctest/doctest.h>

#include <array>
#include <charconv>
#include <cmath>
#include <ostream>

#include "base/rng.hpp"
#include "output/figures.hpp"

TEST_CASE("a fraction is written as the standard library writes it") {
  bmi::Rng rng(1);
  for (int i = 0; i < 20'000; ++i) {
    double value = rng.normal() * std::pow(10.0, i % 22 - 6);
    if (i % 3 == 0) value = std::round(value * 1000) / 1000;
    if (value == std::trunc(value)) continue;
    std::array<char, 32> text{};
    char* const end = std::to_chars(text.data(), text.data() + text.size(), value).ptr;
    CHECK(bmi::output::exact(value) == std::string(text.data(), end));
  }
}
