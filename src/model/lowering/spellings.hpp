#pragma once

#include <string>
#include <string_view>

// Hints that give bmi's spelling of a name from Stan, BUGS, R or PyMC. They are empty for any other name.

namespace bmi::model {

std::string spelling_of_function(std::string_view name);
std::string spelling_of_constant(std::string_view name);

}  // namespace bmi::model
