#pragma once
#include "compiler/script/Command.h"

#include <span>
#include <vector>

/// How each command is written.
namespace lacewing::script {

enum class Argument {
  File,
  Variable,
  /// Or `*`, for all.
  Variables,
  Name,
  RestOfLine,
  Count,
  Seed,
  Chains,
  Chain,
  Thin,
  Stem,
  MonitorType,
  FactoryType,
  OnOrOff,
  Unused,
};

struct Form {
  /// One or two.
  std::string_view words;
  Action action;
  std::vector<Argument> required;
  /// JAGS takes these by name, and BUGS in order.
  std::vector<Argument> optional;
  /// Of the monitors that it is about, unless an option says otherwise.
  std::string_view type = "trace";
};

[[nodiscard]] std::span<const Form> formsOf(Language language);
/// Null if there is none.
[[nodiscard]] const Form *findForm(Language language, std::string_view words);

/// The name under which JAGS takes an optional argument.
[[nodiscard]] std::string_view optionName(Argument argument);

[[nodiscard]] bool isModule(std::string_view name);

} // namespace lacewing::script
