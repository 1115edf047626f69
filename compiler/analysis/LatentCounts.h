#pragma once
#include "compiler/analysis/Summation.h"

namespace lacewing {

/// Adds the cells of `group` to `counts` and their slopes to `summation`, if each has many values
/// and enters the log density alone, only as
///     slope n + sum of m_j log Gamma(c_j + n) or m_j log Gamma(c_j - n),
/// with known c_j and whole m_j that make this concave. A Poisson or binomial abundance that is
/// seen through binomial counts has that form. Otherwise changes nothing and returns false.
[[nodiscard]] bool addLatentCounts(const Dependence &dependence, const UnknownSet &group,
                                   std::vector<runtime::CountSeries::Count> &counts,
                                   Summation &summation);

} // namespace lacewing
