#pragma once

namespace lacewing {

/// Reads commands until the input ends. Returns the exit status, which tells of errors only if the
/// input is not a terminal.
int runRepl();

} // namespace lacewing
