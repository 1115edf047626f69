#include "compiler/driver/FitText.h"
#include "compiler/ir/Library.h"
#include "compiler/ir/Model.h"
#include "compiler/repl/Commands.h"
#include "compiler/repl/Entry.h"
#include "compiler/repl/Problems.h"
#include "compiler/repl/Vocabulary.h"
#include "compiler/repl/Workbench.h"

#include <fmt/format.h>

#include <algorithm>

namespace lacewing {
namespace {

using Kind = ir::Library::Kind;

void describe(const Command &command) {
  fmt::print("  {:<28} {}\n", command.usage, command.description);
}

void listCommands() {
  fmt::print("Type a relation or a loop to add it to the model. It replaces one with the same left "
             "side.\n");
  for (const auto &[heading, commands] : {std::pair("The model and its data", modelCommands()),
                                          {"Fits", fitCommands()},
                                          {"Draws", drawCommands()},
                                          {"Others", otherCommands()}}) {
    fmt::print("\n{}\n", heading);
    std::ranges::for_each(commands, describe);
  }
  fmt::print("\nThe commands of JAGS work too, such as `model in`, `compile` and `update`.\n");
}

/// The lines of comment just above it.
std::string commentOn(const ast::Definition &definition) {
  std::string comment;
  for (SourceRange line = definition.range.enclosingLine(); line.begin > 0;) {
    line = SourceRange{line.file, line.begin - 1, line.begin - 1}.enclosingLine();
    if (!line.text().starts_with('#'))
      break;
    comment.insert(0, printable(line.text()) + "\n");
  }
  return comment;
}

std::string listed(const ast::Definition &definition, std::string_view clause,
                   std::string_view separator) {
  std::vector<std::string> parts;
  for (const ast::Expr *argument : ir::clauseArguments(definition, clause))
    parts.push_back(ast::print(*argument));
  return fmt::to_string(fmt::join(parts, separator));
}

/// Its clauses, and the assignments that they need.
void describe(const ast::Definition &definition) {
  const std::string_view heading = definition.range.text();
  fmt::print("{}{}{}\n", commentOn(definition), printable(heading.substr(heading.find(' ') + 1)),
             ir::hasClause(definition, "named") ? ", with named arguments" : "");
  std::set<std::string> needed{"value"};
  const auto need = [&](const ast::Expr &root) {
    ir::forEachExpr(root, [&](const ast::Expr &expr) { needed.insert(expr.name); });
  };
  std::ranges::for_each(definition.clauses, need);
  for (const auto &[label, clause, separator] : {std::tuple("the same as", "means", ", "),
                                                 {"log density", "logdensity", " + "},
                                                 {"support", "support", ", "},
                                                 {"values", "values", ", "},
                                                 {"needs", "require", ", "},
                                                 {"only when", "when", ", "}})
    if (const std::string text = listed(definition, clause, separator); !text.empty())
      fmt::print("  {:<12} {}\n", label, text);
  // Assignments come in any order, so each round finds those that the last one needed.
  for (std::size_t round = 0; round < definition.assignments.size(); ++round)
    for (const auto &[name, value] : definition.assignments)
      if (needed.contains(name))
        need(value);
  for (const auto &[name, value] : definition.assignments)
    if (needed.contains(name))
      fmt::print("  {:<12} {}\n", name == "value" ? name : "where",
                 (name == "value" ? "" : name + " = ") + ast::print(value));
}

void help(Workbench &bench, const Entry &entry) {
  if (entry.words().empty())
    return listCommands();
  const std::string topic = onlyWord(entry);
  const ir::Library library(bench.draft.study.file.definitions);
  if (topic == "distributions" || topic == "functions") {
    fmt::print(
        "{}\n",
        fmt::join(topic == "functions" ? functionNames(bench) : distributionNames(bench), " "));
    return;
  }
  const Command *command = findCommand(topic);
  if (command)
    describe(*command);
  std::vector<const ast::Definition *> definitions = library.findAll(Kind::Distribution, topic);
  std::ranges::copy(library.findAll(Kind::Function, topic), std::back_inserter(definitions));
  for (const ast::Definition *definition : definitions)
    describe(*definition);
  if (command || !definitions.empty())
    return;
  if (functionNames(bench).contains(topic)) {
    fmt::print("`{}` is a built-in function.\n", topic);
    return;
  }
  const std::set<std::string> topics = helpTopics(bench);
  const std::optional<std::string> close =
      closestSpelling(topic, std::vector(topics.begin(), topics.end()));
  Diagnostic(problem::kUnknownName, entry.rest, "command, distribution or function", topic)
      .hint(close ? fmt::format("did you mean `{}`?", *close)
                  : "`help distributions` and `help functions` list them")
      .raise();
}

void quit(Workbench &bench, const Entry &) { bench.done = true; }

} // namespace

std::span<const Command> otherCommands() {
  static constexpr std::array<Command, 2> kCommands{
      {{"help [TOPIC]", "a command, a distribution such as dweib, or a function",
        Command::Takes::Topics, help},
       {"quit", "or Ctrl-D; Ctrl-C only stops the command at hand", Command::Takes::Nothing,
        quit}}};
  return kCommands;
}

} // namespace lacewing
