#include "compiler/driver/CommandLine.h"

int main(int argc, char **argv) { return lacewing::runCommandLine(argc, argv); }
