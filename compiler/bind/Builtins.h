#pragma once
#include "compiler/bind/Lowering.h"

namespace lacewing::bind {

/// Lowers an operator, or a function that the library cannot define: a primitive of the IR, a
/// reduction, a change of shape or an intrinsic. Nothing if `call` is none of these.
[[nodiscard]] std::optional<Tensor> lowerBuiltin(Lowering &lowering, const ast::Expr &call,
                                                 Scope &scope);
[[nodiscard]] std::vector<std::string> builtinNames();

} // namespace lacewing::bind
