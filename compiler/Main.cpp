#include "compiler/cli/CommandLine.h"

#include <csignal>

int main(int argc, char **argv) {
  // A write past the limit on a file's size then fails like any other.
  std::signal(SIGXFSZ, SIG_IGN);
  return lacewing::runCommandLine({argv + 1, argv + argc});
}
