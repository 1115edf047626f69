#include "compiler/report/Html.h"
#include "compiler/report/Sections.h"
#include "compiler/report/Shape.h"

namespace lacewing::report {
namespace {

/// INLA's mean less that of MCMC, in posterior sd.
double gapOf(const Subject &subject, Subject::Match match) {
  const runtime::Summary &exact = subject.mcmc->summaries[match.mcmc].summary;
  return (subject.inla->summaries[match.inla].summary.mean - exact.mean) / exact.sd;
}

std::string describeGap(const Subject &subject, Subject::Match match) {
  const runtime::Summary &exact = subject.mcmc->summaries[match.mcmc].summary;
  return fmt::format("{:.2f} sd (MC error {:.2f})", std::abs(gapOf(subject, match)),
                     exact.mcseMean / exact.sd);
}

std::string overlay(const Subject &subject, Subject::Match match) {
  const runtime::Sample sample(seriesOf(*subject.mcmc, match.mcmc).chains);
  const Shape curve = Shape::of(subject.inla->inla.fit.marginals[match.inla]);
  if (sample.empty() || curve.points.empty())
    return "";
  const runtime::Histogram bars = sample.histogram(sample.bulk(), 36);
  Chart chart(Scale::marked(bars.extent.joined(curve.extent()).padded(0.02)),
              densityScale(std::max(Shape::of(bars).peak(), curve.peak())));
  chart.pen("fill bars");
  for (std::size_t bin = 0; bin < bars.heights.size(); ++bin)
    chart.box({bars.edge(bin), 0}, {bars.edge(bin + 1), bars.heights[bin]});
  return chart.pen("line bold c1")
      .line(curve.points)
      .figure(titleOf(*subject.mcmc, match.mcmc), "Means differ by " + describeGap(subject, match));
}

} // namespace

std::string comparisonSection(const Subject &subject) {
  std::optional<Subject::Match> widest;
  for (const Subject::Match &match : subject.shared)
    if (const double gap = std::abs(gapOf(subject, match));
        std::isfinite(gap) && (!widest || gap > std::abs(gapOf(subject, *widest))))
      widest = match;
  if (!widest)
    return paragraph("The two fits monitor nothing in common that varies.", "gap");
  std::string figures;
  for (const Subject::Match &match : subject.compared)
    figures += overlay(subject, match);
  return paragraph(fmt::format("Of the {} values that both fits monitor, the means of `{}` differ "
                               "most: by {}. The rest of this report is of the fit by MCMC.",
                               withCommas(subject.shared.size()),
                               subject.mcmc->summaries[widest->mcmc].name,
                               describeGap(subject, *widest))) +
         block("keys", key("fill bars", "MCMC draws") + key("line bold c1", "INLA")) +
         block("figures", figures);
}

} // namespace lacewing::report
