#include "compiler/syntax/Ast.h"

#include <fmt/format.h>

#include <map>
#include <span>

namespace lacewing::ast {
namespace {

/// The levels of the grammar, loosest first.
enum class Level {
  Or,
  And,
  Not,
  Comparison,
  Sum,
  Product,
  Special,
  Sequence,
  Sign,
  Power,
  Primary
};

Level levelOf(const Expr &expr) {
  if (expr.kind == Expr::Kind::Number && expr.number < 0)
    return Level::Sign;
  if (expr.kind != Expr::Kind::Operator)
    return Level::Primary;
  if (expr.operands.size() == 1)
    return expr.name == "!" ? Level::Not : Level::Sign;
  static const std::map<char, Level> kByFirstCharacter{
      {'|', Level::Or},      {'&', Level::And},     {'+', Level::Sum},
      {'-', Level::Sum},     {'*', Level::Product}, {'/', Level::Product},
      {'%', Level::Special}, {'^', Level::Power},   {':', Level::Sequence}};
  const auto found = kByFirstCharacter.find(expr.name.front());
  return found == kByFirstCharacter.end() ? Level::Comparison : found->second;
}

Level tighter(Level level) { return static_cast<Level>(static_cast<int>(level) + 1); }

class Printer {
public:
  enum class Parentheses { Needed, All };
  explicit Printer(Parentheses style) : parentheses(style) {}

  std::string text;

  /// `place` is the loosest level that can stand here without parentheses.
  void write(const Expr &expr, Level place = Level::Or) {
    if (!expr.label.empty())
      text += expr.label + " = ";
    const bool enclosed = levelOf(expr) < place ||
                          (parentheses == Parentheses::All && expr.kind == Expr::Kind::Operator);
    text += enclosed ? "(" : "";
    switch (expr.kind) {
    case Expr::Kind::Number:
      text += fmt::to_string(expr.number);
      break;
    case Expr::Kind::Name:
      text += expr.name;
      break;
    case Expr::Kind::Subset:
      writeList(expr.name + "[", expr.operands, "]");
      break;
    case Expr::Kind::Call:
      writeList(expr.name + "(", expr.operands, ")");
      break;
    case Expr::Kind::Indexed:
      writeList("(", std::span(expr.operands).first(1), ")");
      writeList("[", std::span(expr.operands).subspan(1), "]");
      break;
    case Expr::Kind::Operator:
      writeOperator(expr);
      break;
    case Expr::Kind::Empty:
      break;
    }
    text += enclosed ? ")" : "";
  }

  void write(const File &file) {
    for (const Definition &definition : file.definitions)
      write(definition);
    if (!file.declarations.empty())
      writeList("var ", file.declarations, "\n");
    if (!file.data.empty()) {
      text += "data";
      writeBlock(file.data, "");
    }
    text += "model";
    writeBlock(file.model, "");
  }

private:
  void writeList(const std::string &opening, std::span<const Expr> items, const char *closing) {
    text += opening;
    for (const Expr &item : items) {
      text += &item == items.data() ? "" : ", ";
      write(item);
    }
    text += closing;
  }

  void writeOperator(const Expr &expr) {
    const Level level = levelOf(expr);
    if (expr.operands.size() == 1) {
      text += expr.name;
      write(expr.operands[0], level);
      return;
    }
    const bool spaced = level != Level::Sequence && level != Level::Power;
    const bool groupsLeft = spaced && level != Level::Comparison;
    write(expr.operands[0], groupsLeft ? level : tighter(level));
    text += spaced ? " " + expr.name + " " : expr.name;
    write(expr.operands[1], level == Level::Power ? Level::Sign : tighter(level));
  }

  void writeBlock(const std::vector<Statement> &statements, const std::string &indent) {
    text += " {\n";
    const std::string inner = indent + "  ";
    for (const Statement &statement : statements) {
      text += inner;
      if (const auto *loop = std::get_if<Loop>(&statement.node)) {
        writeList(loop->counter.empty() ? "if (" : "for (" + loop->counter + " in ",
                  {&loop->values, 1}, ")");
        writeBlock(loop->body, inner);
      } else {
        write(std::get<Relation>(statement.node));
      }
    }
    text += indent + "}\n";
  }

  void write(const Relation &relation) {
    write(relation.target);
    text += relation.stochastic ? " ~ " : " <- ";
    write(relation.value);
    for (const Bound &bound : relation.bounds)
      writeList(fmt::format(" {}(", bound.letter), std::vector{bound.lower, bound.upper}, ")");
    text += '\n';
  }

  void write(const Definition &definition) {
    if (definition.variate)
      writeList("distribution ", {&*definition.variate, 1}, " ~ ");
    else
      text += "function ";
    writeList(fmt::format("{}(", fmt::join(definition.names, "|")), definition.parameters, ") {\n");
    for (const Expr &clause : definition.clauses)
      writeList("  ", {&clause, 1}, "\n");
    for (const Definition::Assignment &assignment : definition.assignments)
      writeList("  " + assignment.name + " <- ", {&assignment.value, 1}, "\n");
    text += "}\n";
  }

  Parentheses parentheses;
};

} // namespace

std::string print(const Expr &expr) {
  Printer printer(Printer::Parentheses::Needed);
  printer.write(expr);
  return std::move(printer.text);
}

std::string print(const File &file) {
  Printer printer(Printer::Parentheses::All);
  printer.write(file);
  return std::move(printer.text);
}

} // namespace lacewing::ast
