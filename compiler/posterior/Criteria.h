#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/model/Watch.h"
#include "runtime/output/Series.h"

namespace lacewing {

/// The criteria of `fit`, from joint draws under its `options`. Throws InputError if some data have
/// no density of their own.
[[nodiscard]] DrawnCriteria findCriteria(const Study &study, const FitOptions &options,
                                         const Fit &fit, const JointDraws &draws,
                                         const runtime::Watch &watch);

/// The log likelihood of each observation at each draw, under the name of its node.
[[nodiscard]] std::vector<runtime::Series> findLogLikelihoods(const Study &study,
                                                              const JointDraws &draws);

} // namespace lacewing
