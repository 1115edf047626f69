#pragma once
#include "compiler/bind/Dialect.h"
#include "compiler/bind/Expansion.h"
#include "compiler/bind/PlateBuilder.h"
#include "compiler/ir/Library.h"

#include <set>

namespace lacewing::bind {

/// What the lowering of every relation shares.
struct Context {
  Store &store;
  const ir::Library &library;
  Dialect dialect;
  /// The array that a name in the model stands for.
  std::function<int(const ast::Expr &name)> arrayNamed;
  /// For an array whose slices along one axis are simplices, that axis.
  std::map<int, std::size_t> simplexAxes;

  /// Text that has been read in the way of `dialect`, and that another dialect reads differently.
  struct Ambiguity {
    SourceRange range;
    std::string inJags;
    std::string inBugs;
  };
  std::optional<Ambiguity> ambiguity;
  Expansion expansion;
};

/// The names in reach: a relation's loop counters, or the parameters of a definition.
struct Scope {
  std::map<std::string, Tensor> names;
  /// Null in the model itself. Its assignments are lowered when first used.
  const ast::Definition *definition = nullptr;
  /// What was written for each parameter.
  std::map<std::string, const ast::Expr *> arguments;
  /// The call in the model that led here.
  SourceRange call;
  /// How many definitions lie between here and the model.
  int depth = 0;
  /// The assignments that are being lowered.
  std::set<std::string> pending;
  /// Inside an index or a loop range.
  bool indexing = false;

  /// Where to report a fault in `expr`: users are not sent into the standard library.
  [[nodiscard]] const SourceRange &place(const ast::Expr &expr) const {
    return definition && ir::Library::isStandard(*definition) ? call : expr.range;
  }
};

/// Turns the expressions of one relation into tensors, inlining what the library defines.
struct Lowering {
  Context &context;
  PlateBuilder builder;

  [[nodiscard]] Tensor lower(const ast::Expr &expr, Scope &scope);
  [[nodiscard]] Expr lowerScalar(const ast::Expr &expr, Scope &scope);
  /// A scalar or a vector, read by the dialect's rules for indices and loop ranges.
  [[nodiscard]] Tensor lowerIndex(const ast::Expr &expr, Scope &scope);
  /// The indices of a Name or Subset, with nothing for each that is left empty.
  [[nodiscard]] std::vector<std::optional<Tensor>> lowerIndices(const ast::Expr &expr,
                                                                Scope &scope);
  /// Reads of the elements of `array` that `indices`, from `expr`, select.
  [[nodiscard]] Tensor select(int array, const std::vector<std::optional<Tensor>> &indices,
                              const ast::Expr &expr);

  /// The scope of `definition`, given the lowered arguments of `call`.
  [[nodiscard]] Scope enter(const ast::Definition &definition, const ast::Expr &call,
                            Scope &caller);
  /// The value that the scope's definition assigns to `name`, if it has one.
  [[nodiscard]] std::optional<Tensor> lookUp(const std::string &name, Scope &scope);

  /// Whether text in `scope` calls the functions of R, as a NIMBLE model does.
  [[nodiscard]] bool speaksR(const Scope &scope) const {
    return context.dialect == Dialect::Nimble && !scope.definition;
  }

  /// Gives the shape that the operands other than scalars must share.
  std::vector<Expr> checkCommonShape(const std::vector<Tensor> &operands,
                                     const SourceRange &range) const;
  /// Maps `op` over operands that have one.
  [[nodiscard]] Tensor apply(ir::Op op, std::vector<Tensor> operands,
                             const SourceRange &range) const;
  /// `operand` with exactly `rank` extents; `what` names it in an error.
  [[nodiscard]] Tensor withRank(const Tensor &operand, std::size_t rank, std::string_view callee,
                                std::string_view what, const SourceRange &range) const;

private:
  Tensor lowerByKind(const ast::Expr &expr, Scope &scope);
  Tensor lowerVariable(const ast::Expr &expr, Scope &scope);
  Tensor lowerIndexed(const ast::Expr &expr, Scope &scope);
  Tensor lowerCall(const ast::Expr &call, Scope &scope);
};

/// Throws InputError unless `call` has `expected` arguments.
void checkArity(const ast::Expr &call, std::size_t expected, const SourceRange &range);

} // namespace lacewing::bind
