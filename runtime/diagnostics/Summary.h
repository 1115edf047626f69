#pragma once
#include "runtime/math/Limits.h"

#include <span>

namespace lacewing::runtime {

/// What is reported about one scalar. Whatever is undefined is NaN.
struct Summary {
  double mean = kNaN;
  double sd = kNaN;
  double q025 = kNaN;
  double q50 = kNaN;
  double q975 = kNaN;
  double mcseMean = kNaN;
  double essBulk = kNaN;
  double essTail = kNaN;
  double rhat = kNaN;
};

/// Summarises the draws of one scalar, with the diagnostics of Vehtari, Gelman, Simpson, Carpenter
/// and Bürkner (2021), "Rank-normalization, folding, and localization: an improved R-hat".
///
/// The results equal those of the R package posterior 1.4, except that a draw that is not finite,
/// or fewer than four draws a chain, leaves every diagnostic undefined. Chains of different lengths
/// are cut to the shortest. Safe to call from several threads.
[[nodiscard]] Summary summarise(std::span<const std::span<const double>> chains);

} // namespace lacewing::runtime
