#pragma once
#include "compiler/bind/Tensor.h"
#include "compiler/syntax/Source.h"

#include <deque>
#include <map>

namespace lacewing::bind {

/// The most operations in a relation once the definitions that it calls are written out.
inline constexpr std::int64_t kMostOperations = 250'000;
/// How many of them may be applied one to the result of another. Later passes recurse that deep.
inline constexpr int kMostHeight = 3000;

/// Keeps the expansion of a relation within those limits. A few definitions that each call the one
/// before twice would otherwise never finish.
class Expansion {
public:
  void startRelation();

  /// The result of `lower`, for the expression at `range`. Throws InputError past a limit.
  ///
  /// Its rule is cheap to copy, and is applied once to each position that one element of a larger
  /// expression needs. It must not outlive this object.
  [[nodiscard]] Tensor guard(const SourceRange &range, const std::function<Tensor()> &lower);

private:
  struct Rule {
    std::function<Expr(Tensor::Position)> at;
    SourceRange range;
  };
  struct Element {
    /// Keeps alive the nodes that its key points to.
    std::vector<Expr> position;
    Expr value;
  };

  Expr apply(const Rule &rule, Tensor::Position position);
  int heightOf(const Expr &expr);

  std::deque<Rule> rules;
  /// Those that the outermost rule in progress has needed, by rule and position.
  std::map<std::vector<const void *>, Element> elements;
  ir::ExprMap<int> heights;
  std::int64_t operations = 0;
  /// The calls in progress: of `guard` and `apply` together, and of `apply` alone.
  int depth = 0;
  int applying = 0;
};

} // namespace lacewing::bind
