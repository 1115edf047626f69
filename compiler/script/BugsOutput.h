#pragma once
#include "compiler/script/Workspace.h"

/// What OpenBUGS and WinBUGS print and write. A file that cannot be written throws
/// std::system_error.
namespace lacewing::script {

void showStatistics(Workspace &workspace, const Command &command);
void writeBugsCoda(Workspace &workspace, const Command &command);

} // namespace lacewing::script
