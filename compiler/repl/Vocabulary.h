#pragma once
#include "compiler/repl/LineEditor.h"
#include "compiler/repl/Workbench.h"

/// The words that mean something at the prompt.
namespace lacewing {

using Words = std::set<std::string>;

[[nodiscard]] Words commandNames();
[[nodiscard]] Words variableNames(const Workbench &bench);
[[nodiscard]] Words distributionNames(const Workbench &bench);
[[nodiscard]] Words functionNames(const Workbench &bench);
[[nodiscard]] Words helpTopics(const Workbench &bench);

/// Those that suit the end of a line.
[[nodiscard]] LineEditor::Completions complete(const Workbench &bench, std::string_view line);

} // namespace lacewing
