#pragma once

#include <boost/math/policies/policy.hpp>

namespace bmi::math {

namespace policies = boost::math::policies;

/// For every call of Boost.Math: work in double, and report a fault as a NaN or an infinity.
using BoostPolicy = policies::policy<
    policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
    policies::pole_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>, policies::rounding_error<policies::ignore_error>>;

}  // namespace bmi::math
