#pragma once
#include "compiler/driver/Fit.h"
#include "runtime/output/Series.h"

namespace lacewing::report {

/// The fits that a report is about, and the few of their values that get plots of their own.
struct Subject {
  explicit Subject(std::span<const Fit> fits);

  const Fit *mcmc = nullptr;
  const Fit *inla = nullptr;
  /// The one by MCMC, if there is one.
  [[nodiscard]] const Fit &main() const { return mcmc ? *mcmc : *inla; }

  /// Summaries of the main fit: the worst converged, and some of each variable.
  std::vector<std::size_t> featured;
  struct Match {
    std::size_t mcmc;
    std::size_t inla;
  };
  /// The summaries that both fits have, and those of them to plot.
  std::vector<Match> shared;
  std::vector<Match> compared;
};

/// "b" for "b[2,1]".
[[nodiscard]] std::string_view variableOf(std::string_view element);
/// The summaries of each variable, in the order of the fit.
[[nodiscard]] std::vector<std::vector<std::size_t>> groupByVariable(const Fit &fit);

/// How many times more draws it seems to need before its diagnostics can be believed.
[[nodiscard]] double shortfallOf(const runtime::Summary &summary);
/// Up to `most` summaries, from the greatest shortfall down.
[[nodiscard]] std::vector<std::size_t> worstOf(const Fit &fit, std::size_t most);

/// The name of a summary with its label, as HTML.
[[nodiscard]] std::string titleOf(const Fit &fit, std::size_t summary);
/// Without chains if its draws have not been loaded.
[[nodiscard]] runtime::Series seriesOf(const Fit &fit, std::size_t summary);

/// At most `most` of the numbers below `count`, evenly spread.
[[nodiscard]] std::vector<std::size_t> evenlySpread(std::size_t count, std::size_t most);

} // namespace lacewing::report
