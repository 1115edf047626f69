#include "compiler/cli/CommandLine.h"
#include "compiler/repl/Repl.h"
#include "compiler/script/Programs.h"

#include <csignal>

int main(int argc, char **argv) {
  // A write past the limit on a file's size then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  // So also through a link named `jags`, for clients that look for nothing else.
  if (std::filesystem::path(argv[0]).filename().string().ends_with("jags"))
    return lacewing::script::standInForJags(arguments);
  return arguments.empty() ? lacewing::runRepl() : lacewing::runCommandLine(arguments);
}
