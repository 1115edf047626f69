#pragma once
#include "compiler/analysis/Dependence.h"

namespace lacewing {

/// The cells that a list such as "a,b[2],c[1:3,]" names, each once. A whole array stands for its
/// defined elements. Arrays of data get cells here, and so does `deviance` if the program has kept
/// its observations. Throws InputError.
[[nodiscard]] std::vector<ir::Cell> namedMonitors(ir::Program &program, std::string_view list);

/// The top-level parameters and the scalars that are computed or simulated, in the model's order;
/// with `everyNode`, all stochastic nodes too.
[[nodiscard]] std::vector<ir::Cell> defaultMonitors(const Dependence &dependence, bool everyNode);

/// Top-level parameters that are not among `monitored`, to be watched for convergence all the same.
[[nodiscard]] std::vector<ir::Cell> unmonitoredTopLevel(const Dependence &dependence,
                                                        std::span<const ir::Cell> monitored);

} // namespace lacewing
