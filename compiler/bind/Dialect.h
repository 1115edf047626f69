#pragma once
#include "compiler/data/Dataset.h"
#include "compiler/syntax/Ast.h"

namespace lacewing {

/// Bugs is the family of WinBUGS, OpenBUGS and MultiBUGS.
enum class Dialect { Jags, Bugs, Nimble };

/// The dialect that a construct of the model, or else the form of its data, gives away.
[[nodiscard]] std::optional<Dialect> evidentDialect(const ast::File &file, const Dataset &data);

/// Throws InputError if `call` names something that a dialect has and lacewing does not.
void refuseIfUnsupported(const ast::Expr &call);

/// An index or loop range as WinBUGS reads it, where `:` binds last: `1:N-1` is `1:(N-1)`. Nothing
/// if JAGS reads it the same way.
[[nodiscard]] std::optional<ast::Expr> withLooseRange(const ast::Expr &index);

} // namespace lacewing
