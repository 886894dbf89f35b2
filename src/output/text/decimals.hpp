#pragma once

namespace bmi::output {

/// Writes the shortest decimal that reads back as `value`, which is at least 0.001 in size and not whole, and
/// returns its end. The text is that of `std::to_chars`, in a fraction of the time. It may use 37 characters.
char* write_fraction(char* out, double value);

}  // namespace bmi::output
