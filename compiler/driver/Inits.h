#pragma once
#include "compiler/data/Dataset.h"
#include "compiler/ir/Program.h"

namespace lacewing {

/// The starting value that `inits` gives each cell, and NaN where it gives none. Values for
/// anything but a parameter get a warning; an impossible value throws InputError.
[[nodiscard]] std::vector<double> placeInits(const ir::Program &program, const Dataset &inits,
                                             Warnings &warnings);

} // namespace lacewing
