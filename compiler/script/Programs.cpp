#include "compiler/script/Programs.h"

#include "compiler/driver/RunRecord.h"
#include "compiler/script/Execute.h"
#include "compiler/script/ParseScript.h"
#include "compiler/script/Problems.h"
#include "compiler/syntax/Problems.h"

#include <unistd.h>

#include <iostream>

namespace lacewing::script {
namespace {

/// The commands of standard input. A program that pipes them in cannot stop at an error, so as in
/// JAGS, a model that has failed is dropped, and gives no results.
class Prompt {
public:
  explicit Prompt(Workspace &shared) : workspace(shared) {}

  void run() {
    for (std::string line; !workspace.exited && ask(line);) {
      pending += line + '\n';
      ++lineCount;
      std::vector<Command> commands;
      reportingErrors(workspace.warnings, [&] { commands = parsePending(); });
      for (const Command &command : commands)
        if (!reportingErrors(workspace.warnings, [&] { obey(command); }))
          recoverFrom(command);
    }
    if (!pending.empty())
      reportingErrors(workspace.warnings, [&] { static_cast<void>(parseScript(numbered())); });
  }

private:
  static bool ask(std::string &line) {
    fmt::print(". ");
    std::fflush(stdout);
    return static_cast<bool>(std::getline(std::cin, line));
  }

  /// Blank lines stand for those before, so that errors have the right place.
  [[nodiscard]] Source numbered() const {
    const Source text = makeSource("<stdin>", pending);
    return makeSource(text->name, std::string(linesDone, '\n') + text->text);
  }

  /// Nothing, while a comment is open.
  std::vector<Command> parsePending() {
    const auto finish = [&] {
      pending.clear();
      linesDone = lineCount;
    };
    try {
      std::vector<Command> commands = parseScript(numbered());
      finish();
      return commands;
    } catch (const InputError &error) {
      if (error.diagnostic.id == problem::kUnclosedComment.id)
        return {};
      if (const SourceRange line = error.diagnostic.range.enclosingLine();
          line.text().find("data in") != std::string_view::npos)
        unreadData = line;
      finish();
      throw;
    }
  }

  void obey(const Command &command) {
    if (command.action == Action::Compile && unreadData && !typed)
      Diagnostic(problem::kDataUnread, command.range)
          .note("this failed", *unreadData)
          .hint("start again with `data clear`")
          .raise();
    if (command.action == Action::ClearData)
      unreadData.reset();
    // runjags looks for these words.
    if (command.action == Action::Update && !workspace.model)
      return workspace.say("Can't update. No model!");
    try {
      execute(workspace, command);
    } catch (const InputError &error) {
      // The error that matters must not be lost among its consequences.
      if (!failed || error.diagnostic.id != problem::kTooEarly.id)
        throw;
    }
  }

  void recoverFrom(const Command &command) {
    using enum Action;
    constexpr std::array kFatal{ReadModel, ReadData,        Compile,         ReadInits, Initialise,
                                Adapt,     AdaptUntilTuned, AdaptRegardless, Update,    Run};
    if (typed || std::ranges::count(kFatal, command.action) == 0)
      return;
    if (command.action == ReadData)
      unreadData = command.range;
    if (command.action == ReadModel || command.action == Run) {
      workspace.study.text = nullptr;
      workspace.study.file = {};
    }
    workspace.model.reset();
    failed = true;
  }

  Workspace &workspace;
  const bool typed = isatty(STDIN_FILENO) != 0;
  bool failed = false;
  std::string pending;
  std::size_t lineCount = 0;
  std::size_t linesDone = 0;
  std::optional<SourceRange> unreadData;
};

} // namespace

ExitStatus runScript(const std::filesystem::path &path, std::optional<std::uint64_t> seed,
                     int threads, Warnings &warnings) {
  Study study;
  Workspace workspace(study, warnings);
  workspace.threads = threads;
  if (seed)
    workspace.seed = {*seed, true};
  const Source script = readSource(path);
  if (parseScript(script).empty())
    Diagnostic(problem::kEmptyScript, {}, script->name).raise();
  executeScript(workspace, script);
  return workspace.trusted ? ExitStatus::Fitted : ExitStatus::Untrusted;
}

int standInForJags(std::span<const std::string> arguments) {
  if (arguments.size() > 1) {
    fmt::print(stderr, "usage: lacewing-jags [SCRIPT]\n");
    return 1;
  }
  Study study;
  Warnings warnings;
  Workspace workspace(study, warnings);
  // Clients take the fourth word for the version of JAGS.
  workspace.say(fmt::format(
      "Welcome to lacewing-jags 4.3.1 (lacewing {}, standing in for JAGS of that version)",
      version()));
  const bool finished = reportingErrors(warnings, [&] {
    if (arguments.empty())
      Prompt(workspace).run();
    else
      executeScript(workspace, readSource(arguments[0]));
  });
  return finished ? 0 : 1;
}

} // namespace lacewing::script
