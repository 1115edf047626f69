#pragma once
#include "compiler/bind/Dialect.h"
#include "compiler/ir/Program.h"

namespace lacewing {

struct BindOptions {
  /// Where it is not given and nothing gives it away, the model must have only one valid reading.
  std::optional<Dialect> dialect;
  /// For the draws that a `data` block may make.
  std::uint64_t seed = 0;
  /// Takes every node as unobserved, so that the model is its own prior.
  bool ignoreObservations = false;
};

/// Binds a model to its data: evaluates whatever depends on data alone, and turns the rest into
/// plates. Throws InputError at the first fault.
[[nodiscard]] ir::Program bindModel(const ast::File &file, const Dataset &data,
                                    const BindOptions &options);

} // namespace lacewing
