#pragma once
#include "compiler/driver/Fit.h"
#include "compiler/scrutiny/Gauges.h"
#include "compiler/scrutiny/Sample.h"

namespace lacewing {

/// What is known of a run besides its draws.
struct Circumstances {
  /// Found before the chains ran.
  std::optional<Fault> foreseen;
  /// Recorded after the log density.
  std::span<const Gauge> gauges;
  /// The unknowns of a step that failed to move, if any did.
  std::string stuck;
  /// Those that this plan or an earlier one found.
  std::vector<runtime::FarPlace> farPlaces;
};

/// Names the most specific fault that it can find.
[[nodiscard]] Verdict judgeChains(const Sample &sample, const Circumstances &circumstances);

/// For chains whose `monitors` are known to have converged, so that only their moves are in doubt.
[[nodiscard]] Verdict judgeMoves(const runtime::Tally &tally, const std::string &stuck,
                                 std::span<const runtime::Summary> monitors);

[[nodiscard]] Verdict distrust(const Fault &fault);

} // namespace lacewing
