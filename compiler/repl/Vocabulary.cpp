#include "compiler/repl/Vocabulary.h"

#include "compiler/bind/Builtins.h"
#include "compiler/cli/CommandLine.h"
#include "compiler/driver/FitText.h"
#include "compiler/ir/Library.h"
#include "compiler/ir/Model.h"
#include "compiler/repl/Commands.h"

#include <algorithm>
#include <ranges>

namespace lacewing {
namespace {

template <class Range>
Words &add(Words &words, const Range &more) {
  for (const auto &word : more)
    words.emplace(word);
  return words;
}

Words libraryNames(const Workbench &bench, ir::Library::Kind kind) {
  Words words;
  return add(words, ir::Library(bench.draft.study.file.definitions).names(kind));
}

Words filesNear(std::string_view start) {
  const std::string folder(start.substr(0, start.rfind('/') + 1));
  Words paths;
  std::error_code unreadable;
  for (const auto &entry :
       std::filesystem::directory_iterator(folder.empty() ? "." : folder, unreadable))
    paths.insert(folder + entry.path().filename().string() +
                 (entry.is_directory(unreadable) ? "/" : ""));
  return paths;
}

Words wordsOfExpressions(const Workbench &bench, std::string_view before, std::string_view start) {
  if (const std::size_t last = before.find_last_not_of(' ');
      last != std::string_view::npos && before[last] == '~')
    return distributionNames(bench);
  Words words = variableNames(bench);
  // The functions are many, and would hide the variables that are usually meant.
  if (std::ranges::none_of(words, [&](const std::string &word) { return word.starts_with(start); }))
    add(words, functionNames(bench));
  return words;
}

} // namespace

Words commandNames() {
  Words words;
  for (const std::span<const Command> group :
       {modelCommands(), fitCommands(), drawCommands(), otherCommands()})
    for (const Command &command : group)
      words.emplace(command.name());
  return words;
}

Words variableNames(const Workbench &bench) {
  Words words;
  for (const ir::Relation &relation : ir::flatten(bench.draft.study.file.model))
    words.insert(relation.target.name);
  for (const auto &[name, array] : bench.draft.study.data.arrays)
    words.insert(printable(name));
  return words;
}

Words distributionNames(const Workbench &bench) {
  return libraryNames(bench, ir::Library::Kind::Distribution);
}

Words functionNames(const Workbench &bench) {
  Words words = libraryNames(bench, ir::Library::Kind::Function);
  return add(words, bind::builtinNames());
}

Words helpTopics(const Workbench &bench) {
  Words words{"distributions", "functions"};
  return add(add(add(words, commandNames()), distributionNames(bench)), functionNames(bench));
}

LineEditor::Completions complete(const Workbench &bench, std::string_view line) {
  const std::size_t first = std::min(line.find_first_not_of(' '), line.size());
  const std::size_t space = line.find(' ', first);
  const Command *command =
      space == std::string_view::npos ? nullptr : findCommand(line.substr(first, space - first));
  using enum Command::Takes;
  const Command::Takes takes = command ? command->takes : Expressions;
  const std::size_t start =
      line.find_last_of(takes == Expressions ? " ()[],~+-*/^<>=&|!:{};"
                                             : (takes == Files ? " \"" : " ,")) +
      1;
  const std::string_view typed = line.substr(start);

  Words words;
  if (start == first)
    add(add(words = variableNames(bench), commandNames()), JagsSession::keywords());
  else if (takes == Files || line.substr(0, start).ends_with(" in "))
    words = filesNear(typed);
  else if (takes == Topics)
    words = helpTopics(bench);
  else if (takes == Fits)
    add(words, std::views::keys(bench.kept));
  else if (takes == Options && typed.starts_with('-'))
    add(words, optionNames(command->name() == "explain" ? "explain" : "run"));
  else if (takes != Nothing)
    words = wordsOfExpressions(bench, line.substr(0, start), typed);
  std::erase_if(words, [&](const std::string &word) { return !word.starts_with(typed); });
  return {start, {words.begin(), words.end()}};
}

} // namespace lacewing
