#pragma once
#include "compiler/plan/Plan.h"

namespace lacewing {

/// The plan and its reasons, as lines of text.
[[nodiscard]] std::string explain(const Dependence &dependence, const Plan &plan);

/// "tau: conjugate Gibbs, gamma"
[[nodiscard]] std::string headline(const ir::Program &program, const Step &step);

/// "a, b" and "12 values"
[[nodiscard]] std::string namesOf(const ir::Program &program, const UnknownSet &unknowns);
[[nodiscard]] std::string countOf(const ir::Program &program, const UnknownSet &unknowns);
/// A line for each relation whose data the unknowns meet only through sufficient statistics.
[[nodiscard]] std::string reductions(const Dependence &dependence, const UnknownSet &unknowns);

} // namespace lacewing
