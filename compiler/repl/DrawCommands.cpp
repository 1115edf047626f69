#include "compiler/cli/Commands.h"
#include "compiler/driver/FitText.h"
#include "compiler/posterior/Expressions.h"
#include "compiler/repl/Commands.h"
#include "compiler/repl/Entry.h"
#include "compiler/repl/Problems.h"
#include "compiler/repl/Workbench.h"
#include "compiler/syntax/Parse.h"
#include "runtime/plot/TerminalPlots.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <ranges>

namespace lacewing {
namespace {

using runtime::Series;

/// `b` stands for its elements too.
bool isAmong(const Series &series, const ast::Expr &expr) {
  std::string name = ast::print(expr);
  std::erase(name, ' ');
  return series.name == name || series.name.starts_with(name + "[");
}

std::vector<Series> monitoredByJags(const Workbench &bench,
                                    std::span<const ast::Expr> expressions) {
  std::vector<Series> all = bench.jags.traces(), chosen;
  for (const ast::Expr &expr : expressions) {
    const std::size_t before = chosen.size();
    std::ranges::copy_if(all, std::back_inserter(chosen),
                         [&](const Series &series) { return isAmong(series, expr); });
    if (chosen.size() == before)
      Diagnostic(problem::kUnknownName, expr.range, "monitor", ast::print(expr))
          .hint("after `fit`, any expression may be used")
          .raise();
  }
  return expressions.empty() ? all : chosen;
}

/// The draws of the expressions in the rest of the entry, or of the monitors if it has none.
std::vector<Series> drawsOf(Workbench &bench, const Entry &entry) {
  constexpr std::size_t kMostByDefault = 200;
  std::vector<ast::Expr> expressions =
      entry.rest.text().empty() ? std::vector<ast::Expr>() : parseExpressions(entry.rest);
  if (bench.jagsIsCurrent)
    return monitoredByJags(bench, expressions);
  Trial &trial = bench.trial();
  if (entry.rest.text().empty())
    for (const runtime::NamedSummary &row : trial.fit.summaries | std::views::take(kMostByDefault))
      expressions.push_back(
          parseExpressions({makeSource("monitor", row.name), 0, row.name.size()})[0]);
  if (trial.draft.study.text != bench.draft.study.text)
    fmt::print(
        stderr,
        "note: these are the draws of the model as it was fitted; `refit` takes in the changes\n");
  std::vector<Series> series = evaluateExpressions(trial.draft.study, expressions,
                                                   trial.joint(bench.warnings), trial.fit.seed);
  for (Series &one : series)
    one.name = printable(one.name);
  return series;
}

void remindOfVerdict(const Workbench &bench) {
  if (!bench.jagsIsCurrent && !bench.trial().fit.verdict.trusted)
    fmt::print("{}\n", bench.trial().fit.verdict.text);
}

runtime::Window currentWindow() {
  runtime::Window window;
  const bool terminal = isatty(STDOUT_FILENO) != 0;
  if (winsize size{}; terminal && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0) {
    window.columns = size.ws_col;
    window.rows = size.ws_row;
  }
  window.colour = terminal && !std::getenv("NO_COLOR");
  window.unicode = std::string_view(nl_langinfo(CODESET)) == "UTF-8";
  return window;
}

template <std::string (*Plot)(std::span<const Series>, const runtime::Window &)>
void plot(Workbench &bench, const Entry &entry) {
  fmt::print("{}", Plot(drawsOf(bench, entry), currentWindow()));
}

} // namespace

void summariseExpressions(Workbench &bench, const Entry &entry) {
  if (entry.rest.text().empty() && !bench.jagsIsCurrent)
    return printFit(bench.trial().fit);
  std::vector<runtime::NamedSummary> rows;
  for (const Series &series : drawsOf(bench, entry))
    rows.push_back({series.name, series.summary()});
  fmt::print("{}", runtime::formatTable(rows, true));
  remindOfVerdict(bench);
}

std::span<const Command> drawCommands() {
  using enum Command::Takes;
  static constexpr std::array<Command, 7> kCommands{
      {{"summary [a, exp(b[2]), ...]",
        "summarise expressions, or the monitors; the word may be left out", Expressions,
        summariseExpressions},
       {"trace [...]", "plot the draws in order", Expressions, plot<runtime::plotTrace>},
       {"density [...]", "plot posterior densities", Expressions, plot<runtime::plotDensity>},
       {"autocorrelation [...]", "plot the correlation of draws by their distance", Expressions,
        plot<runtime::plotAutocorrelation>},
       {"rank [...]", "plot each chain's ranks, which are flat if the chains agree", Expressions,
        plot<runtime::plotRanks>},
       {"pairs [...]", "plot each against each other", Expressions, plot<runtime::plotPairs>},
       {"intervals [...]", "plot medians and intervals on one axis", Expressions,
        plot<runtime::plotIntervals>}}};
  return kCommands;
}

} // namespace lacewing
