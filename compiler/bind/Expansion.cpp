#include "compiler/bind/Expansion.h"

#include "compiler/bind/Problems.h"

#include <algorithm>

namespace lacewing::bind {
namespace {

void checkOperations(std::int64_t count, const SourceRange &range) {
  if (count > kMostOperations)
    Diagnostic(problem::kExpandsTooFar, range, kMostOperations, "operations")
        .hint("give parts of it names of their own in the model")
        .raise();
}

void checkLevels(int count, const SourceRange &range) {
  if (count > kMostHeight)
    Diagnostic(problem::kExpandsTooFar, range, kMostHeight, "levels of operations")
        .hint("give parts of it names of their own in the model")
        .raise();
}

} // namespace

void Expansion::startRelation() {
  operations = 0;
  heights = ir::ExprMap<int>();
}

Tensor Expansion::guard(const SourceRange &range, const std::function<Tensor()> &lower) {
  checkOperations(++operations, range);
  checkLevels(++depth, range);
  Tensor value = lower();
  --depth;
  if (value.rank() == 0) {
    const Expr scalar = value.scalar();
    checkLevels(heightOf(scalar), range);
    value.at = Tensor(scalar).at;
  } else {
    value.at = [this, rule = &rules.emplace_back(Rule{std::move(value.at), range})](
                   Tensor::Position position) { return apply(*rule, position); };
  }
  return value;
}

Expr Expansion::apply(const Rule &rule, Tensor::Position position) {
  if (applying == 0)
    elements.clear();
  std::vector<const void *> key{&rule};
  for (const Expr &index : position)
    key.push_back(index.operator->());
  if (const auto found = elements.find(key); found != elements.end())
    return found->second.value;
  checkOperations(std::ssize(elements), rule.range);
  checkLevels(++depth, rule.range);
  ++applying;
  Expr value = rule.at(position);
  --applying;
  --depth;
  checkLevels(heightOf(value), rule.range);
  elements.emplace(std::move(key), Element{{position.begin(), position.end()}, value});
  return value;
}

int Expansion::heightOf(const Expr &expr) {
  if (expr->operands.empty())
    return 0;
  if (const auto found = heights.find(expr); found != heights.end())
    return found->second;
  int below = 0;
  for (const Expr &operand : expr->operands)
    below = std::max(below, heightOf(operand));
  return heights[expr] = below + 1;
}

} // namespace lacewing::bind
