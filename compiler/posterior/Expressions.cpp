#include "compiler/posterior/Expressions.h"

#include "compiler/driver/Monitors.h"
#include "compiler/posterior/Evaluation.h"

#include <algorithm>

namespace lacewing {
namespace {

using Kind = ast::Expr::Kind;

bool isPlainIndex(const ast::Expr &index) {
  return index.kind == Kind::Number || index.kind == Kind::Empty ||
         (index.kind == Kind::Operator && index.name == ":" &&
          std::ranges::all_of(index.operands,
                              [](const ast::Expr &end) { return end.kind == Kind::Number; }));
}

/// It only names some nodes, as `--monitor` may.
bool isMonitor(const ast::Expr &expr) {
  return (expr.kind == Kind::Name || expr.kind == Kind::Subset) &&
         std::ranges::all_of(expr.operands, isPlainIndex);
}

/// No model can spell it.
std::string arrayFor(std::size_t expression) {
  return fmt::format("expression({})", expression + 1);
}

} // namespace

std::vector<runtime::Series> evaluateExpressions(Study study,
                                                 std::span<const ast::Expr> expressions,
                                                 const JointDraws &draws, std::uint64_t seed) {
  for (std::size_t k = 0; k < expressions.size(); ++k)
    if (const ast::Expr &expr = expressions[k]; !isMonitor(expr))
      study.file.model.push_back(
          {ast::Relation{.target = {.kind = Kind::Name, .name = arrayFor(k), .range = expr.range},
                         .value = expr,
                         .range = expr.range}});
  ir::Program program = compileAgain(
      study, {.observations = std::ranges::count(expressions, "deviance", &ast::Expr::name) > 0});

  std::vector<ir::Cell> cells;
  std::vector<std::string> names;
  for (std::size_t k = 0; k < expressions.size(); ++k) {
    const std::string text = ast::print(expressions[k]);
    const std::vector<ir::Cell> own =
        namedMonitors(program, isMonitor(expressions[k]) ? text : arrayFor(k));
    const std::string stem =
        own.size() > 1 && expressions[k].kind == Kind::Operator ? "(" + text + ")" : text;
    for (const ir::Cell cell : own) {
      cells.push_back(cell);
      names.push_back(program.cellName(cell));
      if (!isMonitor(expressions[k]))
        names.back().replace(0, arrayFor(k).size(), stem);
      else if (const ir::Array &array = program.arrayOf(cell); !array.labels.empty())
        names.back() += " " + array.elementLabel(cell - array.base);
    }
  }
  std::vector<runtime::Series> series = evaluateCells(program, cells, draws, seed);
  for (std::size_t k = 0; k < series.size(); ++k)
    series[k].name = std::move(names[k]);
  return series;
}

} // namespace lacewing
