#pragma once
#include "compiler/driver/Fit.h"
#include "compiler/scrutiny/Gauges.h"

namespace lacewing {

/// The program of a study, with what a fit under `options` needs. Throws InputError.
[[nodiscard]] ir::Program compileFor(const Study &study, const FitOptions &options,
                                     Warnings &warnings);

/// The cells that `options` ask for, and the analysis of the program, which may have gained cells.
struct Analysed {
  std::vector<ir::Cell> monitored;
  Tricks tricks;
  Dependence dependence;

  Analysed(ir::Program &program, const FitOptions &options);
};

} // namespace lacewing
