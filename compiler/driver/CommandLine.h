#pragma once

namespace lacewing {

/// The `lacewing` program. Returns its exit status.
int runCommandLine(int argc, char **argv);

} // namespace lacewing
