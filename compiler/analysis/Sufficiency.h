#pragma once
#include "compiler/ir/Program.h"

namespace lacewing {

/// Collects each density into terms, drops those that are constant, and reduces what the data let
/// it:
///
/// - Instances whose statistics are the same become one, with the sum of their coefficients.
/// - Squares of a linear form with known coefficients, as in a normal regression, become the few
///   rows of its QR factor. Raw sums of squares would lose a response near 1e9.
///
/// The log density changes only by a constant, which is added to `logConstant`.
void reduceToSufficientStatistics(ir::Program &program);

} // namespace lacewing
