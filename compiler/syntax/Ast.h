#pragma once
#include "compiler/syntax/Source.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace lacewing::ast {

struct Expr {
  enum class Kind {
    Number,   ///< `number`
    Name,     ///< `name`
    Subset,   ///< `name[operands...]`; `x[]` has one Empty operand
    Call,     ///< `name(operands...)`; `f(x)$part` is a call of `f.part`
    Indexed,  ///< `(operands[0])[other operands...]`
    Operator, ///< `name` is the symbol (`**` becomes `^`); one or two operands; includes `:`
    Empty,    ///< an index or a bound that was left out
  };
  Kind kind = Kind::Empty;
  std::string name;
  double number = 0;
  std::vector<Expr> operands;
  SourceRange range;
  /// The `sd` of an argument written `sd = 2`.
  std::string label;
  /// Written in its own parentheses, which settles what `1:N-1` means.
  bool parenthesised = false;
};

/// `T(lower, upper)`, `I(lower, upper)` or `C(lower, upper)` after a distribution.
struct Bound {
  char letter = 'T';
  Expr lower;
  Expr upper;
  SourceRange range;
};

/// `target ~ value bounds...` or `target <- value`. The target is a Name, a Subset or, for a link
/// function, a Call. The value of a stochastic relation is a Call.
struct Relation {
  bool stochastic = false;
  Expr target;
  Expr value;
  std::vector<Bound> bounds;
  SourceRange range;
};

struct Statement;

/// A branch of an `if` is a loop with no counter, which runs once where `values` is true.
struct Loop {
  std::string counter;
  Expr values;
  std::vector<Statement> body;
  SourceRange range; ///< of `for (...)` or `if (...)`
};

struct Statement {
  std::variant<Relation, Loop> node;
};

/// A distribution or function written in the language:
///
///     distribution x[length(a)] ~ ddirch|ddirich(a[]) { require(a >= 0); centre <- a / sum(a) }
///     function sd(v) { deviation <- v - mean(v); value <- sqrt(...) }
///     function mean(v) <- sum(v) / length(v)        # short for { value <- ... }
struct Definition {
  struct Assignment {
    std::string name;
    Expr value;
  };
  std::vector<std::string> names;
  /// A Name or Subset for a distribution; absent for a function.
  std::optional<Expr> variate;
  /// Each a Name, or a Subset whose Empty operands give its rank.
  std::vector<Expr> parameters;
  std::vector<Assignment> assignments;
  /// The statements of the form `require(...)`, each a Call.
  std::vector<Expr> clauses;
  SourceRange range; ///< of the heading
};

struct File {
  std::vector<Definition> definitions;
  /// The `var` block: each a Name or a Subset whose operands are extents.
  std::vector<Expr> declarations;
  std::vector<Statement> data;
  std::vector<Statement> model;
  /// The model is wrapped in `nimbleCode(...)`.
  bool nimbleCode = false;
};

/// The source form of an expression, with only the parentheses that it needs.
[[nodiscard]] std::string print(const Expr &expr);
/// The file with one statement a line and every operator in parentheses, to show how it was read.
[[nodiscard]] std::string print(const File &file);

} // namespace lacewing::ast
