#pragma once
#include "compiler/script/Workspace.h"

namespace lacewing::script {

/// How deep scripts may run each other.
inline constexpr int kMostNestedScripts = 16;

/// Throws InputError, with a place, and then has left the workspace as it was.
void execute(Workspace &workspace, const Command &command);

/// Checks the syntax of all its commands, then runs them until one fails or exits, or until Ctrl-C.
void executeScript(Workspace &workspace, const Source &script);

} // namespace lacewing::script
