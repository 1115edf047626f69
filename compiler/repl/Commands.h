#pragma once
#include <filesystem>
#include <span>
#include <string>

namespace lacewing {

struct Entry;
struct Workbench;

/// A command of the prompt. It prints its results, and throws InputError with nothing changed.
struct Command {
  /// What its arguments are completed from.
  enum class Takes { Nothing, Files, Expressions, Fits, Options, Topics };

  /// Its first word is the name.
  std::string_view usage;
  std::string_view description;
  Takes takes;
  void (*run)(Workbench &, const Entry &);

  [[nodiscard]] std::string_view name() const { return usage.substr(0, usage.find(' ')); }
};

/// For the model and the data, for fits, and for looking at draws.
[[nodiscard]] std::span<const Command> modelCommands();
[[nodiscard]] std::span<const Command> fitCommands();
[[nodiscard]] std::span<const Command> drawCommands();
[[nodiscard]] std::span<const Command> otherCommands();

/// Null if there is none.
[[nodiscard]] const Command *findCommand(std::string_view name);

/// Throws InputError with its usage.
[[noreturn]] void refuseUsage(const Entry &entry);
/// The one word after the command.
[[nodiscard]] std::string onlyWord(const Entry &entry);

struct OutputPath {
  std::filesystem::path path;
  bool overwrite = false;
};
/// The arguments `PATH [--overwrite]`.
[[nodiscard]] OutputPath destinationOf(const Entry &entry);
[[noreturn]] void refuseToReplace(const std::filesystem::path &file);

/// Prints the summaries of the expressions in the rest of the entry.
void summariseExpressions(Workbench &bench, const Entry &entry);
/// For an entry that is a model, or a part of one.
void editModel(Workbench &bench, const Entry &entry);

} // namespace lacewing
