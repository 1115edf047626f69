#pragma once
#include "runtime/math/Limits.h"

#include <boost/math/policies/policy.hpp>

#include <exception>

/// How the sources of this folder call Boost.Math. No other header includes this one.
namespace lacewing::runtime {

namespace policies = boost::math::policies;

/// Errors become NaN or infinity. Arithmetic stays in double, which is several times faster.
using BoostPolicy = policies::policy<
    policies::promote_double<false>, policies::domain_error<policies::ignore_error>,
    policies::pole_error<policies::ignore_error>, policies::overflow_error<policies::ignore_error>,
    policies::evaluation_error<policies::ignore_error>>;

/// For Boost's iterative methods, which may throw when an argument is too large for them.
template <typename Function>
double nanIfThrown(Function function) {
  try {
    return function();
  } catch (const std::exception &) {
    return kNaN;
  }
}

} // namespace lacewing::runtime
