#pragma once
#include "compiler/script/Workspace.h"

/// What JAGS prints and writes. A file that cannot be written throws std::system_error.
namespace lacewing::script {

void showGraph(Workspace &workspace);
/// With any that the `data` block of a compiled model has made.
void writeData(const Workspace &workspace, const Command &command);
void writeJagsCoda(Workspace &workspace, const Command &command);
void writeMonitors(Workspace &workspace, const Command &command);

} // namespace lacewing::script
