#include "compiler/repl/Repl.h"

#include "compiler/driver/Console.h"
#include "compiler/driver/RunRecord.h"
#include "compiler/repl/Commands.h"
#include "compiler/repl/Entry.h"
#include "compiler/repl/Problems.h"
#include "compiler/repl/Vocabulary.h"

#include <unistd.h>

#include <clocale>
#include <iostream>

namespace lacewing {
namespace {

void runJags(Workbench &bench, const Entry &entry) {
  const std::string_view text = entry.rest.text();
  std::optional<Draft> before;
  if (text.starts_with("data") || text.starts_with("model") || text.starts_with("run"))
    before = bench.draft;
  bench.jags.execute(entry.source);
  bench.done = bench.jags.hasExited();
  bench.jagsIsCurrent |= text.starts_with("update") || text.starts_with("run");
  if (!before)
    return;
  bench.history.push_back(std::move(*before));
  if (!text.starts_with("model"))
    bench.draft.recipe.arguments.emplace_back(Draft::kUnrecorded);
}

/// A word that is no variable is more likely a misspelt command.
void refuseStrayWord(const Workbench &bench, const Entry &entry) {
  const std::string_view text = entry.rest.text();
  const std::string word(text.substr(0, text.find(' ')));
  if (!std::ranges::all_of(word, [](unsigned char c) { return std::isalpha(c) != 0; }) ||
      variableNames(bench).contains(word) || functionNames(bench).contains(word))
    return;
  static const std::map<std::string, std::string> kElsewhere{
      {"dic", "criteria"}, {"waic", "criteria"}, {"loo", "criteria"}, {"plot", "trace"},
      {"hist", "density"}, {"ls", "data"},       {"export", "write"}};
  const Words commands = commandNames();
  if (const auto close = kElsewhere.contains(word)
                             ? kElsewhere.at(word)
                             : closestSpelling(word, std::vector(commands.begin(), commands.end())))
    Diagnostic(problem::kUnknownName,
               {entry.source, entry.rest.begin, entry.rest.begin + word.size()},
               "command or variable", word)
        .hint(fmt::format("did you mean `{}`?", *close))
        .raise();
}

void execute(Workbench &bench, const Entry &entry) {
  switch (entry.kind) {
  case Entry::Kind::Nothing:
    return;
  case Entry::Kind::Command:
    return findCommand(entry.command)->run(bench, entry);
  case Entry::Kind::Jags:
    return runJags(bench, entry);
  case Entry::Kind::Expressions:
    refuseStrayWord(bench, entry);
    return summariseExpressions(bench, entry);
  case Entry::Kind::Model:
  case Entry::Kind::Definitions:
  case Entry::Kind::Statements:
    return editModel(bench, entry);
  }
}

LineEditor::Outcome readPiped(std::string &line) {
  if (std::getline(std::cin, line))
    return LineEditor::Outcome::Line;
  return LineEditor::Outcome::End;
}

} // namespace

int runRepl() {
  std::setlocale(LC_CTYPE, "");
  Workbench bench;
  std::optional<LineEditor> editor;
  if (isatty(STDIN_FILENO) && isatty(STDOUT_FILENO)) {
    editor.emplace([&](std::string_view line) { return complete(bench, line); });
    fmt::print("lacewing {}. Type relations, or `load MODEL DATA`; `help` lists the commands.\n",
               version());
  }
  catchInterrupts(false);
  bool failed = false;
  std::string pending;
  while (!bench.done) {
    interrupted() = false;
    std::string line;
    const LineEditor::Outcome outcome =
        editor ? editor->read(pending.empty() ? "lacewing> " : "      ... ", line)
               : readPiped(line);
    bench.done = outcome == LineEditor::Outcome::End;
    std::string text = std::exchange(pending, {}) + line;
    if (outcome != LineEditor::Outcome::Interrupted)
      failed |= !reportingErrors(bench.warnings, [&] {
        const Entry entry(text);
        if (!entry.needsMore())
          execute(bench, entry);
        else if (bench.done)
          Diagnostic(problem::kUnfinishedInput, entry.rest).raise();
        else
          pending = text + "\n";
      });
    if (!editor && interrupted())
      return static_cast<int>(ExitStatus::Interrupted);
  }
  if (editor || (!failed && (!bench.current || bench.current->fit.verdict.trusted)))
    return static_cast<int>(ExitStatus::Fitted);
  return static_cast<int>(failed ? ExitStatus::BadInput : ExitStatus::Untrusted);
}

} // namespace lacewing
