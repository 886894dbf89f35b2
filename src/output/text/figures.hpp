#pragma once

#include <cstddef>
#include <string>

namespace bmi::output {

/// `write_exact` needs room for this many characters.
inline constexpr std::size_t longest_exact = 37;

/// Writes the shortest text that reads back as the finite `value`, and returns its end. Whole numbers that a
/// double counts exactly have no exponent.
char* write_exact(char* out, double value);
std::string exact(double value);

// The rest is for people. A "place" is the power of ten of the last digit shown: -2 for hundredths.
// An undefined figure is "-".

/// `value` to `digits` significant digits, with trailing zeros kept.
std::string significant(double value, int digits);

/// `value` to at most `digits` significant digits; a whole number in full.
std::string plain(double value, int digits);

/// `value` rounded at `place`, with an exponent only where it would otherwise be mostly zeros.
std::string rounded(double value, int place);

/// The power of ten of the first digit of `value`, which is finite and not zero.
int leading_place(double value);

/// The last place worth showing of a distribution with a positive `spread`: the spread's third digit, or its
/// second where the Monte Carlo `error` would swamp the third.
int meaningful_place(double spread, double error);

/// A probability to the precision of its Monte Carlo `error`, never rounded to 0 or 1.
std::string probability(double value, double error);

}  // namespace bmi::output
