#pragma once

#include "bmi/quantity.hpp"
#include "exact/laws/law.hpp"

namespace bmi::exact {

/// That of `offset + factor * x`, where x has this law. It computes nothing until it is asked.
std::shared_ptr<const Cdf> cdf_of(LawPointer law, double offset = 0, double factor = 1);

}  // namespace bmi::exact
