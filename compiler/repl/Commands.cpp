#include "compiler/repl/Commands.h"

#include "compiler/repl/Entry.h"
#include "compiler/repl/Problems.h"

#include <algorithm>

namespace lacewing {

const Command *findCommand(std::string_view name) {
  for (const std::span<const Command> group :
       {modelCommands(), fitCommands(), drawCommands(), otherCommands()})
    if (const auto found = std::ranges::find(group, name == "?" ? "help" : name, &Command::name);
        found != group.end())
      return &*found;
  return nullptr;
}

void refuseUsage(const Entry &entry) {
  Diagnostic(problem::kBadCommand, entry.rest, findCommand(entry.command)->usage).raise();
}

std::string onlyWord(const Entry &entry) {
  std::vector<std::string> words = entry.words();
  if (words.size() != 1)
    refuseUsage(entry);
  return std::move(words[0]);
}

OutputPath destinationOf(const Entry &entry) {
  std::vector<std::string> words = entry.words();
  const bool overwrite = std::erase(words, "--overwrite") > 0;
  if (words.size() != 1)
    refuseUsage(entry);
  return {words[0], overwrite};
}

void refuseToReplace(const std::filesystem::path &file) {
  Diagnostic(problem::kFileExists, {}, file.string())
      .hint("choose another name, or add `--overwrite`")
      .raise();
}

} // namespace lacewing
