#pragma once
#include "compiler/bind/Lowering.h"
#include "compiler/ir/Model.h"

#include <deque>

namespace lacewing::bind {

/// A relation whose loops have been evaluated. Its domain is empty if they never run.
struct BoundRelation {
  const ir::Relation &syntax;
  Lowering lowering;
  Scope scope;
  /// Those of the left side.
  std::vector<std::optional<Tensor>> indices;
};

/// Gives each name of a model its array, when first asked: the shape, the data, and the role of
/// each element. A shape comes from `var` or the data, or else from the largest index on any left
/// side.
class Variables {
public:
  Variables(Context &shared, std::span<const ir::Relation> model,
            std::span<const ast::Expr> declarations, const Dataset &dataset);

  /// Throws InputError for an unknown name, or for an element that is defined twice.
  int arrayNamed(const ast::Expr &name);
  /// For a relation whose left side is a bare name with no shape yet: takes that of its right side.
  void offerShape(const ir::Relation &relation, const std::vector<Expr> &extents);

  BoundRelation &bound(int relation);
  /// Reads of the elements that a relation defines.
  [[nodiscard]] Tensor target(int relation);
  [[nodiscard]] std::span<const int> definersOf(const std::string &name) const;

  /// It is an argument of an observable function, such as `dinterval`.
  [[nodiscard]] bool isConfined(const std::string &name) const { return confined.contains(name); }

private:
  struct Variable {
    std::vector<int> definers;
    const ast::Expr *declaration = nullptr;
    const DataArray *data = nullptr;
    std::optional<std::vector<std::int64_t>> offered;
    int array = -1;
    bool sizing = false;
  };

  [[nodiscard]] std::vector<std::int64_t> extentsOf(const Variable &variable,
                                                    const ast::Expr &name);
  [[nodiscard]] std::vector<std::int64_t> extentsFromLeftSides(const Variable &variable,
                                                               const ast::Expr &name);
  void markDefinitions(const Variable &variable);
  void findSimplexAxis(const Variable &variable);
  [[noreturn]] void failUnknown(const ast::Expr &name) const;

  Context &context;
  std::span<const ir::Relation> relations;
  std::map<std::string, Variable> variables;
  std::set<std::string> confined;
  std::deque<std::optional<BoundRelation>> bounds;
};

} // namespace lacewing::bind
