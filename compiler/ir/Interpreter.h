#pragma once
#include "compiler/ir/Loop.h"

namespace lacewing::ir {

/// Runs loops straight from the IR. It serves code that runs once (binding, starting values, error
/// reports), and is what generated code is tested against.
class Interpreter final : public Backend {
  std::shared_ptr<const runtime::Kernel> translate(const Loop &loop) override;
};

/// The value of `expr` at each of `count` instances.
[[nodiscard]] std::vector<double> evaluate(const Expr &expr, std::int64_t count,
                                           const runtime::State &state);

} // namespace lacewing::ir
