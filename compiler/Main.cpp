#include "compiler/cli/CommandLine.h"

int main(int argc, char **argv) { return lacewing::runCommandLine({argv + 1, argv + argc}); }
