#include "compiler/ir/Printer.h"

#include <fmt/format.h>

#include <cctype>

namespace lacewing::ir {
namespace {

std::string printData(const Expr &data) {
  constexpr std::int64_t kShown = 4;
  if (data.is(Op::Constant))
    return fmt::format("{:g}", data->constant);
  const Column &values = *data->column;
  if (values.layout == Column::Layout::Affine && values.stride == 1)
    return fmt::format("{{{}:{}}}", values[0], values[values.size - 1]);
  std::vector<double> shown;
  for (std::int64_t k = 0; k < std::min(kShown, values.size); ++k)
    shown.push_back(values[k] + 0.0);
  return fmt::format("{{{:g}{}}}", fmt::join(shown, " "), values.size > kShown ? " ..." : "");
}

class PlatePrinter {
public:
  PlatePrinter(const Program &bound, const std::vector<Expr> &roots, std::string &text)
      : program(bound), out(text) {
    ExprMap<int> uses;
    const std::vector<Expr> nodes = nodesOf(roots);
    for (const Expr &node : nodes)
      for (const Expr &operand : node->operands)
        ++uses[operand];
    for (const Expr &node : nodes)
      if (uses[node] > 1 && isArithmetic(node->op)) {
        const std::string name = fmt::format("%{}", names.size() + 1);
        line(name + " =", node);
        names.emplace(node, name);
      }
  }

  void line(std::string_view label, const Expr &expr) {
    out += fmt::format("  {} {}\n", label, text(expr));
  }

  [[nodiscard]] std::string place(const Expr &base, const Expr &offset = 0.0) const {
    const Array &array = program.arrayOf(base.wholeAt(0));
    std::string name =
        array.name.empty() ? fmt::format("${}", &array - program.arrays.data()) : array.name;
    if (array.size() == 1 && base->uniform)
      return name;
    return fmt::format("{}[{}{}]", name, printData(base - (array.base - 1.0)),
                       offset.is(0) ? "" : " + " + text(offset));
  }

private:
  [[nodiscard]] std::string text(const Expr &expr) const {
    if (const auto named = names.find(expr); named != names.end())
      return named->second;
    if (expr.isData())
      return printData(expr);
    if (expr.is(Op::Load))
      return place(expr[0], expr[1]);
    std::vector<std::string> operands;
    for (const Expr &operand : expr->operands)
      operands.push_back(text(operand));
    const std::string_view name = info(expr->op).name;
    if (expr.is(Op::Neg))
      return "-" + operands[0];
    if (operands.size() == 2 && !std::isalpha(name[0]))
      return fmt::format("({} {} {})", operands[0], name, operands[1]);
    return fmt::format("{}({})", name, fmt::join(operands, ", "));
  }

  const Program &program;
  std::string &out;
  ExprMap<std::string> names;
};

std::string heading(const Program &program, std::string_view kind, int origin, std::int64_t count) {
  const Origin &relation = program.origins[origin];
  return fmt::format("{} {}{}{}, line {}, {} instance{}", kind, relation.target,
                     relation.distribution.empty() ? "" : " ~ ", relation.distribution,
                     relation.range.line(), count, count == 1 ? "" : "s");
}

void printComputation(const Program &program, std::string_view kind, const Computation &plate,
                      std::string &out) {
  out += heading(program, kind, plate.origin, plate.count) + "\n";
  PlatePrinter printer(program, plate.roots(), out);
  if (!plate.block) {
    printer.line(printer.place(plate.target) + " <-", plate.value);
    return;
  }
  std::vector<std::string> operands;
  for (const CellLists &operand : plate.block->operands)
    operands.push_back(printer.place(operand.cells[0]) + "...");
  out += fmt::format("  {}... <- {}({})\n", printer.place(plate.block->results.cells[0]),
                     plate.block->intrinsic->name, fmt::join(operands, ", "));
}

} // namespace

std::string print(const Program &program) {
  std::string out;
  for (const Unknown &unknown : program.unknowns) {
    constexpr std::array kSpaces{"real", "whole", "simplex", "definite", "centred"};
    Range range = Range::none();
    for (const Cell cell : unknown.members.cells)
      range = range.hull({program.bounds.lower[cell], program.bounds.upper[cell]});
    const auto tidy = [](double bound) { return std::abs(bound) == DBL_MIN ? 0 : bound; };
    out += fmt::format("{}: {} from {:g} to {:g}\n",
                       heading(program, "unknown", unknown.origin, std::ssize(unknown.members)),
                       kSpaces.at(static_cast<std::size_t>(unknown.space)), tidy(range.lower),
                       tidy(range.upper));
  }
  for (const Density &plate : program.densities) {
    out += heading(program, "density", plate.origin, plate.count);
    out += plate.reducedFrom > 0 ? fmt::format(", reduced from {}\n", plate.reducedFrom) : "\n";
    PlatePrinter printer(program, plate.roots(), out);
    for (const Expr &condition : conjuncts(plate.domain))
      printer.line("require", condition);
    for (const Expr &condition : conjuncts(plate.support))
      printer.line("support", condition);
    if (!plate.value.is(0))
      printer.line("add", plate.value);
  }
  for (const Computation &plate : program.computations)
    printComputation(program, "compute", plate, out);

  for (const Computation &plate : program.draws)
    printComputation(program, "simulate", plate, out);
  return out;
}

} // namespace lacewing::ir
