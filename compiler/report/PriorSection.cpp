#include "compiler/driver/Monitors.h"
#include "compiler/posterior/Evaluation.h"
#include "compiler/report/Html.h"
#include "compiler/report/Outline.h"
#include "compiler/report/Sections.h"
#include "compiler/report/Shape.h"

#include <fmt/format.h>

#include <algorithm>

namespace lacewing::report {
namespace {

constexpr std::size_t kPriorDraws = 20'000;
/// With fewer draws than this in view, a curve would show only noise.
constexpr std::size_t kFewestForCurve = 500;

/// Why a variable has no prior to show, if it has none.
std::string obstacleTo(const Outline &outline, std::optional<std::size_t> variable) {
  if (!variable)
    return "it depends on the data";
  for (const std::size_t ancestor : outline.ancestorsOf(*variable))
    if (const Outline::Variable &own = outline.variables[ancestor]; own.observed)
      return "it depends on the data";
    else if (own.improper)
      return ancestor == *variable ? "it is improper"
                                   : fmt::format("that of `{}` is improper", own.name);
  return "";
}

void keepOnly(std::vector<ast::Statement> &statements, const std::set<std::size_t> &relations) {
  for (ast::Statement &statement : statements)
    if (auto *loop = std::get_if<ast::Loop>(&statement.node))
      keepOnly(loop->body, relations);
  std::erase_if(statements, [&](const ast::Statement &statement) {
    const auto *loop = std::get_if<ast::Loop>(&statement.node);
    return loop ? loop->body.empty()
                : !relations.contains(std::get<ast::Relation>(statement.node).range.begin);
  });
}

/// The model without the observations, and without all else that `wanted` does not need. What is
/// left can be simulated even where the whole cannot, as under censoring.
ir::Program compilePrior(const Study &study, const Outline &outline, std::set<std::size_t> wanted) {
  std::set<std::size_t> relations;
  for (std::size_t before = 0; std::exchange(before, wanted.size()) < wanted.size();)
    for (const std::size_t variable : std::set(wanted))
      for (const ir::Relation &relation : outline.variables[variable].relations) {
        if (relation.stochastic && outline.variables[variable].observed)
          continue;
        relations.insert(relation.range.begin);
        for (const auto &names : {relation.valueNames(), relation.shapeNames()})
          for (const std::string &name : names)
            if (const std::optional<std::size_t> source = outline.find(name))
              wanted.insert(*source);
      }
  ast::File file = study.file;
  keepOnly(file.model, relations);
  Warnings seen;
  return compileProgram(file, study.data, study.binding, seen);
}

std::vector<double> drawPrior(ir::Program &program, const std::string &name, std::uint64_t seed,
                              const runtime::Watch &watch) {
  const std::vector<ir::Cell> cells = namedMonitors(program, name);
  Evaluation evaluation(program, cells, {}, seed);
  std::vector<double> draws;
  while (draws.size() < kPriorDraws && (draws.size() < kFewestForCurve || !watch.mustStop()))
    draws.push_back(evaluation.at({}, draws.size())[0]);
  return draws;
}

Shape posteriorOf(const Subject &subject, std::size_t k) {
  if (!subject.mcmc)
    return Shape::of(subject.inla->inla.fit.marginals[k]);
  const runtime::Sample sample(seriesOf(*subject.mcmc, k).chains);
  return sample.empty() ? Shape{} : Shape::of(sample, sample.bulk());
}

std::string priorFigure(const Subject &subject, std::size_t k, const runtime::Sample &prior) {
  const Shape posterior = posteriorOf(subject, k);
  if (posterior.points.empty() || prior.empty())
    return "";
  // As much of the prior as leaves the posterior a fifth of the width.
  const Extent limit = posterior.extent().padded(2), bulk = prior.bulk(0.2);
  const Extent view = posterior.extent().joined(
      {std::clamp(bulk.low, limit.low, limit.high), std::clamp(bulk.high, limit.low, limit.high)});
  const double level = prior.countIn(view) / (prior.sorted().size() * view.width());
  const Shape shape = prior.countIn(view) >= kFewestForCurve
                          ? Shape::of(prior, view)
                          : Shape{{{view.low, level}, {view.high, level}}};
  Chart chart(Scale::marked(view.joined(shape.extent()).padded(0.02), prior.isWhole()),
              densityScale(std::clamp(shape.peak(), posterior.peak(), 2 * posterior.peak())));
  chart.pen("fill faint").area(posterior.points).pen("line bold").line(posterior.points);
  chart.pen("fill faint c1").area(shape.points).pen("line dashed c1").line(shape.points);
  const runtime::Summary &after = subject.main().summaries[k].summary;
  const Extent before{prior.quantile(0.025), prior.quantile(0.975)};
  return chart.figure(titleOf(subject.main(), k),
                      fmt::format("95% before: {} to {}<br>95% after: {} to {}",
                                  brief(before.low, before.width()),
                                  brief(before.high, before.width()), brief(after.q025, after.sd),
                                  brief(after.q975, after.sd)));
}

} // namespace

std::string priorSection(const Subject &subject, const Study &study, const runtime::Watch &watch) {
  const Fit &fit = subject.main();
  const Outline outline(study);
  std::map<std::string, std::vector<std::string>> leftOut;
  std::vector<std::size_t> shown;
  std::set<std::size_t> variables;
  for (const std::size_t k : subject.featured) {
    const std::optional<std::size_t> variable = outline.find(variableOf(fit.summaries[k].name));
    if (const std::string obstacle = obstacleTo(outline, variable); !obstacle.empty()) {
      leftOut[obstacle].push_back(fit.summaries[k].name);
      continue;
    }
    shown.push_back(k);
    variables.insert(*variable);
  }
  std::ranges::sort(shown);

  std::string figures;
  ir::Program program = shown.empty() ? ir::Program() : compilePrior(study, outline, variables);
  for (const std::size_t k : shown) {
    const std::string &name = fit.summaries[k].name;
    try {
      const runtime::Sample prior(drawPrior(program, name, fit.seed, limitedTo(watch, 1)));
      if (prior.undrawable() > prior.sorted().size() / 50)
        leftOut["it is so vague that its draws overflow"].push_back(name);
      else
        figures += priorFigure(subject, k, prior);
    } catch (const InputError &) {
      leftOut["it cannot be simulated directly"].push_back(name);
    }
  }
  std::string html;
  if (!figures.empty())
    html = paragraph("Where the two are alike, the data say little. A posterior pressed against "
                     "the edge of its prior is being held back by it. A constraint, or a zeros or "
                     "ones trick, counts here as data and not as prior.") +
           block("keys", key("line dashed c1", "prior") + key("line bold", "posterior")) +
           block("figures", figures);
  for (const auto &[reason, names] : leftOut)
    html += paragraph(
        fmt::format("No prior is drawn for `{}`, as {}.", fmt::join(names, "`, `"), reason), "gap");
  return html;
}

} // namespace lacewing::report
