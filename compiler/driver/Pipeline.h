#pragma once
#include "compiler/bind/Bind.h"

#include <set>

namespace lacewing {

/// What a program must keep, beyond what any fit needs.
struct Needs {
  /// The density of each observation, and its distribution function.
  bool observations = false;
  bool distributionFunctions = false;
  /// Variables that stay in the chain even if no data inform them.
  std::set<std::string> sampled;
  /// Each term with its own conditions. Such a program can be evaluated, but not fitted.
  bool asWritten = false;
};

/// The passes from syntax to the program that is planned, in order. Throws InputError.
[[nodiscard]] ir::Program compileProgram(const ast::File &file, const Dataset &data,
                                         const BindOptions &options, Warnings &warnings,
                                         const Needs &needs = {});

/// The passes that need to know what will be reported. Returns `program`.
const ir::Program &specialiseProgram(ir::Program &program, std::span<const ir::Cell> monitored);

} // namespace lacewing
