#include "compiler/posterior/Redraw.h"
#include "compiler/report/CheckFigures.h"
#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"

#include <algorithm>

namespace lacewing::report {
namespace {

constexpr int kRunSeconds = 10;
constexpr int kSimulationSeconds = 3;
constexpr double kEssOfRun = 200;
constexpr std::size_t kFewestJointDraws = 20;

struct Basis {
  JointDraws draws;
  bool trusted;
  std::string_view source;
};

Basis findBasis(const Fit &fit, const Study &study, FitOptions options,
                const runtime::Watch &watch) {
  const bool loaded =
      !fit.draws.empty() && fit.draws[0].size() == fit.summaries.size() &&
      std::ranges::none_of(fit.draws[0], [](const auto &column) { return column.empty(); });
  if (loaded)
    if (std::optional<JointDraws> joint = jointFromMonitors(study, fit, [] {}))
      return {std::move(*joint), fit.verdict.trusted, "the fit's draws"};
  options.plan = {};
  options.monitors.clear();
  options.extensions.clear();
  options.draws.reset();
  options.warmup.reset();
  options.criteria = false;
  options.thin = 1;
  options.ess = kEssOfRun;
  Drawn drawn = redraw(study, options, limitedTo(watch, kRunSeconds));
  return {std::move(drawn.joint), drawn.fit.verdict.trusted,
          "a short run of MCMC made for this report"};
}

/// Returns what the reader must know before the figures.
std::string simulateAndExplain(Replication &replication, const Basis &basis, std::uint64_t seed,
                               const runtime::Watch &watch) {
  replication.simulate(basis.draws, seed, limitedTo(watch, kSimulationSeconds));
  std::string html = paragraph(fmt::format(
      "Does the model make data like the real ones? They were simulated {} times from {}. The "
      "checks are lenient: they reuse the data, and keep the fitted random effects and states.",
      replication.variables[0].replicates.size(), basis.source));
  if (!basis.trusted)
    html += paragraph("Those draws had not converged, so these checks may mislead.", "gap warning");
  const auto hasTable = [](const Replicated &variable) {
    return variable.obstacle.empty() && std::ranges::count(variable.censored, true) == 0;
  };
  if (std::ranges::any_of(replication.variables, hasTable))
    html += block("keys", key("dot data", "data") +
                              key("line band broad", "central 90% of the simulations") +
                              "<span>p: the share of simulations above the data, marked under 0.01 "
                              "or over 0.99</span>");
  return html;
}

} // namespace

std::string checkSection(const Fit &fit, const Study &study, const FitOptions &options,
                         const runtime::Watch &watch) {
  Replication replication(study);
  if (replication.variables.empty())
    return paragraph("Nothing is observed, so there is nothing to check.", "gap");
  std::string html, gaps;
  if (replication.hasWork()) {
    const Basis basis = findBasis(fit, study, options, watch);
    if (basis.draws.count() < kFewestJointDraws)
      return paragraph(fmt::format("There were too few draws for the checks in {}. They can use a "
                                   "fit's own draws if it monitors every parameter.",
                                   basis.source),
                       "gap");
    html = simulateAndExplain(replication, basis, fit.seed, watch);
  }
  for (const Replicated &variable : replication.variables) {
    if (!variable.obstacle.empty()) {
      gaps += paragraph(
          fmt::format("`{}` is not checked, as {}.", variable.name, variable.obstacle), "gap");
      continue;
    }
    html += block("row", fmt::format("<h4>{}<span class='facts'>{}{} value{}</span></h4>{}",
                                     variableName(variable.name, ""),
                                     variable.values.size() < variable.elements
                                         ? withCommas(variable.values.size()) + " of "
                                         : "",
                                     withCommas(variable.elements),
                                     variable.elements == 1 ? "" : "s", checkFigures(variable)));
  }
  return html + gaps;
}

} // namespace lacewing::report
